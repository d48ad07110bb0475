/* What a location's I/O records add to a profile. */
#ifndef FURROW_TRACE_IO_TALLIES_H
#define FURROW_TRACE_IO_TALLIES_H

#include "profile/profile.h"
#include "trace/trace.h"

/* Starts zeroed. */
struct io_tallies {
    struct keys names, rows;
    struct io_use *uses;
    uint32_t use_count;
    struct {
        uint64_t handle, mode, ns;
        bool is_open;
    } transfer;
};

/* Takes any event. `open` is the innermost open call's node, or PROFILE_NO_NODE. */
void io_tallies_count(struct io_tallies *tallies, const struct trace *trace,
                      const struct event *event, uint32_t open);

/* Adds them to `process`, for its last thread. MPI's own records are left out. */
void io_tallies_store(const struct io_tallies *tallies, const struct profile *profile,
                      struct profile_process *process);

void io_tallies_free(struct io_tallies *tallies);

#endif
