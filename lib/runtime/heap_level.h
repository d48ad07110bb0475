/* The size of the whole heap: its peak, its samples in the journal, its counter in the trace. */
#ifndef FURROW_RUNTIME_HEAP_LEVEL_H
#define FURROW_RUNTIME_HEAP_LEVEL_H

#include "runtime/thread.h"

/* Shared by all threads, which is why they report their changes in batches. */
struct level {
    alignas(64) int64_t peak;
    uint64_t peak_ticks; /* differs for every peak; 0 before the first */
    unsigned threads;

    alignas(64) int64_t bytes;
    int64_t window_high;
    uint64_t window_end;
    int64_t shown, shown_high; /* in the trace */
    uint64_t shown_until;      /* each value in the trace uses up a stretch of time */
};

void level_change(struct level *level, struct thread *thread, int64_t change);

/* For the moment before a free, when the heap holds `bytes`. */
void level_mark_peak(struct level *level, struct thread *thread, int64_t bytes);

/* Whatever the thinning would say. */
void level_show(struct level *level, struct thread *thread);

#endif
