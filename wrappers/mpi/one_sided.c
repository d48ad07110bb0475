/* Windows, accesses to them, and their synchronisation. Accesses to one target share an id until
 * something completes them, so a window needs no more memory for a million than for one. */
#include "communicators.h"
#include "requests.h"

#include <stdlib.h>

struct target {
    uint32_t open_id; /* 0 if no access is under way */
    uint32_t next;    /* in the list of those that were accessed */
    bool is_listed;
};

struct window {
    uint64_t key;
    uint32_t id, size, rank;
    const struct group *epochs[2]; /* of MPI_Win_post and MPI_Win_start */
    uint32_t first_listed;         /* or PEER_NONE */
    struct target targets[];
};

static struct map windows;

static void record_on_window(struct call *call, enum mpi_record type, uint32_t peer, uint32_t kind)
{
    const struct window *window = call->object;
    RECORD(call, type, (&(struct record_operation){window->id, peer, .kind = kind}));
}

static void created(struct call *call)
{
    uint64_t key;
    uint64_t handle = KEY(window_at(call, ARG_WINDOW, 0));
    uint32_t id = define_shared_object(call, DEFINITION_WINDOW, &key);
    free(map_take(&windows, handle));
    if (id == WRAPPER_NO_DEFINITION)
        return;
    const struct communicator *communicator = communicator_of(call);
    uint32_t size = communicator->own->head.size;
    struct window *window = call->object = calloc(1, sizeof *window + size * sizeof(struct target));
    if (!window || !map_put(&windows, handle, window)) {
        free(window);
        return;
    }
    *window = (struct window){key, id, size, communicator->rank, .first_listed = PEER_NONE};
    record_on_window(call, RECORD_WINDOW_COLLECTIVE, PEER_NONE, COLLECTIVE_CREATE);
}

const struct meaning meaning_window_create = {.after = created};

static bool release_handle(struct call *call)
{
    if (!address_of(call, ARG_WINDOW))
        return false;
    call->object = call->heap = map_take(&windows, KEY(window_at(call, ARG_WINDOW, 0)));
    return call->object;
}

static void freed(struct call *call)
{
    record_on_window(call, RECORD_WINDOW_COLLECTIVE, PEER_NONE, COLLECTIVE_DESTROY);
}

const struct meaning meaning_window_free = {release_handle, .after = freed};

static uint32_t target_of(const struct call *call)
{
    return has(call, ARG_DESTINATION) ? (uint32_t)int_of(call, ARG_DESTINATION) : PEER_NONE;
}

/* False also for MPI_PROC_NULL as the target. */
static bool find_window(struct call *call)
{
    const struct window *window = call->object =
        map_get(&windows, KEY(window_of(call, ARG_WINDOW)));
    if (!window)
        return count_loss();
    return !has(call, ARG_DESTINATION) || target_of(call) < window->size;
}

static void named(struct call *call)
{
    size_t length;
    const char *text = text_of(call, &length);
    define_name(((struct window *)call->object)->key, text, length);
}

const struct meaning meaning_window_name = {find_window, .after = named};

/* The calls on single elements have no counts. */
static uint64_t buffer_bytes(const struct call *call, enum argument count, enum argument type)
{
    return bytes_of(call, has(call, count) ? count_of(call, count) : 1, type, ONE_TYPE);
}

static void measure(const struct call *call, struct record_operation *it)
{
    bool ignores_origin = has(call, ARG_OPERATION) && op_of(call, ARG_OPERATION) == MPI_NO_OP;
    uint64_t origin = ignores_origin ? 0 : buffer_bytes(call, ARG_SEND_COUNT, ARG_SEND_TYPE);
    if (it->kind == ACCESS_GET)
        it->received = origin;
    else
        it->sent = it->kind == ACCESS_COMPARE_AND_SWAP ? 2 * origin : origin;
    if (it->kind >= ACCESS_FETCH_AND_ACCUMULATE)
        it->received = buffer_bytes(call, ARG_RECEIVE_COUNT, ARG_RECEIVE_TYPE);
}

static uint32_t open_id(struct window *window, uint32_t rank)
{
    struct target *target = &window->targets[rank];
    if (!target->is_listed) {
        target->is_listed = true;
        target->next = window->first_listed;
        window->first_listed = rank;
    }
    if (!target->open_id)
        target->open_id = next_id();
    return target->open_id;
}

static void accessed(struct call *call)
{
    struct window *window = call->object;
    struct record_operation it = {window->id, target_of(call), .kind = call->function->variant};
    it.id = has(call, ARG_REQUEST) ? next_id() : open_id(window, it.peer);
    measure(call, &it);
    furrow_wrapper_record(call->start, (enum record_type)RECORD_ACCESS, &it, sizeof it);
    tally_bytes(it.sent + it.received);
    if (has(call, ARG_REQUEST))
        await_operation(call, IS_ACCESS, &it);
}

const struct meaning meaning_access = {find_window, .after = accessed};

static void complete_target(struct call *call, struct window *window, uint32_t rank)
{
    struct record_operation it = {window->id, rank, .id = window->targets[rank].open_id};
    if (it.id)
        RECORD(call, RECORD_ACCESS_DONE, &it);
    window->targets[rank].open_id = 0;
}

/* At the call's target, or at all if it has none. */
static void complete_accesses(struct call *call)
{
    struct window *window = call->object;
    if (has(call, ARG_DESTINATION)) {
        complete_target(call, window, target_of(call));
        return;
    }
    for (uint32_t rank = window->first_listed; rank != PEER_NONE;
         rank = window->targets[rank].next) {
        complete_target(call, window, rank);
        window->targets[rank].is_listed = false;
    }
    window->first_listed = PEER_NONE;
}

const struct meaning meaning_flush = {find_window, .after = complete_accesses};

static void fenced(struct call *call)
{
    record_on_window(call, RECORD_WINDOW_COLLECTIVE, PEER_NONE, COLLECTIVE_BARRIER);
    complete_accesses(call);
}

const struct meaning meaning_fence = {find_window, .after = fenced};

static void locked(struct call *call)
{
    bool is_shared = !has(call, ARG_MODE) || int_of(call, ARG_MODE) == MPI_LOCK_SHARED;
    record_on_window(call, RECORD_LOCK, target_of(call), is_shared);
}

const struct meaning meaning_lock = {find_window, .after = locked};

static void unlocked(struct call *call)
{
    complete_accesses(call);
    record_on_window(call, RECORD_UNLOCK, target_of(call), 0);
}

const struct meaning meaning_unlock = {find_window, .after = unlocked};

static void synchronized(struct call *call)
{
    record_on_window(call, RECORD_MEMORY_SYNC, ((struct window *)call->object)->rank, 0);
}

const struct meaning meaning_memory_sync = {find_window, .after = synchronized};

/* The variant is SENDS for the origin's epoch. Only the calls that begin one have a group. */
static void passed_epoch_edge(struct call *call)
{
    if (has(call, ARG_FLAG) && !int_at(call, ARG_FLAG, 0))
        return;
    bool is_origin = call->function->variant == SENDS;
    const struct group **group = &((struct window *)call->object)->epochs[is_origin];
    if (has(call, ARG_GROUP))
        *group = group_from(group_of(call, ARG_GROUP));
    else if (is_origin)
        complete_accesses(call);
    if (*group)
        record_on_window(call, RECORD_GROUP_SYNC, (*group)->id, !has(call, ARG_GROUP));
}

const struct meaning meaning_epoch = {find_window, .after = passed_epoch_edge};
const struct meaning meaning_epoch_poll = {find_window, passed_epoch_edge, .is_poll = true};
