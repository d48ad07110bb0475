/* From CUPTI's correlation ids to the calls that had them. The table has a fixed size, takes no
 * lock, and keeps an entry until a newer one needs its place: a graph's work shares one id. */
#ifndef FURROW_CUDA_ORIGINS_H
#define FURROW_CUDA_ORIGINS_H

#include "journal/gpu.h"

/* In place of a node: the call was made during a pause, so its work is left out too. */
#define ORIGIN_PAUSED UINT32_MAX

struct origin {
    struct journal_origin call;
    uint32_t wait_node; /* see struct journal_gpu_work */
};

void origins_put(uint32_t correlation, const struct origin *origin);

/* Zeros if the id is unknown. */
struct origin origins_get(uint32_t correlation);

#endif
