/* The heap over time, from the journal's samples. */
#ifndef FURROW_FINISH_HEAP_SLICES_H
#define FURROW_FINISH_HEAP_SLICES_H

#include "finish/conversion.h"

/* Gives the process its slices and the time of its peak. `sums` are those of all its uses. */
void slice_heap(const struct conversion *conversion, const uint64_t sums[HEAP_SUM_COUNT],
                uint64_t peak_ticks);

#endif
