/* What the CUDA wrapper puts into the journal. Each stream is a lane; so are a device's waits and
 * its memory. What must be known with the timeline off is in definitions and in nodes. */
#ifndef FURROW_JOURNAL_GPU_H
#define FURROW_JOURNAL_GPU_H

#include "base/gpu.h"
#include "journal/events.h"
#include "journal/format.h"

/* In LIBDIR/furrow. The driver, NVTX and OpenACC each load one, as their variable says. */
#define CUDA_MODULE "cuda.so"
#define NVTX_MODULE "nvtx.so"
#define OPENACC_MODULE "openacc.so"

/* The device of a lane that is the host's, and that the result shows as a thread. */
#define LANE_OF_HOST (UINT32_MAX - 1)

static inline bool is_stream(const struct journal_thread *thread)
{
    return thread->device && thread->device - 1 != LANE_OF_HOST;
}

/* A DEFINITION_WORK on a stream. Its tally sums the exact sizes. */
struct journal_gpu_work {
    struct journal_work work; /* the origin's node is NODE_ROOT if it is unknown */
    /* The synchronisation that the origin's thread made just before, if that had only kernels to
     * wait for; else NODE_ROOT. */
    uint64_t wait_node;
    struct gpu_shape shape;
};

/* Starts a DEFINITION_GPU. The first two kinds name nodes of a lane, whose stopwatch has a sum. */
enum gpu_fact {
    GPU_FACT_SUM,    /* `subject` is an enum gpu_sum */
    GPU_FACT_IDLE,   /* the ticks for which the device stood idle before the work `subject` */
    GPU_FACT_DEVICE, /* struct journal_gpu_device */
    GPU_FACT_NOTE,   /* struct journal_gpu_note */
};

struct journal_gpu_fact {
    uint32_t kind, subject;
};

struct journal_gpu_device {
    struct journal_gpu_fact fact;
    struct gpu_limits limits;
    char name[96];
};

#define GPU_ABSENCE_NOTE "No GPU work was recorded: %s."

struct journal_gpu_note {
    struct journal_gpu_fact fact;
    char reason[248];
};

enum gpu_record_type {
    RECORD_GPU_PARAMETERS = RECORD_FIRST_GPU, /* some results of gpu_parameter() */
    RECORD_GPU_COPY,                          /* struct record_gpu_copy */
    RECORD_GPU_COPIED,                        /* nothing */
    RECORD_GPU_END
};

enum gpu_parameter {
    GPU_GRID_X,
    GPU_GRID_Y,
    GPU_GRID_Z,
    GPU_BLOCK_X,
    GPU_BLOCK_Y,
    GPU_BLOCK_Z,
    GPU_REGISTERS,
    GPU_SHARED_BYTES,
    GPU_LOCAL_BYTES,
    GPU_GRAPH,
    GPU_SET_BYTES,
    GPU_PARAMETER_COUNT
};

#define GPU_PARAMETER_BITS 8

static inline uint64_t gpu_parameter(enum gpu_parameter parameter, uint64_t value)
{
    return value << GPU_PARAMETER_BITS | parameter;
}

struct record_gpu_copy {
    uint64_t bytes;
    uint32_t direction;
    uint32_t remote; /* 0 for the host; else 1 plus a position among the process's streams */
};

#endif
