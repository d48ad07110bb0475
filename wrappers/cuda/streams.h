/* Finds each piece a lane on which it keeps its true times. One caller at a time. */
#ifndef FURROW_CUDA_STREAMS_H
#define FURROW_CUDA_STREAMS_H

#include "piece.h"
#include "runtime/wrapper.h"

/* Every lane of a device must come from here, as copies refer to lanes by position. */
struct furrow_lane *streams_new_lane(uint32_t device, const char *name);

/* Returns the lane, or NULL if the piece is lost, which is counted. */
struct furrow_lane *streams_put(const struct piece *piece);

#endif
