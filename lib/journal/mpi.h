/* MPI in the journal: the content of its definitions and the payloads of its records.
 *
 * All members of a communicator define it with the same bytes, though they never compare them.
 * Definitions name each other by keys, and a group's key is the hash_bytes() of its content.
 * Records name definitions by their ids. */
#ifndef FURROW_JOURNAL_MPI_H
#define FURROW_JOURNAL_MPI_H

#include "journal/io.h"

#define NO_KEY 0

/* GROUP_OF_LOCATIONS is each process's first group, so it is the first of the run as well. */
enum group_kind { GROUP_OF_LOCATIONS, GROUP_OF_SELF, GROUP_OF_RANKS };

/* The members from `position` up to the next run's are the world ranks first, first + stride... */
struct journal_run {
    uint32_t position, first, stride;
};

/* DEFINITION_GROUP. Its runs follow. */
struct journal_group {
    uint32_t kind, size;
};

static inline uint32_t run_member(const struct journal_run *run, uint32_t position)
{
    return run->first + (position - run->position) * run->stride;
}

/* DEFINITION_COMMUNICATOR. Only an intercommunicator has a second group. */
struct journal_communicator {
    uint64_t key, parent, groups[2];
};

/* DEFINITION_WINDOW and DEFINITION_FILE. */
struct journal_shared_object {
    uint64_t key, communicator;
};

/* DEFINITION_NAME, less the unused part of its text. A file's name is its path. */
struct journal_name {
    uint64_t key;
    char text[4096];
};

enum mpi_record {
    /* struct record_message, or struct record_brief_message */
    RECORD_SEND = RECORD_FIRST_MPI,
    RECORD_RECEIVE,
    RECORD_SEND_POSTED,
    RECORD_RECEIVE_DONE,

    /* uint32_t: the id of a request */
    RECORD_SEND_DONE,
    RECORD_RECEIVE_POSTED,
    RECORD_CANCELLED,
    RECORD_COLLECTIVE_POSTED,

    /* struct record_operation on a communicator; `kind` is an enum collective */
    RECORD_COLLECTIVE, /* all of it: it began with the event before */
    RECORD_COLLECTIVE_DONE,

    /* struct record_operation on a window */
    RECORD_WINDOW_COLLECTIVE, /* as RECORD_COLLECTIVE: creation, fence or end */
    RECORD_ACCESS,            /* `kind` is an enum access */
    RECORD_ACCESS_DONE,
    RECORD_GROUP_SYNC, /* `peer` is a group's id; `kind` is 1 at the end of an epoch */
    RECORD_LOCK,       /* `kind` is 1 if it is shared */
    RECORD_UNLOCK,
    RECORD_MEMORY_SYNC,

    /* struct record_operation on a file; all bytes count as `sent` */
    RECORD_OPEN, /* `kind` holds enum file_flags, here and in the next */
    RECORD_TRANSFER,
    RECORD_TRANSFER_DONE,
    RECORD_TRANSFER_CANCELLED,
    RECORD_CLOSE,
    RECORD_SEEK, /* `sent` is the signed offset, and `kind` an enum whence */
    RECORD_MPI_END
};

/* Peers are ranks in the communicator or the window, or one of these. */
#define PEER_NONE UINT32_MAX /* no root; all targets */
#define ROOT_IS_SELF (UINT32_MAX - 1)
#define ROOT_IS_IN_OWN_GROUP (UINT32_MAX - 2)

struct record_message {
    uint32_t communicator, peer, tag, id;
    uint64_t bytes;
};

/* For a message whose numbers all fit into 16 bits, as those do that are short enough for the
 * cost of recording to matter. */
struct record_brief_message {
    uint32_t id, communicator_and_peer, tag_and_bytes;
};

static inline bool message_is_brief(const struct record_message *it)
{
    return (it->communicator | it->peer | it->tag | it->bytes) <= UINT16_MAX;
}

static inline struct record_brief_message message_abridged(const struct record_message *it)
{
    return (struct record_brief_message){it->id, it->communicator << 16 | it->peer,
                                         it->tag << 16 | (uint32_t)it->bytes};
}

static inline struct record_message message_in_full(const struct record_brief_message *it)
{
    return (struct record_message){it->communicator_and_peer >> 16,
                                   it->communicator_and_peer & UINT16_MAX, it->tag_and_bytes >> 16,
                                   it->id, it->tag_and_bytes & UINT16_MAX};
}

struct record_operation {
    uint32_t object, peer, kind, id;
    uint64_t sent, received;
};

/* In OTF2's order. */
enum collective {
    COLLECTIVE_BARRIER,
    COLLECTIVE_BCAST,
    COLLECTIVE_GATHER,
    COLLECTIVE_GATHERV,
    COLLECTIVE_SCATTER,
    COLLECTIVE_SCATTERV,
    COLLECTIVE_ALLGATHER,
    COLLECTIVE_ALLGATHERV,
    COLLECTIVE_ALLTOALL,
    COLLECTIVE_ALLTOALLV,
    COLLECTIVE_ALLTOALLW,
    COLLECTIVE_ALLREDUCE,
    COLLECTIVE_REDUCE,
    COLLECTIVE_REDUCE_SCATTER,
    COLLECTIVE_SCAN,
    COLLECTIVE_EXSCAN,
    COLLECTIVE_REDUCE_SCATTER_BLOCK,
    COLLECTIVE_CREATE,
    COLLECTIVE_DESTROY,
};

enum access {
    ACCESS_PUT,
    ACCESS_GET,
    ACCESS_ACCUMULATE,
    ACCESS_FETCH_AND_ACCUMULATE,
    ACCESS_COMPARE_AND_SWAP,
};

#endif
