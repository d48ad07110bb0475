#include "profile/call_tree.h"

#include "base/memory.h"

#include <stdlib.h>

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t region)
{
    uint64_t key = (uint64_t)parent << 32 | region;
    uint32_t node = keys_add(&tree->index, &key, sizeof key);
    if (node == tree->count)
        *APPEND(tree->nodes, tree->count) = (struct profile_node){parent, region, 0, 0};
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

void call_tree_free(struct call_tree *tree)
{
    free(tree->nodes);
    keys_free(&tree->index);
    *tree = (struct call_tree){0};
}
