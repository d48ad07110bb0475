#include "profile/gpu.h"

#include "profile/annex.h"

#include <sys/param.h>

/* As on every device that CUDA 12 supports. From compute capability 8, the system takes some
 * shared memory from each block. */
#define REGISTERS_A_GRANULE 256U
#define SHARED_BYTES_A_GRANULE 128U
#define SHARED_BYTES_RESERVED 1024U

#define DEVICE(name, member) COLUMN(gpu_device, name, member, REFERS_TO_NOTHING)
#define STREAM(member) PLAIN_COLUMN(gpu_stream, member)
#define WORK(name, member) COLUMN(gpu_work, name, member, REFERS_TO_NOTHING)

static const struct profile_field device_fields[] = {
    DEVICE("number", number),
    COLUMN(gpu_device, "name", name, REFERS_TO_NAME),
    DEVICE("multiprocessors", limits.multiprocessors),
    DEVICE("warp_size", limits.warp_size),
    DEVICE("warps", limits.warps),
    DEVICE("blocks", limits.blocks),
    DEVICE("registers", limits.registers),
    DEVICE("shared_bytes", limits.shared_bytes),
    DEVICE("major", limits.major),
    DEVICE("minor", limits.minor),
    DEVICE("span_ns", sums[GPU_SUM_SPAN]),
    DEVICE("busy_ns", sums[GPU_SUM_BUSY]),
    DEVICE("computing_ns", sums[GPU_SUM_COMPUTING]),
    DEVICE("copying_ns", sums[GPU_SUM_COPYING]),
    DEVICE("peak_bytes", sums[GPU_SUM_PEAK_BYTES]),
    DEVICE("allocations", sums[GPU_SUM_ALLOCATIONS]),
    DEVICE("peak_allocations", sums[GPU_SUM_PEAK_ALLOCATIONS]),
    DEVICE("too_late", sums[GPU_SUM_TOO_LATE]),
};

static const struct profile_field stream_fields[] = {
    STREAM(device), COLUMN(gpu_stream, "name", name, REFERS_TO_NAME), STREAM(location),
    STREAM(events)};

static const struct profile_field work_fields[] = {
    WORK("device", device),
    COLUMN(gpu_work, "region", region, REFERS_TO_REGION),
    COLUMN(gpu_work, "thread", thread, REFERS_TO_THREAD),
    COLUMN(gpu_work, "path", node, REFERS_TO_PATH),
    COLUMN(gpu_work, "wait_path", wait_node, REFERS_TO_PATH),
    WORK("calls", calls),
    WORK("total_ns", total_ns),
    WORK("idle_before_ns", idle_before_ns),
    WORK("total_size", total_size),
    WORK("size", shape.size),
    WORK("direction", shape.direction),
    WORK("pageable", shape.is_pageable),
    WORK("in_graph", shape.is_in_graph),
    WORK("threads", shape.threads),
    WORK("registers", shape.registers),
    WORK("shared_bytes", shape.shared_bytes),
    WORK("local_bytes", shape.local_bytes),
};

static const char *device_fault(const struct gpu_device *device)
{
    const uint64_t *sums = device->sums;
    uint64_t busy = sums[GPU_SUM_BUSY];
    bool is_union = sums[GPU_SUM_COMPUTING] <= busy && sums[GPU_SUM_COPYING] <= busy &&
                    busy - sums[GPU_SUM_COMPUTING] <= sums[GPU_SUM_COPYING];
    return is_union && busy <= sums[GPU_SUM_SPAN] ? NULL : "busy_ns";
}

static const char *work_fault(const struct profile_gpu *gpu, const struct gpu_work *work)
{
    if (work->device >= gpu->device_count)
        return "device";
    if (work->node == PROFILE_NO_NODE && work->thread != PROFILE_NO_NODE)
        return "path";
    if (work->shape.direction >= GPU_DIRECTION_COUNT)
        return "direction";
    return work->calls ? NULL : "calls";
}

static const char *find_fault(const struct profile_process *process)
{
    const struct profile_gpu *gpu = &process->gpu;
    const char *fault = NULL;
    for (uint32_t i = 0; !fault && i < gpu->device_count; i++)
        fault = device_fault(&gpu->devices[i]);
    for (uint32_t i = 0; !fault && i < gpu->stream_count; i++)
        if (gpu->streams[i].device >= gpu->device_count)
            fault = "streams";
    for (uint32_t i = 0; !fault && i < gpu->work_count; i++)
        fault = work_fault(gpu, &gpu->work[i]);
    return fault;
}

static const struct annex_table tables[] = {
    ANNEX_TABLE("devices", device_fields, gpu.devices, gpu.device_count),
    ANNEX_TABLE("streams", stream_fields, gpu.streams, gpu.stream_count),
    ANNEX_TABLE("work", work_fields, gpu.work, gpu.work_count),
};

const struct annex gpu_annex = ANNEX("gpu", gpu, tables, find_fault);

static uint64_t fitting(uint64_t room, uint64_t each, uint64_t granule)
{
    uint64_t rounded = roundup(each, granule);
    return rounded ? room / rounded : UINT32_MAX;
}

struct occupancy gpu_occupancy(const struct gpu_shape *kernel, const struct gpu_limits *limits)
{
    if (!kernel->threads || !limits->warp_size || !limits->warps)
        return (struct occupancy){};
    uint64_t warps = howmany((uint64_t)kernel->threads, limits->warp_size);
    uint64_t unhindered = MAX(MIN(limits->warps / warps, limits->blocks), 1);
    uint64_t by_registers =
        fitting(limits->registers, (uint64_t)kernel->registers * limits->warp_size,
                REGISTERS_A_GRANULE) /
        warps;
    uint64_t by_shared =
        fitting(limits->shared_bytes,
                (uint64_t)kernel->shared_bytes + (limits->major >= 8 ? SHARED_BYTES_RESERVED : 0),
                SHARED_BYTES_A_GRANULE);
    /* It has run, so one block did fit. */
    uint64_t blocks = MAX(MIN(unhindered, MIN(by_registers, by_shared)), 1);
    return (struct occupancy){(uint32_t)blocks, (uint32_t)unhindered,
                              (double)(blocks * warps) / limits->warps,
                              blocks == unhindered        ? LIMITED_BY_NOTHING
                              : by_registers <= by_shared ? LIMITED_BY_REGISTERS
                                                          : LIMITED_BY_SHARED_MEMORY};
}
