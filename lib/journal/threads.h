/* OpenMP and pthreads in the journal.
 *
 * A record only opens something: a fork, a thread's part in a team, a task. Each lasts as long as
 * the call that is entered next, so no cut, pause or kill can leave one without its end. */
#ifndef FURROW_JOURNAL_THREADS_H
#define FURROW_JOURNAL_THREADS_H

#include "journal/events.h"
#include "journal/format.h"

/* DEFINITION_CONSTRUCT: a region of its own for one place in the program, and named after that. */
struct journal_construct {
    struct journal_site site;
    uint64_t hint; /* another offset in that module, for a place that has no symbol; or 0 */
};

/* DEFINITION_FORK: a parallel region on a worker. In the profile it lies under its origin. */
struct journal_fork {
    uint64_t construct;
    struct journal_origin origin;
};

/* DEFINITION_JOIN. A worker hears of a region's end only when the next begins, if ever. So the
 * master keeps the latest end in the `ticks` of a node of this kind. */
struct journal_join {
    uint64_t fork;
};

/* DEFINITION_SEAT. From this use of the team on, the thread is its member `index` of `size`. */
struct journal_seat {
    uint32_t team, use, index, size, thread;
};

enum thread_record {
    RECORD_TASK = RECORD_FIRST_THREAD, /* struct record_task */
    RECORD_TASK_CREATED,               /* the same */
    RECORD_TASK_SUSPENDED,             /* nothing: the running task is left, but is not complete */
    RECORD_FORK,                       /* uint32_t: the threads that were asked for */
    RECORD_TEAM,                       /* struct record_team */

    /* struct record_lock */
    RECORD_OMP_LOCK,
    RECORD_OMP_UNLOCK,

    /* uint64_t: the thread's number in the order of creation */
    RECORD_THREAD_CREATED,
    RECORD_THREAD_BEGIN, /* lasts until the next, or to the end */
    RECORD_THREAD_END,
    RECORD_THREAD_JOINED,
};

struct record_task {
    uint32_t creator; /* an index in the team */
    uint32_t generation;
};

struct record_team {
    uint32_t team, use, index;
};

struct record_lock {
    uint32_t lock, acquisition;
};

#endif
