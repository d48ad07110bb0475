#include "records.h"

#include "base/memory.h"
#include "clock.h"
#include "define.h"
#include "notes.h"
#include "origins.h"

#include <stdio.h>

/* A later version of a record only adds fields at its end, so these read those too. */
#if CUPTI_API_VERSION >= 130000
typedef CUpti_ActivityKernel10 kernel_record;
#else
typedef CUpti_ActivityKernel9 kernel_record;
#endif
#if CUPTI_API_VERSION >= 26 /* CUDA 12.8 */
typedef CUpti_ActivityMemcpy6 copy_record;
typedef CUpti_ActivitySynchronization2 wait_record;
typedef CUpti_ActivityMemory4 memory_record;
typedef CUpti_ActivityDevice5 device_record;
#else
typedef CUpti_ActivityMemcpy5 copy_record;
typedef CUpti_ActivitySynchronization wait_record;
typedef CUpti_ActivityMemory3 memory_record;
typedef CUpti_ActivityDevice4 device_record;
#endif

/* New in CUDA 12.8. The program may bring an older libcupti of the same name, as PyTorch does. */
// NOLINTNEXTLINE(readability-redundant-declaration)
CUptiResult CUPTIAPI cuptiActivityEnableAllSyncRecords(uint8_t enable) __attribute__((weak));

#define CONTEXT_SLOTS 256U

static uint32_t context_devices[CONTEXT_SLOTS];
static bool has_device;

/* A kind that this device or driver cannot give must not cost the others. */
static void enable_beside_kernels(void)
{
    static const struct {
        CUpti_ActivityKind kind;
        const char *name;
    } kinds[] = {
        {CUPTI_ACTIVITY_KIND_DEVICE, "devices' properties"},
        {CUPTI_ACTIVITY_KIND_MEMCPY, "copies"},
        {CUPTI_ACTIVITY_KIND_MEMCPY2, "copies between devices"},
        {CUPTI_ACTIVITY_KIND_MEMSET, "memsets"},
        {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION, "synchronisations"},
        {CUPTI_ACTIVITY_KIND_MEMORY2, "allocations"},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        CUptiResult result = cuptiActivityEnable(kinds[i].kind);
        if (result != CUPTI_SUCCESS)
            note_missing_work("CUPTI gives no records of %s here (%s)", kinds[i].name,
                              result_name(result));
    }
    /* Or a loop that polls a stream would fill the buffers. */
    if (cuptiActivityEnableAllSyncRecords)
        cuptiActivityEnableAllSyncRecords(0);
}

/* CUPTI_ACTIVITY_KIND_KERNEL would serialise the kernels, and GRAPH_TRACE hide a graph's. */
CUptiResult records_enable(void)
{
    clock_start();
    CUptiResult result = cuptiActivityRegisterTimestampCallback(clock_for_cupti);
    result = result ? result : cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    if (result == CUPTI_SUCCESS)
        enable_beside_kernels();
    return result;
}

void records_note_context(CUcontext context)
{
    uint32_t id, device;
    PUBLISH(has_device, true);
    if (cuptiGetContextId(context, &id) == CUPTI_SUCCESS &&
        cuptiGetDeviceId(context, &device) == CUPTI_SUCCESS)
        PUBLISH(context_devices[id % CONTEXT_SLOTS], device);
}

bool records_have_shown_a_device(void)
{
    return OBSERVE(has_device);
}

/* The name is not freed: CUPTI 13 allows that, but 12 shares it among records. */
static void read_device(const device_record *record)
{
    struct journal_gpu_device device = {
        {GPU_FACT_DEVICE, record->id},
        {record->numMultiprocessors, record->numThreadsPerWarp, record->maxWarpsPerMultiprocessor,
         record->maxBlocksPerMultiprocessor, record->maxRegistersPerMultiprocessor,
         record->maxSharedMemoryPerMultiprocessor, record->computeCapabilityMajor,
         record->computeCapabilityMinor},
        ""};
    if (!record->isCudaVisible)
        return;
    snprintf(device.name, sizeof device.name, "%s", record->name ? record->name : "");
    furrow_wrapper_define(DEFINITION_GPU, &device, sizeof device);
    PUBLISH(has_device, true);
}

/* From CUPTI's times to ticks. Work that had not ended at a forced flush has zeros for times. */
static bool convert_times(struct piece *piece)
{
    piece->start = clock_from_cupti(piece->start);
    piece->end = clock_from_cupti(piece->end);
    bool is_sound = piece->start && piece->start <= piece->end;
    if (!is_sound)
        furrow_wrapper_count_loss(LOSS_GPU_RECORDS);
    return is_sound;
}

static bool name_piece(struct piece *piece, const char *name, uint32_t correlation,
                       bool is_pageable)
{
    static const enum region_role roles[] = {[PIECE_KERNEL] = ROLE_GPU_KERNEL,
                                             [PIECE_MEMSET] = ROLE_GPU_MEMSET,
                                             [PIECE_COPY] = ROLE_GPU_COPY,
                                             [PIECE_WAIT] = ROLE_GPU_WAIT};
    struct origin origin = origins_get(correlation);
    /* A query of a stream or an event gives a synchronisation's record too, but has no origin. */
    bool is_query = piece->kind == PIECE_WAIT && origin.call.node == NODE_ROOT;
    if (is_query || origin.call.node == ORIGIN_PAUSED || !convert_times(piece))
        return false;
    const uint32_t *parameters = piece->parameters;
    struct journal_gpu_work work = {
        {define_region(name, roles[piece->kind]), origin.call},
        origin.wait_node,
        {.size = piece->size <= GPU_EXACT_SIZES
                     ? piece->size
                     : (uint64_t)1 << (63 - __builtin_clzll(piece->size)),
         .direction = piece->direction,
         .is_pageable = is_pageable,
         .is_in_graph = parameters[GPU_GRAPH] != 0,
         .threads = parameters[GPU_BLOCK_X] * parameters[GPU_BLOCK_Y] * parameters[GPU_BLOCK_Z],
         .registers = parameters[GPU_REGISTERS],
         .shared_bytes = parameters[GPU_SHARED_BYTES],
         .local_bytes = parameters[GPU_LOCAL_BYTES]}};
    piece->work = define_work(&work.work, sizeof work);
    return true;
}

/* The fields that kernels, copies and memsets have, each in another place. */
#define PIECE_OF(record, piece_kind, piece_size)                                \
    ((struct piece){(record)->start, (record)->end, piece_size, piece_kind,     \
                    .device = (record)->deviceId, .stream = (record)->streamId, \
                    .parameters[GPU_GRAPH] = (record)->graphId})

static bool read_kernel(const kernel_record *record, struct piece *piece)
{
    const uint32_t launch[GPU_GRAPH] = {
        [GPU_GRID_X] = record->gridX,
        [GPU_GRID_Y] = record->gridY,
        [GPU_GRID_Z] = record->gridZ,
        [GPU_BLOCK_X] = record->blockX,
        [GPU_BLOCK_Y] = record->blockY,
        [GPU_BLOCK_Z] = record->blockZ,
        [GPU_REGISTERS] = record->registersPerThread,
        [GPU_SHARED_BYTES] = (uint32_t)record->staticSharedMemory + record->dynamicSharedMemory,
        [GPU_LOCAL_BYTES] = record->localMemoryPerThread,
    };
    *piece = PIECE_OF(record, PIECE_KERNEL,
                      (uint64_t)launch[GPU_GRID_X] * launch[GPU_GRID_Y] * launch[GPU_GRID_Z]);
    memcpy(piece->parameters, launch, sizeof launch);
    return name_piece(piece, record->name && *record->name ? record->name : "(unnamed kernel)",
                      record->correlationId, false);
}

static enum gpu_direction direction_of(uint8_t kind)
{
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return GPU_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return GPU_TO_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return GPU_ON_HOST;
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return GPU_TO_PEER;
    default:
        return GPU_ON_DEVICE;
    }
}

static const char *memory_name(uint8_t kind)
{
    static const char *const names[] = {
        [CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN] = "unknown",
        [CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE] = "pageable host",
        [CUPTI_ACTIVITY_MEMORY_KIND_PINNED] = "pinned host",
        [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE] = "device",
        [CUPTI_ACTIVITY_MEMORY_KIND_ARRAY] = "array",
        [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED] = "managed",
        [CUPTI_ACTIVITY_MEMORY_KIND_DEVICE_STATIC] = "device",
        [CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC] = "managed",
    };
    return names[kind < COUNT_OF(names) ? kind : CUPTI_ACTIVITY_MEMORY_KIND_UNKNOWN];
}

static bool name_copy(struct piece *piece, uint8_t kind, uint8_t from, uint8_t to,
                      uint32_t correlation)
{
    char name[64];
    piece->direction = direction_of(kind);
    snprintf(name, sizeof name, "Copy %s to %s%s", memory_name(from),
             piece->direction == GPU_TO_PEER ? "peer " : "", memory_name(to));
    return name_piece(piece, name, correlation,
                      from == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                          to == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE);
}

static bool read_copy(const copy_record *record, struct piece *piece)
{
    *piece = PIECE_OF(record, PIECE_COPY, record->bytes);
    return name_copy(piece, record->copyKind, record->srcKind, record->dstKind,
                     record->correlationId);
}

static bool read_peer_copy(const CUpti_ActivityMemcpyPtoP4 *record, struct piece *piece)
{
    *piece = PIECE_OF(record, PIECE_COPY, record->bytes);
    return name_copy(piece, CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, record->srcKind, record->dstKind,
                     record->correlationId);
}

static bool read_memset(const CUpti_ActivityMemset4 *record, struct piece *piece)
{
    *piece = PIECE_OF(record, PIECE_MEMSET, record->bytes);
    return name_piece(piece, "Memset", record->correlationId, false);
}

static bool read_wait(const wait_record *record, struct piece *piece)
{
    static const char *const names[] = {
        [CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_UNKNOWN] = "Wait",
        [CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_EVENT_SYNCHRONIZE] = "Wait for event",
        [CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_WAIT_EVENT] = "Make stream wait for event",
        [CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE] = "Wait for stream",
        [CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE] = "Wait for device",
    };
    *piece = (struct piece){record->start, record->end, .kind = PIECE_WAIT,
                            .device = OBSERVE(context_devices[record->contextId % CONTEXT_SLOTS])};
    return name_piece(piece, names[record->type < COUNT_OF(names) ? record->type : 0],
                      record->correlationId, false);
}

/* Also during a pause, or the counter would be wrong ever after. */
static bool read_memory(const memory_record *record, struct piece *piece)
{
    bool is_hosts = record->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
                    record->memoryKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    bool is_free = record->memoryOperationType == CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE;
    *piece = (struct piece){record->timestamp, record->timestamp, is_hosts ? 0 : record->bytes,
                            is_free ? PIECE_FREE : PIECE_ALLOCATE, .device = record->deviceId};
    return convert_times(piece);
}

bool records_read(const CUpti_Activity *record, struct piece *piece)
{
    const void *content = record;
    switch (record->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return read_kernel(content, piece);
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        return read_copy(content, piece);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return read_peer_copy(content, piece);
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return read_memset(content, piece);
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION:
        return read_wait(content, piece);
    case CUPTI_ACTIVITY_KIND_MEMORY2:
        return read_memory(content, piece);
    case CUPTI_ACTIVITY_KIND_DEVICE:
        read_device(content);
        return false;
    default:
        return false;
    }
}
