/* Which stretch of a process's time goes into the trace. It is the same for all threads. */
#ifndef FURROW_FINISH_WINDOW_H
#define FURROW_FINISH_WINDOW_H

#include "finish/conversion.h"

/* In ticks, both ends included. */
struct window {
    uint64_t from, to;
};

/* By trace_delay and trace_duration. */
struct window window_asked_for(const struct journal *journal);

/* The same, as far as the journal has it. */
struct window window_recorded(const struct journal *journal);

/* Moves one end so that the OTF2 files take at most `bytes`. */
struct window window_fit(const struct conversion *conversion, struct window window, uint64_t bytes);

#endif
