#ifndef FURROW_FINISH_CALL_TREE_H
#define FURROW_FINISH_CALL_TREE_H

#include "finish/conversion.h"

/* Adds a thread to the part's process for each thread of the journal, in the same order. */
void convert_call_trees(struct conversion *conversion);

#endif
