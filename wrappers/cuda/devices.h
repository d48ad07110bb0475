/* What each device did as a whole: busy and idle time, and memory. One caller at a time. */
#ifndef FURROW_CUDA_DEVICES_H
#define FURROW_CUDA_DEVICES_H

#include "piece.h"

/* Pieces should come in the order of their starts, but need not. */
void devices_put(const struct piece *piece);

/* Brings the sums in the journal up to date. */
void devices_publish(void);

#endif
