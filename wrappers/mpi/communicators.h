/* Communicators, and what is made from them. All members give each the same key without a word:
 * they make things with the same parent and the same members in the same order. */
#ifndef FURROW_MPI_COMMUNICATORS_H
#define FURROW_MPI_COMMUNICATORS_H

#include "arguments.h"
#include "groups.h"
#include "map.h"

/* Freed with its handle. A request, which may outlive that, keeps only the id. */
struct communicator {
    uint64_t key;
    uint32_t id;
    int rank;
    const struct group *own, *peers; /* the same, except in an intercommunicator */
    bool is_inter;

    /* Learnt by the first neighbourhood collective. */
    bool knows_neighbours;
    int sources, destinations;
    uint64_t missing_neighbours; /* bits: beyond the edges of a grid */
};

extern struct map communicators __attribute__((visibility("hidden")));
extern struct memo communicator_memo __attribute__((visibility("hidden")));

/* NULL if it reaches into another job, or was made behind the wrappers' back. */
ALWAYS_INLINE struct communicator *communicator_of(const struct call *call)
{
    return LOOK_UP(&communicators, &communicator_memo, comm_of, call, ARG_COMM);
}

/* `has_threads`: some rank of the job has MPI_THREAD_MULTIPLE. */
void communicators_start(bool has_threads);

/* Defines a window or a file that was just made on the call's communicator. Returns its id, or
 * WRAPPER_NO_DEFINITION. */
uint32_t define_shared_object(const struct call *call, enum definition_kind kind, uint64_t *key);

void define_name(uint64_t key, const char *text, size_t length);

#endif
