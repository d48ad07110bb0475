/* Lists of world ranks. Equal ones are stored once, and for good, as their definitions are. */
#ifndef FURROW_MPI_GROUPS_H
#define FURROW_MPI_GROUPS_H

#include "call.h"

struct group {
    uint64_t key;
    uint32_t id, run_count;
    struct journal_group head; /* the definition: this and the runs */
    struct journal_run runs[];
};

/* Takes over the group of all ranks. Until then, and after groups_stop(), none can be made. */
void groups_start(MPI_Group world);
void groups_stop(void);
bool groups_are_started(void);

/* NULL if a member belongs to another job, or memory is short. */
const struct group *group_from(MPI_Group handle);

/* Stands for whichever rank uses it. */
const struct group *group_of_self(void);

static inline uint32_t world_rank(const struct group *group, uint32_t position)
{
    const struct journal_run *run = group->runs;
    for (uint32_t count = group->run_count; count > 1; count -= count / 2)
        if (run[count / 2].position <= position)
            run += count / 2;
    return run_member(run, position);
}

#endif
