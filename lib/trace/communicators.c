#include "trace/communicators.h"

#include "base/memory.h"
#include "base/order.h"
#include "trace/archive.h"

#include <stdlib.h>

static uint32_t member_at(const struct definition *set, uint64_t rank)
{
    return set && rank < set->set.size ? (uint32_t)set->set.members[rank] : NO_LOCATION;
}

static uint32_t leader_of(const struct trace *trace, uint32_t location)
{
    return location == NO_LOCATION ? NO_LOCATION : trace->locations[location].leader;
}

const struct definition *communicator_world(const struct trace *trace, OTF2_Paradigm paradigm)
{
    for (uint32_t i = 0; i < trace->world_count; i++)
        if (trace->worlds[i].set.paradigm == paradigm)
            return &trace->worlds[i];
    return NULL;
}

/* `indexes` has the location of each key in `ids`. */
static void resolve_set(const struct trace *trace, struct definition *set, const struct keys *ids,
                        const uint32_t *indexes)
{
    const struct definition *world = communicator_world(trace, set->set.paradigm);
    for (uint64_t *member = set->set.members; member < set->set.members + set->set.size; member++) {
        if (set->set.type == OTF2_GROUP_TYPE_COMM_GROUP) {
            *member = member_at(world, *member);
        } else {
            uint32_t key = keys_find(ids, member, sizeof *member);
            *member = key == KEY_ABSENT ? NO_LOCATION : indexes[key];
        }
    }
}

static void list_leaders(const struct trace *trace, struct definition *set)
{
    set->set.leaders = allocate(set->set.size, sizeof *set->set.leaders);
    for (uint32_t i = 0; i < set->set.size; i++)
        set->set.leaders[i] = leader_of(trace, member_at(set, i));
    qsort(set->set.leaders, set->set.size, sizeof *set->set.leaders, compare_u32);
}

void communicators_resolve(struct trace *trace)
{
    struct keys ids = {};
    uint32_t *indexes = allocate(trace->location_count, sizeof *indexes);
    for (uint32_t i = 0; i < trace->location_count; i++)
        indexes[keys_add(&ids, &trace->locations[i].id, sizeof(uint64_t))] = i;
    for (uint32_t i = 0; i < trace->world_count; i++)
        resolve_set(trace, &trace->worlds[i], &ids, indexes);
    const struct definitions *sets = &trace->definitions[DEF_SET];
    for (uint32_t i = 0; i < sets->count; i++) {
        resolve_set(trace, &sets->items[i], &ids, indexes);
        list_leaders(trace, &sets->items[i]);
    }
    keys_free(&ids);
    free(indexes);
}

struct communicator communicator_find(const struct trace *trace, uint64_t id)
{
    const struct definition *comm = trace_find(trace, DEF_COMM, id);
    const struct definition *set = comm ? trace_find(trace, DEF_SET, comm->comm.set) : NULL;
    if (!set)
        return (struct communicator){};
    bool is_inter = comm->comm.remote_set != OTF2_UNDEFINED_GROUP;
    return (struct communicator){set, is_inter ? trace_find(trace, DEF_SET, comm->comm.remote_set)
                                               : NULL};
}

static bool is_self(const struct definition *set)
{
    return set && set->set.type == OTF2_GROUP_TYPE_COMM_SELF;
}

static bool set_has(const struct definition *set, uint32_t leader)
{
    return set && bsearch(&leader, set->set.leaders, set->set.size, sizeof leader, compare_u32);
}

uint32_t communicator_peer(const struct trace *trace, struct communicator comm, uint32_t location,
                           uint64_t rank)
{
    uint32_t own = leader_of(trace, location);
    const struct definition *set =
        comm.remote_set && !set_has(comm.remote_set, own) ? comm.remote_set : comm.set;
    if (is_self(set))
        return rank == 0 ? own : NO_LOCATION;
    if (set && set->set.has_world_ranks)
        set = communicator_world(trace, set->set.paradigm);
    return leader_of(trace, member_at(set, rank));
}

bool communicator_has(const struct trace *trace, struct communicator comm, uint32_t location)
{
    uint32_t own = leader_of(trace, location);
    return is_self(comm.set) || set_has(comm.set, own) || set_has(comm.remote_set, own);
}

uint32_t communicator_size(struct communicator comm)
{
    return (comm.set ? comm.set->set.size : 0) + (comm.remote_set ? comm.remote_set->set.size : 0);
}

uint32_t communicator_member(struct communicator comm, uint32_t index)
{
    uint32_t near = comm.set->set.size;
    return index < near ? member_at(comm.set, index) : member_at(comm.remote_set, index - near);
}
