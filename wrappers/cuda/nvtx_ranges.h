/* A pushed range is a region of its thread. A started range may end anywhere and in any order, so
 * it gets a lane to itself while it is open. These return what NVTX's functions must. */
#ifndef FURROW_CUDA_NVTX_RANGES_H
#define FURROW_CUDA_NVTX_RANGES_H

#include "nvtx_names.h"

bool ranges_set_up(void);

int range_push(nvtxDomainHandle_t domain, const char *name);
int range_pop(nvtxDomainHandle_t domain);

nvtxRangeId_t range_start(const char *name);
void range_end(nvtxRangeId_t id);

#endif
