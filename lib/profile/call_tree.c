#include "profile/call_tree.h"

#include "base/memory.h"

#include <stdlib.h>

/* A parent's first few children are in a list, and only the others in the hash table. They lie near
 * each other in memory, while every look into a large table misses the cache. */
#define LISTED_CHILDREN 12U

struct call_tree_links {
    uint32_t first_child, next_sibling; /* indexes of links, so that 0 is none */
};

static uint32_t add_node(struct call_tree *tree, uint32_t parent, uint32_t region)
{
    tree->links = make_room(tree->links, tree->count + 1, sizeof *tree->links);
    *APPEND(tree->nodes, tree->count) = (struct profile_node){parent, region, 0, 0};
    return tree->count - 1;
}

static uint32_t unlisted_child(struct call_tree *tree, uint32_t parent, uint32_t region)
{
    uint64_t key = (uint64_t)parent << 32 | region;
    uint32_t count = tree->many_children.count;
    uint32_t index = keys_add(&tree->many_children, &key, sizeof key);
    if (index == count)
        *APPEND(tree->unlisted, count) = add_node(tree, parent, region);
    return tree->unlisted[index];
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t region)
{
    if (!tree->links)
        tree->links = make_room(NULL, 0, sizeof *tree->links);
    uint32_t first = tree->links[parent + 1].first_child, listed = 0;
    for (uint32_t link = first; link; link = tree->links[link].next_sibling, listed++)
        if (tree->nodes[link - 1].region == region)
            return link - 1;
    if (listed == LISTED_CHILDREN)
        return unlisted_child(tree, parent, region);
    uint32_t node = add_node(tree, parent, region);
    tree->links[node + 1].next_sibling = first;
    tree->links[parent + 1].first_child = node + 1;
    return node;
}

/* Ranks mostly have the same paths in the same order, which saves the search. */
static uint32_t child_after(struct call_tree *tree, uint32_t previous, uint32_t parent,
                            uint32_t region)
{
    uint32_t guess = previous + 1;
    if (guess < tree->count && tree->nodes[guess].parent == parent &&
        tree->nodes[guess].region == region)
        return guess;
    return call_tree_child(tree, parent, region);
}

uint32_t *call_tree_merge(struct call_tree *tree, const struct profile_thread *thread, bool fold)
{
    uint32_t *merged = allocate(thread->node_count, sizeof *merged);
    for (uint32_t i = 0; i < thread->node_count; i++) {
        const struct profile_node *node = &thread->nodes[i];
        bool outermost = node->parent == PROFILE_NO_NODE;
        uint32_t parent = outermost ? PROFILE_NO_NODE : merged[node->parent];
        bool folded = fold && !outermost && thread->nodes[node->parent].region == node->region;
        merged[i] =
            folded ? parent : child_after(tree, i ? merged[i - 1] : 0, parent, node->region);
        tree->nodes[merged[i]].calls += node->calls;
        tree->nodes[merged[i]].total_ns += folded ? 0 : node->total_ns;
    }
    return merged;
}

void call_tree_close(struct call_tree *tree)
{
    free(tree->links);
    free(tree->unlisted);
    keys_free(&tree->many_children);
    *tree = (struct call_tree){.nodes = tree->nodes, .count = tree->count};
}

void call_tree_free(struct call_tree *tree)
{
    call_tree_close(tree);
    free(tree->nodes);
    *tree = (struct call_tree){};
}
