/* What a process's GPUs did. It is kept apart from the threads, so that nothing adds a device's
 * time to the host's. Starts zeroed; its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_GPU_H
#define FURROW_PROFILE_GPU_H

#include "base/gpu.h"

struct gpu_device {
    uint32_t number, name;
    struct gpu_limits limits;
    /* Times are in ns. Busy time lies within the span, and is the union of the next two. */
    uint64_t sums[GPU_SUM_COUNT];
};

/* A location of the trace. */
struct gpu_stream {
    uint32_t device, name;
    uint64_t location, events;
};

/* All pieces of one kernel, copy, memset or wait that have the same shape and origin. */
struct gpu_work {
    uint32_t device, region;
    uint32_t thread, node; /* the call that asked for it; both PROFILE_NO_NODE if unknown */
    uint32_t wait_node;    /* see struct journal_gpu_work; of that thread, or PROFILE_NO_NODE */
    uint64_t calls, total_ns;
    uint64_t idle_before_ns; /* for which the device had had nothing to do when they started */
    uint64_t total_size;
    struct gpu_shape shape;
};

/* A `device`, `name` or `thread` in these is an index. */
struct profile_gpu {
    char **names;
    struct gpu_device *devices;
    struct gpu_stream *streams;
    struct gpu_work *work;
    uint32_t name_count, device_count, stream_count, work_count;
};

/* While a kernel and a copy ran at once. */
static inline uint64_t gpu_overlap_ns(const struct gpu_device *device)
{
    const uint64_t *sums = device->sums;
    return sums[GPU_SUM_COMPUTING] + sums[GPU_SUM_COPYING] - sums[GPU_SUM_BUSY];
}

static inline uint64_t gpu_idle_ns(const struct gpu_device *device)
{
    return device->sums[GPU_SUM_SPAN] - device->sums[GPU_SUM_BUSY];
}

enum occupancy_limit { LIMITED_BY_NOTHING, LIMITED_BY_REGISTERS, LIMITED_BY_SHARED_MEMORY };

/* Blocks that fit on one multiprocessor at once. All 0 if the device's limits are unknown. */
struct occupancy {
    uint32_t blocks;
    uint32_t blocks_unhindered; /* if it used neither registers nor shared memory */
    double share;               /* of the multiprocessor's warps */
    enum occupancy_limit limit;
};

struct occupancy gpu_occupancy(const struct gpu_shape *kernel, const struct gpu_limits *limits);

#endif
