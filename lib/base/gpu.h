/* What the journal and the profile both say of a GPU and its work. */
#ifndef FURROW_BASE_GPU_H
#define FURROW_BASE_GPU_H

#include <stdint.h>

enum gpu_direction {
    GPU_NO_COPY,
    GPU_TO_DEVICE,
    GPU_TO_HOST,
    GPU_ON_DEVICE,
    GPU_TO_PEER,
    GPU_ON_HOST,
    GPU_DIRECTION_COUNT
};

/* Sizes above this are rounded down to a power of two, so that there are few shapes. */
#define GPU_EXACT_SIZES 1024U

/* What all the pieces of one kind of work have in common. */
struct gpu_shape {
    uint64_t size; /* a kernel's blocks; otherwise bytes */
    uint32_t direction, is_pageable, is_in_graph;
    uint32_t threads, registers, shared_bytes, local_bytes;
    uint32_t unused;
};

/* Of one multiprocessor, but for the first. All are 0 if unknown. */
struct gpu_limits {
    uint32_t multiprocessors, warp_size;
    uint32_t warps, blocks, registers, shared_bytes;
    uint32_t major, minor; /* the compute capability */
};

enum gpu_sum {
    GPU_SUM_SPAN,      /* from the start of a device's first work to the end of its last */
    GPU_SUM_BUSY,      /* while anything ran */
    GPU_SUM_COMPUTING, /* while a kernel or a memset ran */
    GPU_SUM_COPYING,
    GPU_SUM_PEAK_BYTES, /* the sums before this one are ticks */
    GPU_SUM_ALLOCATIONS,
    GPU_SUM_PEAK_ALLOCATIONS,
    GPU_SUM_TOO_LATE, /* pieces of which a part may be missing from the busy times */
    GPU_SUM_COUNT
};

#endif
