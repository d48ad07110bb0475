/* OpenMP's constructs as regions, for OMPT's callbacks and libgomp's entry points alike. */
#ifndef FURROW_WRAPPERS_OPENMP_CONSTRUCTS_H
#define FURROW_WRAPPERS_OPENMP_CONSTRUCTS_H

#include "runtime/wrapper_threads.h"

enum construct {
    CONSTRUCT_PARALLEL,
    CONSTRUCT_TEAMS,
    CONSTRUCT_DISTRIBUTE,
    CONSTRUCT_FOR,
    CONSTRUCT_WORKSHARE,
    CONSTRUCT_SECTIONS,
    CONSTRUCT_SINGLE,
    CONSTRUCT_MASTER,
    CONSTRUCT_TASK,
    CONSTRUCT_BARRIER,
    CONSTRUCT_IMPLICIT_BARRIER,
    CONSTRUCT_TASKWAIT,
    CONSTRUCT_TASKGROUP,
    CONSTRUCT_CRITICAL,
    CONSTRUCT_CRITICAL_BLOCK,
    CONSTRUCT_ORDERED,
    CONSTRUCT_ORDERED_BLOCK,
    CONSTRUCT_LOCK,
    CONSTRUCT_NEST_LOCK,
    CONSTRUCT_COUNT
};

/* Starts the recording if need be. */
bool openmp_is_on(void);

/* See furrow_wrapper_construct(). */
furrow_handle construct_at(enum construct construct, const void *place, const void *hint);

void construct_enter(enum construct construct, const void *place, uint64_t ticks);
void construct_leave(enum construct construct, uint64_t ticks);

struct furrow_team *construct_fork(enum construct construct, const void *place, const void *hint,
                                   uint32_t requested);

/* For CONSTRUCT_CRITICAL and CONSTRUCT_ORDERED, which have been entered before the wait. */
void guarded_block_enter(enum construct construct, const void *place, const void *lock);
void guarded_block_leave(enum construct construct, const void *lock);

/* Any address may stand for a lock. The first is called while it is held. */
void lock_note_acquired(const void *lock, uint64_t ticks);
void lock_note_released(const void *lock, uint64_t ticks);

#endif
