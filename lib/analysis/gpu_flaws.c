#include "analysis/gpu_flaws.h"

#include "base/memory.h"
#include "base/text.h"

#include <sys/param.h>

/* Starting a kernel or a copy costs the host and the device a few microseconds each. */
#define LAUNCH_NS 10000U
#define SMALL_COPY_BYTES (64U << 10)
#define LOW_OCCUPANCY 0.3
#define MANY 100U
#define REPEATED 10U
#define TURNOVER 4U /* allocations for each one that is held at the peak */

#define COUNT(number) format_count(NUMBER_TEXT, number)
#define TIME(ns) format_duration(NUMBER_TEXT, ns)
#define BYTES(number) format_bytes(NUMBER_TEXT, number)

/* A tiny kernel's time is that of its launch, which its shape does not change. */
static bool is_long_kernel(const struct suspect *it)
{
    return it->role == ROLE_GPU_KERNEL && it->work->total_ns / it->work->calls >= LAUNCH_NS;
}

static bool is_large_transfer(const struct gpu_work *work)
{
    return (work->shape.direction == GPU_TO_DEVICE || work->shape.direction == GPU_TO_HOST) &&
           work->shape.size >= SMALL_COPY_BYTES;
}

static uint64_t all_but_share(uint64_t ns, double share)
{
    return ns - (uint64_t)((double)ns * share);
}

/* A longer gap before a launch is the host's own work, which fewer launches would not shorten. */
static uint64_t with_launch_gaps(const struct gpu_work *work)
{
    return work->total_ns + MIN(work->idle_before_ns, work->calls * LAUNCH_NS);
}

static uint64_t small_grid(const struct suspect *it)
{
    double blocks = (double)it->work->shape.size, room = it->device->limits.multiprocessors;
    /* Small kernels that run side by side fill the device together. */
    return is_long_kernel(it) && blocks * it->concurrency < 0.9 * room
               ? all_but_share(it->work->total_ns, blocks / room)
               : 0;
}

static char *small_grid_evidence(const struct suspect *worst, const struct flaw_sums *sum)
{
    return format_text("%s blocks of %u threads for %u multiprocessors; %s launches took %s",
                       COUNT(worst->work->shape.size), worst->work->shape.threads,
                       worst->device->limits.multiprocessors, COUNT(sum->calls),
                       TIME(sum->total_ns));
}

static uint64_t low_occupancy(const struct suspect *it, enum occupancy_limit limit)
{
    struct occupancy occupancy = gpu_occupancy(&it->work->shape, &it->device->limits);
    uint64_t resident = (uint64_t)occupancy.blocks * it->device->limits.multiprocessors;
    bool has_blocks_waiting = it->work->total_size / it->work->calls > resident;
    return is_long_kernel(it) && occupancy.limit == limit && occupancy.share < LOW_OCCUPANCY &&
                   has_blocks_waiting
               ? all_but_share(it->work->total_ns,
                               (double)occupancy.blocks / occupancy.blocks_unhindered)
               : 0;
}

static uint64_t too_many_registers(const struct suspect *it)
{
    return low_occupancy(it, LIMITED_BY_REGISTERS);
}

static uint64_t too_much_shared_memory(const struct suspect *it)
{
    return low_occupancy(it, LIMITED_BY_SHARED_MEMORY);
}

static char *occupancy_evidence(const struct suspect *worst, const struct flaw_sums *sum)
{
    const struct gpu_shape *shape = &worst->work->shape;
    struct occupancy occupancy = gpu_occupancy(shape, &worst->device->limits);
    return format_text("With %u registers a thread and %s of shared memory a block, %u blocks of "
                       "%u threads fit on a multiprocessor instead of %u: an occupancy of %.0f%%; "
                       "%s launches took %s",
                       shape->registers, BYTES(shape->shared_bytes), occupancy.blocks,
                       shape->threads, occupancy.blocks_unhindered, 100 * occupancy.share,
                       COUNT(sum->calls), TIME(sum->total_ns));
}

static uint64_t spills(const struct suspect *it)
{
    return is_long_kernel(it) && it->work->shape.local_bytes ? it->work->total_ns : 0;
}

static char *spills_evidence(const struct suspect *worst, const struct flaw_sums *sum)
{
    return format_text("%s of local memory and %u registers a thread; %s launches took %s",
                       BYTES(worst->work->shape.local_bytes), worst->work->shape.registers,
                       COUNT(sum->calls), TIME(sum->total_ns));
}

static uint64_t tiny_launches(const struct suspect *it)
{
    return it->role == ROLE_GPU_KERNEL && !is_long_kernel(it) && !it->work->shape.is_in_graph
               ? with_launch_gaps(it->work)
               : 0;
}

static char *tiny_evidence(const struct suspect *, const struct flaw_sums *sum)
{
    return format_text("%s launches of %s each; the device stood idle for %s before them",
                       COUNT(sum->calls), TIME(sum->total_ns / sum->calls),
                       TIME(sum->idle_before_ns));
}

static uint64_t pageable_copies(const struct suspect *it)
{
    return is_large_transfer(it->work) && it->work->shape.is_pageable ? it->work->total_ns : 0;
}

static uint64_t small_copies(const struct suspect *it)
{
    const struct gpu_shape *shape = &it->work->shape;
    return it->role == ROLE_GPU_COPY && shape->size < SMALL_COPY_BYTES && !shape->is_in_graph
               ? with_launch_gaps(it->work)
               : 0;
}

static char *copies_evidence(const struct suspect *, const struct flaw_sums *sum)
{
    double per_second = 1e9 * (double)sum->total_size / (double)MAX(sum->total_ns, 1);
    return format_text("%s copies of %s each took %s, at %s/s", COUNT(sum->calls),
                       BYTES(sum->total_size / sum->calls), TIME(sum->total_ns),
                       BYTES((uint64_t)MIN(per_second, 1e18)));
}

/* Overlap hides a copy behind a kernel, so it can gain no more than either takes alone. */
static uint64_t room_for_overlap(const struct gpu_device *device)
{
    return MIN(device->sums[GPU_SUM_COMPUTING], device->sums[GPU_SUM_COPYING]) -
           gpu_overlap_ns(device);
}

static uint64_t serial_copies(const struct suspect *it)
{
    return is_large_transfer(it->work) && gpu_overlap_ns(it->device) < room_for_overlap(it->device)
               ? it->work->total_ns
               : 0;
}

static char *overlap_evidence(const struct suspect *worst, const struct flaw_sums *sum)
{
    const uint64_t *sums = worst->device->sums;
    return format_text("%s copies took %s; GPU %u computed for %s and copied for %s, but did both "
                       "at once for only %s",
                       COUNT(sum->calls), TIME(sum->total_ns), worst->device->number,
                       TIME(sums[GPU_SUM_COMPUTING]), TIME(sums[GPU_SUM_COPYING]),
                       TIME(gpu_overlap_ns(worst->device)));
}

static uint64_t needless_wait(const struct suspect *it)
{
    return it->work->idle_before_ns;
}

static char *wait_evidence(const struct suspect *, const struct flaw_sums *sum)
{
    return format_text("%s times it had only kernels to wait for, and a launch came next; the "
                       "device stood idle for %s in between",
                       COUNT(sum->calls), TIME(sum->idle_before_ns));
}

static uint64_t allocation_in_loop(const struct suspect *it)
{
    const uint64_t *sums = it->device->sums;
    return sums[GPU_SUM_ALLOCATIONS] &&
                   sums[GPU_SUM_ALLOCATIONS] / TURNOVER >= sums[GPU_SUM_PEAK_ALLOCATIONS]
               ? it->work->total_ns
               : 0;
}

static char *allocation_evidence(const struct suspect *worst, const struct flaw_sums *sum)
{
    const uint64_t *sums = worst->device->sums;
    return format_text("%s calls took %s; of the %s allocations for GPU %u, at most %s were held "
                       "at once",
                       COUNT(sum->calls), TIME(sum->total_ns), COUNT(sums[GPU_SUM_ALLOCATIONS]),
                       worst->device->number, COUNT(sums[GPU_SUM_PEAK_ALLOCATIONS]));
}

static uint64_t computing(const struct gpu_device *device)
{
    return device->sums[GPU_SUM_COMPUTING];
}

static uint64_t copying(const struct gpu_device *device)
{
    return device->sums[GPU_SUM_COPYING];
}

static uint64_t span(const struct gpu_device *device)
{
    return device->sums[GPU_SUM_SPAN];
}

static uint64_t unlimited(const struct gpu_device *)
{
    return UINT64_MAX;
}

const struct flaw gpu_flaws[] = {
    {"gpu_small_grid", SUBJECT_WORK, 1, small_grid, computing, small_grid_evidence,
     "has too few blocks to fill the device",
     "Give it more, smaller blocks, or run several such kernels at once on different streams"},
    {"gpu_occupancy_registers", SUBJECT_WORK, 1, too_many_registers, computing, occupancy_evidence,
     "has its occupancy held down by registers",
     "If it waits for memory, use fewer: try __launch_bounds__ or -maxrregcount, or split it"},
    {"gpu_occupancy_shared_memory", SUBJECT_WORK, 1, too_much_shared_memory, computing,
     occupancy_evidence, "has its occupancy held down by shared memory",
     "If it waits for memory, use smaller tiles, or let more threads share each tile"},
    {"gpu_spills", SUBJECT_WORK, 1, spills, computing, spills_evidence,
     "keeps data in local memory: spilled registers, or arrays on its stack",
     "See which with nvcc -Xptxas -v. Allow it more registers, or index arrays with constants"},
    {"gpu_tiny_launches", SUBJECT_WORK, MANY, tiny_launches, span, tiny_evidence,
     "is launched many times for very little work",
     "Fuse the launches into fewer kernels, or replay them as a CUDA graph"},
    {"gpu_pageable_copies", SUBJECT_WORK, 1, pageable_copies, copying, copies_evidence,
     "goes through a staging buffer, as the host's memory is not pinned",
     "Allocate that memory with cudaMallocHost, or pin it with cudaHostRegister"},
    {"gpu_small_copies", SUBJECT_WORK, MANY, small_copies, span, copies_evidence,
     "is done in many small pieces", "Pack the pieces into one buffer, and copy that once"},
    {"gpu_no_overlap", SUBJECT_WORK, 1, serial_copies, room_for_overlap, overlap_evidence,
     "could overlap with kernels",
     "Split the data into chunks, and copy them with cudaMemcpyAsync on several streams"},
    {"gpu_needless_sync", SUBJECT_WAIT, REPEATED, needless_wait, gpu_idle_ns, wait_evidence,
     "drains the device between launches",
     "A stream keeps its kernels in order by itself. Remove the call, or order streams with "
     "cudaStreamWaitEvent, unless the host needs a result at that point"},
    {"gpu_allocation_in_loop", SUBJECT_ALLOCATION, REPEATED, allocation_in_loop, unlimited,
     allocation_evidence, "is called over and over",
     "Allocate once, before the loop, or use a pool through cudaMallocAsync"},
};

const uint32_t gpu_flaw_count = COUNT_OF(gpu_flaws);
