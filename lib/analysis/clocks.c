#include "analysis/clocks.h"

#include "analysis/tally.h"
#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

/* Keeps sums of errors and times from wrapping around. */
#define LARGEST_ERROR_NS (1ULL << 60)

void clocks_init(struct clocks *clocks, const struct trace *trace, const struct profile *profile,
                 uint64_t least_ns)
{
    *clocks = (struct clocks){trace, allocate(trace->location_count, sizeof(uint64_t)),
                              MIN(least_ns, LARGEST_ERROR_NS)};
    struct tally by_process = {};
    for (uint32_t i = 0; profile && i < profile->process_count; i++)
        tally_add(&by_process, profile->processes[i].number, 0,
                  MIN(profile->processes[i].clock_error_ns, LARGEST_ERROR_NS));
    for (uint32_t i = 0; i < trace->location_count; i++)
        clocks->errors_ns[i] = tally_add(&by_process, trace->locations[i].process, 0, 0)->ns;
    tally_free(&by_process);
}

void clocks_free(struct clocks *clocks)
{
    free(clocks->errors_ns);
}

uint64_t clocks_error(const struct clocks *clocks, uint32_t location, uint32_t other)
{
    if (clocks->trace->locations[location].leader == clocks->trace->locations[other].leader)
        return 0;
    return MAX(clocks->least_ns, clocks->errors_ns[location] + clocks->errors_ns[other]);
}

uint64_t clocks_worst_error(const struct clocks *clocks)
{
    uint32_t worst = 0;
    for (uint32_t i = 0; i < clocks->trace->location_count; i++)
        worst = clocks->errors_ns[i] > clocks->errors_ns[worst] ? i : worst;
    uint64_t error = 0;
    for (uint32_t i = 0; i < clocks->trace->location_count; i++)
        error = MAX(error, clocks_error(clocks, worst, i));
    return error;
}
