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
    struct {
        uint32_t count;
        uint32_t rows[4];
    } untimed; /* the open call's records that have no time of their own */
};

/* Takes any event. `open` is the innermost open call's node, or PROFILE_NO_NODE. */
void io_tallies_count(struct io_tallies *tallies, const struct trace *trace,
                      const struct event *event, uint32_t open);

/* Shares the time of the call that has ended among its untimed records. */
void io_tallies_leave(struct io_tallies *tallies, uint32_t node, uint64_t ns);

/* Adds them to `process`, for its last thread. MPI's own records are left out. */
void io_tallies_store(const struct io_tallies *tallies, const struct profile *profile,
                      struct profile_process *process);

void io_tallies_free(struct io_tallies *tallies);

#endif
