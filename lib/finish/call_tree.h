#ifndef FURROW_FINISH_CALL_TREE_H
#define FURROW_FINISH_CALL_TREE_H

#include "finish/conversion.h"

/* Adds a thread to the part's process for each thread of the journal, in the same order. */
void convert_call_trees(struct conversion *conversion);

/* Only a copy of a running thread's tree, or a damaged one, has children that outdo a parent. */
void keep_children_within_parents(const struct profile_thread *thread, uint64_t *first_total,
                                  size_t stride);

/* Adds the path if it is new. Clones of a function have nodes of their own in the journal, and
 * share one here. */
uint32_t node_for(struct profile_thread *thread, struct keys *paths, uint32_t parent,
                  uint32_t region);

#endif
