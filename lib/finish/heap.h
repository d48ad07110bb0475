/* The profile's form of what journal/heap.h describes. */
#ifndef FURROW_FINISH_HEAP_H
#define FURROW_FINISH_HEAP_H

#include "finish/conversion.h"

/* While conversion->places is there. */
void convert_heap(struct conversion *conversion);

#endif
