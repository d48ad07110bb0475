/* Collectives, with the bytes that this rank's send buffer gives and its receive buffer takes.
 * MPI_IN_PLACE counts as the buffer that it stands for. What MPI ignores is never read. */
#include "communicators.h"
#include "requests.h"

struct side {
    enum argument buffer, count, counts, type, types;
};

static const struct side sending = {ARG_SEND_BUFFER, ARG_SEND_COUNT, ARG_SEND_COUNTS, ARG_SEND_TYPE,
                                    ARG_SEND_TYPES};
static const struct side receiving = {ARG_RECEIVE_BUFFER, ARG_RECEIVE_COUNT, ARG_RECEIVE_COUNTS,
                                      ARG_RECEIVE_TYPE, ARG_RECEIVE_TYPES};

/* This rank's part in a collective. */
struct part {
    const struct call *call;
    const struct communicator *communicator;
    bool is_root, is_leaf; /* a root is a leaf too, except in an intercommunicator */
    int sources, destinations;
    uint64_t missing;
};

static uint64_t block(const struct part *part, const struct side *side, int peer)
{
    const struct call *call = part->call;
    /* A missing array is for MPI to complain of. */
    if ((has(call, side->counts) && !address_of(call, side->counts)) ||
        (has(call, side->types) && !address_of(call, side->types)))
        return 0;
    MPI_Count count =
        has(call, side->counts) ? count_at(call, side->counts, peer) : count_of(call, side->count);
    return has(call, side->types) ? bytes_of(call, count, side->types, peer)
                                  : bytes_of(call, count, side->type, ONE_TYPE);
}

static uint64_t all_blocks(const struct part *part, const struct side *side, int peers)
{
    if (!has(part->call, side->counts))
        return peers ? block(part, side, 0) * (peers - __builtin_popcountll(part->missing)) : 0;
    uint64_t bytes = 0;
    for (int peer = 0; peer < peers; peer++)
        if (peer >= 64 || !(part->missing >> peer & 1))
            bytes += block(part, side, peer);
    return bytes;
}

/* A leaf's one block. In place, it lies among those of the other side. */
static uint64_t own_block(const struct part *part, const struct side *side,
                          const struct side *other)
{
    if (!part->is_leaf)
        return 0;
    return block(part, is_in_place(part->call, side->buffer) ? other : side,
                 part->communicator->rank);
}

static void measure_uniform(const struct part *part, struct record_operation *it)
{
    uint64_t bytes = part->is_root || part->is_leaf ? block(part, &sending, 0) : 0;
    if (it->kind == COLLECTIVE_BCAST) {
        *(part->is_root ? &it->sent : &it->received) = bytes;
        return;
    }
    bool gets_nothing = it->kind == COLLECTIVE_EXSCAN && part->communicator->rank == 0;
    it->sent = part->is_leaf ? bytes : 0;
    it->received = part->is_root && !gets_nothing ? bytes : 0;
}

static void measure(const struct part *part, struct record_operation *it)
{
    switch (it->kind) {
    case COLLECTIVE_BARRIER:
        break;
    case COLLECTIVE_GATHER:
    case COLLECTIVE_GATHERV:
    case COLLECTIVE_ALLGATHER:
    case COLLECTIVE_ALLGATHERV:
        it->sent = part->destinations ? own_block(part, &sending, &receiving) : 0;
        it->received = part->is_root ? all_blocks(part, &receiving, part->sources) : 0;
        break;
    case COLLECTIVE_SCATTER:
    case COLLECTIVE_SCATTERV:
        it->sent = part->is_root ? all_blocks(part, &sending, part->destinations) : 0;
        it->received = own_block(part, &receiving, &sending);
        break;
    case COLLECTIVE_ALLTOALL:
    case COLLECTIVE_ALLTOALLV:
    case COLLECTIVE_ALLTOALLW:
        it->received = all_blocks(part, &receiving, part->sources);
        it->sent = is_in_place(part->call, ARG_SEND_BUFFER)
                       ? it->received
                       : all_blocks(part, &sending, part->destinations);
        break;
    case COLLECTIVE_REDUCE_SCATTER:
    case COLLECTIVE_REDUCE_SCATTER_BLOCK:
        it->sent = all_blocks(part, &receiving, (int)part->communicator->own->head.size);
        it->received = block(part, &receiving, part->communicator->rank);
        break;
    default:
        measure_uniform(part, it);
    }
}

static void learn_grid(struct communicator *it, MPI_Comm handle)
{
    int dimensions = 0;
    PMPI(Cartdim_get)(handle, &dimensions);
    it->sources = it->destinations = 2 * dimensions;
    for (int i = 0; i < dimensions && i < 32; i++) {
        int below, above;
        PMPI(Cart_shift)(handle, i, 1, &below, &above);
        it->missing_neighbours |=
            (uint64_t)((below == MPI_PROC_NULL) + 2 * (above == MPI_PROC_NULL)) << 2 * i;
    }
}

static void learn_neighbours(struct communicator *it, MPI_Comm handle)
{
    int topology = MPI_UNDEFINED, is_weighted;
    PMPI(Topo_test)(handle, &topology);
    if (topology == MPI_CART) {
        learn_grid(it, handle);
    } else if (topology == MPI_GRAPH) {
        PMPI(Graph_neighbors_count)(handle, it->rank, &it->sources);
        it->destinations = it->sources;
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI(Dist_graph_neighbors_count)(handle, &it->sources, &it->destinations, &is_weighted);
    }
    it->knows_neighbours = true;
}

static struct part part_in(const struct call *call, struct communicator *it)
{
    int peers = (int)it->peers->head.size;
    if (!(call->function->variant & NEIGHBOURS))
        return (struct part){call, it, true, true, peers, peers, 0};
    if (!it->knows_neighbours)
        learn_neighbours(it, comm_of(call, ARG_COMM));
    return (struct part){
        call, it, true, true, it->sources, it->destinations, it->missing_neighbours};
}

static uint32_t take_root(struct part *part)
{
    int root = int_of(part->call, ARG_ROOT);
    if (!part->communicator->is_inter) {
        part->is_root = root == part->communicator->rank;
        return root;
    }
    part->is_root = root == MPI_ROOT;
    part->is_leaf = root != MPI_ROOT && root != MPI_PROC_NULL;
    return part->is_leaf ? (uint32_t)root : part->is_root ? ROOT_IS_SELF : ROOT_IS_IN_OWN_GROUP;
}

/* Before the call, as a callback or another thread may free its communicator or its datatypes. */
static bool describe(struct call *call)
{
    struct communicator *communicator = communicator_of(call);
    if (!communicator)
        return count_loss();
    struct part part = part_in(call, communicator);
    call->operation = (struct record_operation){communicator->id,
                                                has(call, ARG_ROOT) ? take_root(&part) : PEER_NONE,
                                                .kind = call->function->variant & KIND_MASK};
    measure(&part, &call->operation);
    return true;
}

static void took_part(struct call *call)
{
    record_collective(call, &call->operation);
}

const struct meaning meaning_collective = {describe, .after = took_part};
