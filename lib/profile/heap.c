#include "profile/annex.h"

#define SUM(name, sum) COLUMN(heap_use, name, sums[sum], REFERS_TO_NOTHING)

static const struct profile_field frame_fields[] = {
    COLUMN(heap_frame, "function", function, REFERS_TO_NAME),
    COLUMN(heap_frame, "file", file, REFERS_TO_NAME),
    COLUMN(heap_frame, "module", module, REFERS_TO_NAME),
    PLAIN_COLUMN(heap_frame, line),
    PLAIN_COLUMN(heap_frame, caller),
};

static const struct profile_field use_fields[] = {
    COLUMN(heap_use, "thread", thread, REFERS_TO_THREAD),
    COLUMN(heap_use, "path", node, REFERS_TO_PATH),
    PLAIN_COLUMN(heap_use, frame),
    COLUMN(heap_use, "via", via, REFERS_TO_NAME),
    COLUMN(heap_use, "cut", is_cut, REFERS_TO_NOTHING),
    SUM("allocations", HEAP_ALLOCATIONS),
    SUM("bytes", HEAP_BYTES),
    SUM("peak_blocks", HEAP_PEAK_BLOCKS),
    SUM("peak_bytes", HEAP_PEAK_BYTES),
    SUM("unfreed_blocks", HEAP_UNFREED_BLOCKS),
    SUM("unfreed_bytes", HEAP_UNFREED_BYTES),
};

static const struct profile_field slice_fields[] = {PLAIN_COLUMN(heap_slice, most_bytes)};
static const struct profile_field peak_fields[] = {PLAIN_COLUMN(heap_peak, time_ns)};

static const char *find_fault(const struct profile_process *process)
{
    const struct profile_heap *heap = &process->heap;
    for (uint32_t i = 0; i < heap->frame_count; i++)
        if (heap->frames[i].caller > i)
            return "caller";
    for (uint32_t i = 0; i < heap->use_count; i++) {
        if (heap->uses[i].thread == PROFILE_NO_NODE)
            return "thread";
        if (heap->uses[i].frame >= heap->frame_count)
            return "frame";
    }
    if (heap->use_count && !heap->slice_count)
        return "slices";
    return heap->peak_count == (heap->use_count > 0) ? NULL : "peak";
}

static const struct annex_table tables[] = {
    ANNEX_TABLE("frames", frame_fields, heap.frames, heap.frame_count),
    ANNEX_TABLE("uses", use_fields, heap.uses, heap.use_count),
    ANNEX_TABLE("slices", slice_fields, heap.slices, heap.slice_count),
    ANNEX_TABLE("peak", peak_fields, heap.peak, heap.peak_count),
};

const struct annex heap_annex = ANNEX("heap", heap, tables, find_fault);

/* Stops at the largest number that JSON's readers take, which only damage can reach. */
void heap_add_sums(uint64_t sums[HEAP_SUM_COUNT], const uint64_t more[HEAP_SUM_COUNT])
{
    for (enum heap_sum sum = 0; sum < HEAP_SUM_COUNT; sum++)
        sums[sum] = more[sum] > INT64_MAX - sums[sum] ? INT64_MAX : sums[sum] + more[sum];
}
