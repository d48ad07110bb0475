/* One call of MPI, in any binding. Every argument travels as a machine word, which holds for all
 * of MPI, so that a call can be passed on without knowing its types, even to another MPI. */
#ifndef FURROW_MPI_CALL_H
#define FURROW_MPI_CALL_H

#include "journal/mpi.h"
#include "library.h"

typedef uintptr_t word;

/* The words of a call lie in an array of one of these sizes. */
enum { FEW_WORDS = 8, MANY_WORDS = 16 };

/* What meanings ask for. meanings.py says which parameters these are. */
enum argument {
    ARG_COMM,
    ARG_NEW_COMM,
    ARG_GROUP,
    ARG_SESSION,
    ARG_WINDOW,
    ARG_FILE,
    ARG_MESSAGE,
    ARG_REQUEST,
    ARG_REQUESTS,
    ARG_STATUS,
    ARG_STATUSES,
    ARG_SEND_BUFFER,
    ARG_SEND_COUNT,
    ARG_SEND_COUNTS,
    ARG_SEND_TYPE,
    ARG_SEND_TYPES,
    ARG_SEND_TAG,
    ARG_RECEIVE_BUFFER,
    ARG_RECEIVE_COUNT,
    ARG_RECEIVE_COUNTS,
    ARG_RECEIVE_TYPE,
    ARG_RECEIVE_TYPES,
    ARG_RECEIVE_TAG,
    ARG_PARTITIONS,
    ARG_DESTINATION,
    ARG_SOURCE,
    ARG_ROOT,
    ARG_OPERATION,
    ARG_FLAG,
    ARG_COUNT,
    ARG_DONE_COUNT,
    ARG_INDICES,
    ARG_MODE,
    ARG_OFFSET,
    ARG_TEXT,
    ARG_END
};

/* Variants, beside those in journal/mpi.h. */
enum {
    SENDS = 1 << 0,
    RECEIVES = 1 << 1,
    KIND_MASK = 0xff,
    PERSISTENT = 1 << 8,
    NEIGHBOURS = 1 << 9,
    SAME_MEMBERS = 1 << 10,   /* a new communicator has its parent's groups */
    MEMBERS_ONLY = 1 << 11,   /* the parent's other ranks do not take part in making it */
    KEEPS_REQUESTS = 1 << 12, /* it reports completion, but frees nothing */
};

struct call;

/* What a family of functions does. Each step may be missing, and runs under the wrappers' lock. */
struct meaning {
    bool (*before)(struct call *call); /* false leaves out the other steps */
    void (*after)(struct call *call);
    void (*after_error)(struct call *call);
    bool is_poll;          /* it is in the timeline only if it finds something */
    bool is_for_all_ranks; /* it runs even where nothing is recorded, as others wait for it */
};

struct function {
    const char *name;
    const struct meaning *meaning;
    uint16_t variant;
    uint8_t role;
    bool has_large_counts, returns_double;
    uint8_t places[ARG_END]; /* each argument's position, from 1; 0 if there is none */
};

/* Set by an entry's first call, `real` last. */
struct entry_state {
    bool is_passed_on, reads_cpu_clock, has_first_index;
    int first_index;
    furrow_handle region;
    void *real;
    const void *own_caller; /* the latest place in MPI that has called it */
};

/* A function in one binding. */
struct entry {
    const struct function *function;
    struct entry_state *state;
    const char *symbol, *profiling_symbol;
    uint8_t binding, word_count;
    uint8_t error_place; /* of Fortran's `ierror`, from 1 */
};

enum { FEW_REQUESTS = 16 };

/* In the busiest entry points this dissolves into registers and constants, provided that no
 * pointer into it gets to a function that is not inlined. */
struct call {
    const struct entry *entry;
    const struct function *function;
    enum binding binding;
    word *words;
    const void *caller;
    uint64_t *handles; /* these two have room for FEW_REQUESTS */
    MPI_Status *statuses;
    uint64_t start, now;
    int error;
    bool is_in_timeline;

    /* From one step to the next. `heap` is freed in the end. */
    void *object, *heap;
    uint64_t serial;
    int count;
    struct record_operation operation;
};

word call_real(const struct entry *entry, const word *words);

/* Set once MPI may be called from several threads at a time. */
extern bool is_threaded __attribute__((visibility("hidden")));

static inline void call_show(struct call *call)
{
    if (UNLIKELY(!call->is_in_timeline)) {
        call->is_in_timeline = true;
        furrow_wrapper_enter(call->entry->state->region, call->caller, call->start);
    }
}

#define RECORD(call, type, payload) call_record(call, type, payload, sizeof *(payload))

static inline void call_record(struct call *call, enum mpi_record type, const void *payload,
                               size_t size)
{
    call_show(call);
    furrow_wrapper_record(call->now, (enum record_type)type, payload, size);
}

ALWAYS_INLINE void record_message(struct call *call, enum mpi_record type,
                                  const struct record_message *message)
{
    struct record_brief_message brief = message_abridged(message);
    if (LIKELY(message_is_brief(message)))
        RECORD(call, type, &brief);
    else
        RECORD(call, type, message);
}

/* Bytes that are no sent message. */
static inline void tally_bytes(uint64_t bytes)
{
    if (bytes)
        furrow_wrapper_tally(NO_RECEIVER, bytes);
}

/* Returns false, for a step that gives up. */
static inline bool count_loss(void)
{
    furrow_wrapper_count_loss(LOSS_RECORDS);
    return false;
}

#endif
