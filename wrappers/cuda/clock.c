#include "clock.h"

#include "runtime/wrapper.h"

/* The device's times are interpolated, so an end may lie a little ahead of the host's clock. */
#define NS_AHEAD (NS_PER_SECOND / 20)

static struct journal_tie start;

void clock_start(void)
{
    start = furrow_wrapper_own_tie(NULL);
}

uint64_t clock_for_cupti(void)
{
    /* Another core's counter may be a few ticks behind. */
    int64_t ticks = (int64_t)(furrow_wrapper_now() - start.ticks);
    return start.unix_ns + (uint64_t)((__int128_t)ticks * start.ns_per_tick >> NS_PER_TICK_SHIFT);
}

uint64_t clock_from_cupti(uint64_t ns)
{
    if (ns < start.unix_ns || ns > clock_for_cupti() + NS_AHEAD)
        return 0;
    return start.ticks +
           (uint64_t)(((__uint128_t)(ns - start.unix_ns) << NS_PER_TICK_SHIFT) / start.ns_per_tick);
}
