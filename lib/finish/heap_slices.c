#include "finish/heap_slices.h"

#include "base/memory.h"
#include "finish/heap_callers.h"

#include <stdlib.h>
#include <sys/param.h>

#define SLICES 60U

struct curve {
    struct heap_slice *slices;
    uint64_t start_ticks, end_ticks;
    uint64_t peak_bytes;
};

static uint64_t age_at(const struct curve *curve, uint64_t ticks)
{
    return MAX(MIN(ticks, curve->end_ticks), curve->start_ticks) - curve->start_ticks;
}

static uint32_t slice_at(const struct curve *curve, uint64_t ticks)
{
    return (uint32_t)((__uint128_t)age_at(curve, ticks) * SLICES /
                      ((__uint128_t)age_at(curve, curve->end_ticks) + 1));
}

/* Samples lack what threads had not yet reported, which may be frees. */
static void draw(const struct curve *curve, uint64_t from_ticks, uint64_t to_ticks, int64_t bytes)
{
    uint64_t height = MIN((uint64_t)MAX(bytes, 0), curve->peak_bytes);
    for (uint32_t i = slice_at(curve, from_ticks); i <= slice_at(curve, to_ticks); i++)
        curve->slices[i].most_bytes = MAX(curve->slices[i].most_bytes, height);
}

void slice_heap(const struct conversion *conversion, const uint64_t sums[HEAP_SUM_COUNT],
                uint64_t peak_ticks)
{
    const struct journal *journal = conversion->journal;
    struct profile_heap *heap = &conversion->process->heap;
    while (heap->slice_count < SLICES)
        (void)APPEND(heap->slices, heap->slice_count);
    struct curve curve = {heap->slices, journal->identity->start.ticks, journal->end_ticks,
                          sums[HEAP_PEAK_BYTES]};
    struct journal_heap_sample last = {.ticks = curve.start_ticks};
    for (uint32_t id = 0; id < journal->definition_count; id++) {
        const struct journal_heap_sample *sample =
            heap_fact(journal->definitions[id], HEAP_FACT_SAMPLE, sizeof *sample);
        /* A forked child inherits its parent's. */
        if (!sample || sample->ticks < last.ticks)
            continue;
        draw(&curve, last.ticks, MIN(last.until_ticks, sample->ticks), sample->previous_high);
        draw(&curve, MIN(last.until_ticks, sample->ticks), sample->ticks, sample->before);
        last = *sample;
    }
    draw(&curve, last.ticks, last.ticks, last.after);
    draw(&curve, MAX(last.ticks, last.until_ticks), curve.end_ticks,
         (int64_t)sums[HEAP_UNFREED_BYTES]);
    draw(&curve, peak_ticks, peak_ticks, (int64_t)curve.peak_bytes);
    APPEND(heap->peak, heap->peak_count)->time_ns =
        journal_duration_ns(journal, age_at(&curve, peak_ticks));
}
