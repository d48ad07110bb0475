#include "communicators.h"

#include "requests.h"

#include <stdlib.h>
#include <sys/param.h>

struct map communicators;
struct memo communicator_memo;

/* How often each origin has been used, in place of a pointer. */
static struct map uses;

static bool makes_one_at_a_time; /* each rank of the job */

static uint64_t next_key(uint64_t origin)
{
    uintptr_t count = (uintptr_t)map_get(&uses, origin) + 1;
    return map_put(&uses, origin, (void *)count) ? hash_mix(origin, count) | 1 : NO_KEY;
}

void define_name(uint64_t key, const char *text, size_t length)
{
    struct journal_name name;
    name.key = key;
    length = MIN(length, sizeof name.text);
    memcpy(name.text, text, length);
    furrow_wrapper_define(DEFINITION_NAME, &name, offsetof(struct journal_name, text) + length);
}

uint32_t define_shared_object(const struct call *call, enum definition_kind kind, uint64_t *key)
{
    const struct communicator *communicator = communicator_of(call);
    if (!communicator)
        return WRAPPER_NO_DEFINITION;
    /* MPI_COMM_SELF has one key on all ranks, but what is made from it must not. */
    uint64_t owner = world_rank(communicator->own, 0);
    *key = next_key(hash_mix(hash_mix(communicator->key, kind), owner));
    struct journal_shared_object object = {*key, communicator->key};
    return *key ? furrow_wrapper_define(kind, &object, sizeof object) : WRAPPER_NO_DEFINITION;
}

static const struct group *ask_group(MPI_Comm handle, int (*ask)(MPI_Comm, MPI_Group *))
{
    MPI_Group members;
    if (ask(handle, &members) != MPI_SUCCESS)
        return NULL;
    const struct group *group = group_from(members);
    PMPI(Group_free)(&members);
    return group;
}

static struct communicator describe(MPI_Comm handle)
{
    int is_inter = 0;
    struct communicator it = {.own = ask_group(handle, PMPI(Comm_group))};
    PMPI(Comm_rank)(handle, &it.rank);
    PMPI(Comm_test_inter)(handle, &is_inter);
    it.is_inter = is_inter;
    it.peers = is_inter ? ask_group(handle, PMPI(Comm_remote_group)) : it.own;
    return it;
}

static bool define(struct communicator *it, uint64_t parent, uint64_t tag)
{
    bool is_first = world_rank(it->own, 0) <= world_rank(it->peers, 0);
    struct journal_communicator content = {.parent = parent};
    content.groups[!is_first] = it->own->key;
    content.groups[is_first] = it->is_inter ? it->peers->key : NO_KEY;
    it->key = content.key = next_key(hash_mix(hash_bytes(&content, sizeof content), tag));
    it->id = it->key ? furrow_wrapper_define(DEFINITION_COMMUNICATOR, &content, sizeof content)
                     : WRAPPER_NO_DEFINITION;
    return it->id != WRAPPER_NO_DEFINITION;
}

static struct communicator *add(MPI_Comm handle, struct communicator it, uint64_t parent,
                                uint64_t tag)
{
    communicator_memo = (struct memo){};
    free(map_take(&communicators, KEY(handle))); /* one that was freed unseen */
    struct communicator *kept =
        it.own && it.peers && define(&it, parent, tag) ? malloc(sizeof *kept) : NULL;
    if (kept && map_put(&communicators, KEY(handle), kept)) {
        *kept = it;
        return kept;
    }
    free(kept);
    return NULL;
}

static void add_predefined(MPI_Comm handle, struct communicator it, const char *name)
{
    const struct communicator *added = add(handle, it, NO_KEY, hash_bytes(name, strlen(name)));
    if (added)
        define_name(added->key, name, strlen(name));
}

void communicators_start(bool has_threads)
{
    makes_one_at_a_time = !has_threads;
    add_predefined(MPI_COMM_WORLD, describe(MPI_COMM_WORLD), "MPI_COMM_WORLD");
    const struct group *self = group_of_self();
    add_predefined(MPI_COMM_SELF, (struct communicator){.own = self, .peers = self},
                   "MPI_COMM_SELF");
}

/* Tags tell apart what threads make at the same time. Without threads a number is left out, as only
 * the leaders of MPI_Intercomm_create need agree on theirs. A session may always have threads. */
static uint64_t tag_of(const struct call *call)
{
    if (!has(call, ARG_TEXT))
        return has(call, ARG_SEND_TAG) && !makes_one_at_a_time
                   ? (uint64_t)int_of(call, ARG_SEND_TAG)
                   : 0;
    size_t length;
    const char *text = text_of(call, &length);
    return hash_bytes(text, length);
}

/* MPI_Comm_idup hands out a handle that may not be asked anything yet. */
static struct communicator describe_new(const struct call *call, MPI_Comm handle,
                                        const struct communicator *parent)
{
    if (!(call->function->variant & SAME_MEMBERS))
        return describe(handle);
    if (!parent)
        return (struct communicator){};
    struct communicator copy = *parent;
    if (parent->own->head.kind == GROUP_OF_SELF)
        copy.own = copy.peers = ask_group(MPI_COMM_SELF, PMPI(Comm_group));
    return copy;
}

static void record_lifetime(struct call *call, const struct communicator *communicator,
                            enum collective kind)
{
    if (communicator)
        record_collective(call,
                          &(struct record_operation){communicator->id, PEER_NONE, kind, 0, 0, 0});
}

static void created(struct call *call)
{
    const struct communicator *parent = has(call, ARG_COMM) ? communicator_of(call) : NULL;
    const struct communicator *child = NULL;
    MPI_Comm handle = comm_at(call, ARG_NEW_COMM, 0);
    if (handle != MPI_COMM_NULL)
        child = add(handle, describe_new(call, handle, parent), parent ? parent->key : NO_KEY,
                    tag_of(call));
    record_lifetime(call, call->function->variant & MEMBERS_ONLY ? child : parent,
                    COLLECTIVE_CREATE);
}

const struct meaning meaning_comm_create = {.after = created};

/* Before the call, as another thread may be given the same handle before it returns. */
static bool release_handle(struct call *call)
{
    if (!address_of(call, ARG_COMM))
        return false;
    communicator_memo = (struct memo){};
    call->serial = KEY(comm_at(call, ARG_COMM, 0));
    call->object = map_take(&communicators, call->serial);
    return call->object;
}

static void freed(struct call *call)
{
    record_lifetime(call, call->object, COLLECTIVE_DESTROY);
    free(call->object);
}

static void keep_handle(struct call *call)
{
    if (!map_put(&communicators, call->serial, call->object))
        free(call->object);
}

const struct meaning meaning_comm_free = {release_handle, freed, .after_error = keep_handle};

static void named(struct call *call)
{
    const struct communicator *communicator = communicator_of(call);
    size_t length;
    const char *text = text_of(call, &length);
    if (communicator)
        define_name(communicator->key, text, length);
}

const struct meaning meaning_comm_name = {.after = named};
