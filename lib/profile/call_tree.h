/* A call tree under construction, in which each path occurs once. Starts zeroed. */
#ifndef FURROW_PROFILE_CALL_TREE_H
#define FURROW_PROFILE_CALL_TREE_H

#include "profile/profile.h"

struct call_tree {
    struct profile_node *nodes;
    uint32_t count;
    struct call_tree_links *links; /* of the root, then of each node */
    struct keys many_children;     /* parent and region of those that are in no list */
    uint32_t *unlisted;            /* the node of each such key */
};

/* The node for `region` called from `parent`, which may be PROFILE_NO_NODE; added if new. */
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t region);

/* Adds a thread's calls and times. With `fold`, a function that calls itself stays one node.
 * Returns, for the caller to free, the node that each of the thread's went to. */
uint32_t *call_tree_merge(struct call_tree *tree, const struct profile_thread *thread, bool fold);

/* Frees all but the nodes, to which nothing more can then be added. */
void call_tree_close(struct call_tree *tree);

void call_tree_free(struct call_tree *tree);

#endif
