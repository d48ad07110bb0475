#include "devices.h"

#include "cover.h"
#include "streams.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_DEVICES 256U

struct device {
    struct furrow_lane *lane; /* has the counter, and the sums */
    uint32_t counter;
    uint64_t first_start, last_end; /* 0 before its first work */
    uint64_t bytes;
    int64_t allocations; /* a free may come before its allocation */
    uint64_t sums[GPU_SUM_COUNT], published[GPU_SUM_COUNT];
    struct cover busy, computing, copying;
};

static struct device *devices[MOST_DEVICES];

static struct device *device_numbered(uint32_t number)
{
    if (number >= MOST_DEVICES)
        return NULL;
    if (!devices[number] && (devices[number] = calloc(1, sizeof **devices))) {
        char name[64];
        int length = snprintf(name, sizeof name, "GPU %u memory in use (bytes)", number);
        devices[number]->counter = furrow_wrapper_define(DEFINITION_COUNTER, name, (size_t)length);
        devices[number]->lane = streams_new_lane(number, "Memory");
    }
    return devices[number];
}

static void add_to(struct furrow_lane *lane, enum gpu_fact kind, uint32_t subject, uint64_t amount)
{
    struct journal_gpu_fact fact = {kind, subject};
    furrow_wrapper_lane_add(lane, furrow_wrapper_define(DEFINITION_GPU, &fact, sizeof fact),
                            amount);
}

/* A late change shows at the time of the newest one, for which the new value is right. */
static void put_memory(struct device *device, const struct piece *piece)
{
    bool is_free = piece->kind == PIECE_FREE;
    uint64_t *sums = device->sums;
    device->bytes += is_free ? -piece->size : piece->size;
    device->allocations += is_free ? -1 : 1;
    uint64_t in_use = (int64_t)device->bytes < 0 ? 0 : device->bytes;
    sums[GPU_SUM_ALLOCATIONS] += !is_free;
    sums[GPU_SUM_PEAK_BYTES] = MAX(sums[GPU_SUM_PEAK_BYTES], in_use);
    sums[GPU_SUM_PEAK_ALLOCATIONS] =
        MAX(sums[GPU_SUM_PEAK_ALLOCATIONS], (uint64_t)MAX(device->allocations, 0));
    struct record_counter counter = {(double)in_use, device->counter};
    if (piece->size && device->counter != WRAPPER_NO_DEFINITION)
        furrow_wrapper_lane_record(device->lane, piece->start, RECORD_COUNTER, &counter,
                                   sizeof counter);
}

static void put_work(struct device *device, const struct piece *piece)
{
    struct furrow_lane *lane = streams_put(piece);
    /* A copy within the host's memory leaves the device idle. */
    if (piece->kind == PIECE_WAIT || piece->direction == GPU_ON_HOST)
        return;
    if (device->last_end && device->last_end < piece->start)
        add_to(lane, GPU_FACT_IDLE, piece->work, piece->start - device->last_end);
    device->first_start = device->last_end ? MIN(device->first_start, piece->start) : piece->start;
    device->last_end = MAX(device->last_end, piece->end);
    struct cover *own = piece->kind == PIECE_COPY ? &device->copying : &device->computing;
    bool is_whole = cover_add(own, piece->start, piece->end);
    is_whole &= cover_add(&device->busy, piece->start, piece->end);
    device->sums[GPU_SUM_TOO_LATE] += !is_whole;
}

void devices_put(const struct piece *piece)
{
    struct device *device = device_numbered(piece->device);
    if (!device)
        furrow_wrapper_count_loss(LOSS_GPU_RECORDS);
    else if (piece->kind == PIECE_ALLOCATE || piece->kind == PIECE_FREE)
        put_memory(device, piece);
    else
        put_work(device, piece);
}

/* Each sum only grows. */
static void publish(struct device *device)
{
    uint64_t *sums = device->sums;
    sums[GPU_SUM_SPAN] = device->last_end - device->first_start;
    sums[GPU_SUM_BUSY] = cover_total(&device->busy);
    sums[GPU_SUM_COMPUTING] = cover_total(&device->computing);
    sums[GPU_SUM_COPYING] = cover_total(&device->copying);
    for (enum gpu_sum sum = 0; sum < GPU_SUM_COUNT; sum++) {
        if (sums[sum] != device->published[sum])
            add_to(device->lane, GPU_FACT_SUM, sum, sums[sum] - device->published[sum]);
        device->published[sum] = sums[sum];
    }
}

void devices_publish(void)
{
    for (uint32_t i = 0; i < MOST_DEVICES; i++)
        if (devices[i])
            publish(devices[i]);
}
