#include "runtime/heap_level.h"

#include "journal/heap.h"
#include "runtime/definitions.h"
#include "runtime/timeline.h"

#include <stdlib.h>
#include <sys/param.h>

/* Windows grow with the run, so ten hours take about 2,000 samples. */
#define SHORTEST_WINDOW_TICKS (1U << 16)
#define WINDOWS_SO_FAR 128U

/* The trace gets a change of this share of its highest value, at a mean rate that bursts may
 * exceed. A new high by that much always gets in, as there cannot be many. */
#define VISIBLE_SHARE 256
#define TICKS_A_VALUE ((uint64_t)1 << 24)
#define LONGEST_BURST 4096U

#define RAISE(place, value)                                                                        \
    __extension__({                                                                                \
        __auto_type seen = OBSERVE(place);                                                         \
        while (seen < (value) && !__atomic_compare_exchange_n(&(place), &seen, value, false,       \
                                                              __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) \
            continue;                                                                              \
        seen < (value);                                                                            \
    })

static void show(struct level *level, struct thread *thread, int64_t bytes, uint64_t now)
{
    const struct definition *counter =
        thread->is_paused || !settings.trace
            ? NULL
            : define(DEFINITION_COUNTER, HEAP_COUNTER, sizeof HEAP_COUNTER - 1);
    if (!counter)
        return;
    PUBLISH(level->shown, bytes);
    RAISE(level->shown_high, bytes);
    PUBLISH(level->shown_until, MAX(OBSERVE(level->shown_until), now) + TICKS_A_VALUE);
    struct record_counter record = {(double)MAX(bytes, 0), counter->id};
    timeline_put_record(thread, RECORD_COUNTER, now, &record, sizeof record);
}

static void show_if_visible(struct level *level, struct thread *thread, int64_t bytes, uint64_t now)
{
    int64_t high = OBSERVE(level->shown_high);
    bool has_room = OBSERVE(level->shown_until) < now + LONGEST_BURST * TICKS_A_VALUE;
    if (bytes - high > high / VISIBLE_SHARE ||
        (has_room && llabs(bytes - OBSERVE(level->shown)) > high / VISIBLE_SHARE))
        show(level, thread, bytes, now);
}

static void sample(struct level *level, int64_t before, int64_t after, uint64_t now)
{
    uint64_t end = OBSERVE(level->window_end);
    uint64_t age = now - MIN(now, process.header->identity.start.ticks);
    uint64_t next_end = now + MAX(age / WINDOWS_SO_FAR, SHORTEST_WINDOW_TICKS);
    if (now < end || !__atomic_compare_exchange_n(&level->window_end, &end, next_end, false,
                                                  __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        RAISE(level->window_high, after);
        return;
    }
    int64_t high = __atomic_exchange_n(&level->window_high, after, __ATOMIC_ACQ_REL);
    struct journal_heap_sample opened = {HEAP_FACT_SAMPLE, 0, now, next_end, high, before, after};
    define(DEFINITION_HEAP, &opened, sizeof opened);
}

void level_change(struct level *level, struct thread *thread, int64_t change)
{
    uint64_t now = clock_now();
    int64_t bytes = __atomic_add_fetch(&level->bytes, change, __ATOMIC_RELAXED);
    sample(level, bytes - change, bytes, now);
    show_if_visible(level, thread, bytes, now);
}

void level_mark_peak(struct level *level, struct thread *thread, int64_t bytes)
{
    if (!RAISE(level->peak, bytes))
        return;
    uint64_t now = clock_now();
    uint64_t ticks = MAX(now, OBSERVE(level->peak_ticks) + 1);
    RAISE(level->peak_ticks, ticks);
    show_if_visible(level, thread, bytes, now);
}

void level_show(struct level *level, struct thread *thread)
{
    show(level, thread, OBSERVE(level->bytes), clock_now());
}
