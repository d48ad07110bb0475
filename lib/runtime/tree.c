#include "runtime/tree.h"

#include "runtime/muting.h"

#define FIRST_NODES (2 * LIMIT_MEASURES)
#define FIRST_EDGE_BITS 8U
#define MOST_EDGE_BITS 22U

static size_t edge_capacity(uint32_t shift)
{
    return (size_t)1 << (64 - shift);
}

/* Returns the index after them. */
static uint32_t add_measure_nodes(struct thread *thread, uint32_t first, uint32_t parent)
{
    for (unsigned i = 0; i < process.measure_count; i++)
        thread->nodes[first + i] =
            (struct journal_node){.parent = parent, .region = process.measures[i]};
    return first + process.measure_count;
}

bool tree_create(struct thread *thread)
{
    thread->edge_shift = 64 - FIRST_EDGE_BITS;
    thread->edges = pages_take(edge_capacity(thread->edge_shift) * sizeof *thread->edges);
    if (!thread->edges || !live_grow(&thread->nodes_extent, 0, FIRST_NODES * sizeof *thread->nodes,
                                     &thread->slot->nodes_offset))
        return false;
    thread->nodes =
        memset(thread->nodes_extent.address, 0, NODE_FIRST_CALL * sizeof *thread->nodes);
    thread->slot->node_count = add_measure_nodes(thread, NODE_FIRST_CALL, NODE_ROOT);
    return true;
}

void tree_free(struct thread *thread)
{
    if (thread->edges)
        pages_give_back(thread->edges, edge_capacity(thread->edge_shift) * sizeof *thread->edges);
    pages_give_back(thread->node_index, thread->node_index_size * sizeof *thread->node_index);
}

static uint32_t *index_entry(const struct thread *thread, uint32_t parent, uint32_t region)
{
    for (size_t i = hash_mix(parent, (uint64_t)region << 32);; i++) {
        uint32_t *entry = &thread->node_index[i & (thread->node_index_size - 1)];
        if (!*entry ||
            (thread->nodes[*entry].parent == parent && thread->nodes[*entry].region == region))
            return entry;
    }
}

static bool grow_index(struct thread *thread)
{
    size_t size = thread->node_index ? 2 * thread->node_index_size : 1024;
    uint32_t *index = pages_take(size * sizeof *index);
    if (!index)
        return false;
    pages_give_back(thread->node_index, thread->node_index_size * sizeof *index);
    thread->node_index = index;
    thread->node_index_size = size;
    for (uint32_t i = NODE_FIRST_CALL; i < thread->slot->node_count; i++)
        *index_entry(thread, thread->nodes[i].parent, thread->nodes[i].region) = i;
    return true;
}

static bool grow_nodes(struct thread *thread)
{
    pthread_mutex_lock(&process.lock);
    bool grown = live_grow(&thread->nodes_extent, thread->slot->node_count * sizeof *thread->nodes,
                           2 * thread->nodes_extent.size, &thread->slot->nodes_offset);
    pthread_mutex_unlock(&process.lock);
    thread->nodes = thread->nodes_extent.address;
    return grown;
}

static bool make_room_for_nodes(struct thread *thread, uint32_t wanted)
{
    size_t count = thread->slot->node_count + wanted + process.measure_count;
    bool index_has_room = 2 * count <= thread->node_index_size;
    bool nodes_have_room = count * sizeof *thread->nodes <= thread->nodes_extent.size;
    if (index_has_room && nodes_have_room)
        return true;
    struct shield shield;
    shield_raise(&shield);
    bool has_room =
        (index_has_room || grow_index(thread)) && (nodes_have_room || grow_nodes(thread));
    shield_lower(&shield);
    return has_room;
}

static uint32_t find_node(const struct thread *thread, uint32_t parent, uint32_t region)
{
    return thread->node_index ? *index_entry(thread, parent, region) : NODE_ROOT;
}

static uint32_t add_node(struct thread *thread, uint32_t parent, uint32_t region)
{
    if (!make_room_for_nodes(thread, 1))
        return NODE_ROOT;
    uint32_t node = thread->slot->node_count;
    thread->nodes[node] = (struct journal_node){.parent = parent, .region = region};
    bool is_call = definition_is_call(definition_numbered(region)->head.kind);
    PUBLISH(thread->slot->node_count,
            is_call ? add_measure_nodes(thread, node + 1, node) : node + 1);
    PUBLISH(*index_entry(thread, parent, region), node);
    return node;
}

uint32_t tree_child(struct thread *thread, uint32_t parent, uint32_t region, size_t depth)
{
    uint32_t node = find_node(thread, parent, region);
    if (node)
        return node;
    if (depth <= LIMIT_TREE_DEPTH && thread->slot->node_count < LIMIT_TREE_NODES &&
        thread->nodes[parent].parent != NODE_OVERFLOW)
        return add_node(thread, parent, region);
    node = find_node(thread, NODE_OVERFLOW, region);
    return node ? node : add_node(thread, NODE_OVERFLOW, region);
}

/* The index leads to the last node of a row. */
uint32_t tree_row(struct thread *thread, uint32_t parent, uint32_t region, uint32_t count)
{
    uint32_t last = find_node(thread, parent, region);
    if (!last && thread->slot->node_count >= LIMIT_TREE_NODES)
        last = find_node(thread, parent = NODE_OVERFLOW, region);
    if (!last && make_room_for_nodes(thread, count))
        for (uint32_t i = 0; i < count; i++)
            last = add_node(thread, parent, region);
    return last ? last + 1 - count : NODE_ROOT;
}

void tree_forget_edges(struct thread *thread)
{
    memset(thread->edges, 0, edge_capacity(thread->edge_shift) * sizeof *thread->edges);
    thread->edge_count = 0;
}

/* An edge cannot be taken out of its chain, so it gets a drop that no call has. */
void tree_forget_muted_edges(struct thread *thread)
{
    for (size_t i = 0; i < edge_capacity(thread->edge_shift); i++) {
        struct edge *edge = &thread->edges[i];
        if (edge->site && edge->parent < PARENT_OF_FUNCTIONS &&
            is_silenced(definition_numbered(thread->nodes[edge->target].region)))
            edge->least_drop = (uint64_t)1 << 63;
    }
}

static void grow_edges(struct thread *thread)
{
    struct edge *old = thread->edges;
    size_t capacity = edge_capacity(thread->edge_shift);
    struct edge *larger =
        capacity >> MOST_EDGE_BITS ? NULL : pages_take(2 * capacity * sizeof *old);
    if (!larger) {
        tree_forget_edges(thread);
        return;
    }
    thread->edges = larger;
    thread->edge_shift--;
    for (size_t i = 0; i < capacity; i++)
        if (old[i].site)
            *tree_edge(thread, old[i].site, old[i].parent) = old[i];
    pages_give_back(old, capacity * sizeof *old);
}

void tree_cache_edge(struct thread *thread, const struct edge *edge)
{
    /* A small table is kept sparse, as every collision is a mispredicted branch. */
    size_t capacity = edge_capacity(thread->edge_shift);
    if (thread->edge_count >= capacity / (capacity <= 8192 ? 8 : 2)) {
        struct shield shield;
        shield_raise(&shield);
        grow_edges(thread);
        shield_lower(&shield);
    }
    struct edge *place = tree_edge(thread, edge->site, edge->parent);
    thread->edge_count += !place->site;
    /* The site comes last, as a signal handler may jump out of here. */
    struct edge unnamed = *edge;
    unnamed.site = place->site;
    *place = unnamed;
    PUBLISH(place->site, edge->site);
}

static uint32_t add_tally_node(struct thread *thread, const struct journal_tally *tally)
{
    uint64_t site = tally_site(*tally);
    const struct definition *definition = define(DEFINITION_TALLY, tally, sizeof *tally);
    uint32_t node =
        definition ? tree_child(thread, thread->top->node, definition->id, 0) : NODE_ROOT;
    if (node != NODE_ROOT)
        tree_cache_edge(thread,
                        &(struct edge){.site = site, .parent = thread->top->node, .target = node});
    return node;
}

void tree_tally(struct thread *thread, uint32_t receiver, uint64_t bytes)
{
    if (tree_try_tally(thread, receiver, bytes))
        return;
    struct journal_tally tally = tally_of(receiver, bytes);
    uint32_t node = add_tally_node(thread, &tally); /* first, as it may move the nodes */
    node_tally(&thread->nodes[node], bytes);
}
