/* A thread's call tree, and the cache that takes the fast path from one node to the next. */
#ifndef FURROW_RUNTIME_TREE_H
#define FURROW_RUNTIME_TREE_H

#include "base/hash.h"
#include "runtime/thread.h"

/* An edge with this parent is a link: it leads from one site to another, whatever the call path,
 * and its target is a region. */
#define PARENT_OF_LINKS (NODE_HIDDEN - 1)

/* A hook's site has been seen under this parent, with the stack pointer `drop` below the
 * parent's. After a longjmp the top frame is dead and the drop is another, so the edge misses. */
struct edge {
    uint64_t site; /* 0 if unused */
    uint64_t least_drop;
    uint32_t drop_range;
    uint32_t parent, target;
    uint32_t frame_size;
};

/* Call with process.lock held. */
bool tree_create(struct thread *thread);
void tree_free(struct thread *thread);

/* Adds the node if it is new. NODE_ROOT if there is no room for it. */
uint32_t tree_child(struct thread *thread, uint32_t parent, uint32_t region, size_t depth);

/* The first of `count` nodes in a row, for what needs more than two sums. Otherwise the same. */
uint32_t tree_row(struct thread *thread, uint32_t parent, uint32_t region, uint32_t count);

/* Credits the open call with bytes, and with a message if there is a receiver. */
void tree_tally(struct thread *thread, uint32_t receiver, uint64_t bytes);

/* Adds the edge, or replaces the one with its site and parent. It may also do nothing. */
void tree_cache_edge(struct thread *thread, const struct edge *edge);
void tree_forget_edges(struct thread *thread);
void tree_forget_muted_edges(struct thread *thread);

/* The subject is part of the site, as compilers merge the hook calls of inlined functions. */
static inline uint64_t site_of(const struct call *call)
{
    return (call->pc * HASH_MULTIPLIER + call->subject) | (uint64_t)1 << 63;
}

/* The edge, or the unused place where it would go. */
static inline struct edge *tree_edge(const struct thread *thread, uint64_t site, uint32_t parent)
{
    size_t index = (site + parent) * HASH_MULTIPLIER >> thread->edge_shift;
    for (;; index = (index + 1) & (UINT64_MAX >> thread->edge_shift)) {
        struct edge *edge = &thread->edges[index];
        if (LIKELY(edge->site == site && edge->parent == parent) || !edge->site)
            return edge;
    }
}

static inline bool edge_fits(const struct edge *edge, uint64_t drop)
{
    return edge->site && drop - edge->least_drop <= edge->drop_range;
}

static inline struct journal_tally tally_of(uint32_t receiver, uint64_t bytes)
{
    return (struct journal_tally){
        receiver, receiver == NO_RECEIVER || !bytes ? 0 : 64 - __builtin_clzll(bytes)};
}

static inline uint64_t tally_site(struct journal_tally tally)
{
    return (uint64_t)tally.receiver << 8 | tally.size_class | (uint64_t)1 << 62;
}

static inline void node_tally(struct journal_node *node, uint64_t bytes)
{
    node->calls++;
    node->ticks += 2 * bytes;
}

/* tree_tally(), unless the open call has had no such tally yet. */
static inline bool tree_try_tally(struct thread *thread, uint32_t receiver, uint64_t bytes)
{
    const struct edge *edge =
        tree_edge(thread, tally_site(tally_of(receiver, bytes)), thread->top->node);
    if (LIKELY(edge->site))
        node_tally(&thread->nodes[edge->target], bytes);
    return edge->site;
}

#endif
