/* A process's parallel regions. Starts zeroed; its array grows with APPEND. */
#ifndef FURROW_PROFILE_OPENMP_H
#define FURROW_PROFILE_OPENMP_H

#include <stdint.h>

/* One thread's part in all runs of one region. */
struct openmp_part {
    uint32_t region, thread;
    uint32_t is_nested; /* in another region */
    uint32_t seat;      /* its number in the team, which a later thread may take over */
    uint64_t calls, total_ns;
    uint64_t waiting_ns;       /* of the total, in barriers, for tasks and for locks */
    uint64_t forks, forked_ns; /* of the calls and the total, as the master */
};

struct profile_openmp {
    char **names;
    struct openmp_part *parts;
    uint32_t name_count, part_count;
};

#endif
