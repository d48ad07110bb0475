#include "html/thinning.h"

#include "base/memory.h"

#include <math.h>
#include <sys/param.h>

#define GOLDEN_RATIO 0x9e3779b97f4a7c15U

static void absorb(struct span *block, const struct span *span)
{
    block->end = span->end;
    block->calls += span->calls;
    block->busy += span->busy;
    if (block->region == span->region) {
        block->lead += span->lead;
    } else if (block->lead >= span->lead) {
        block->lead -= span->lead;
    } else {
        block->lead = span->lead - block->lead;
        block->region = span->region;
    }
}

static void place_span(struct spans *spans, struct span span)
{
    uint32_t *open = &spans->open[span.depth];
    bool is_short = span.calls > 1 || span.end - span.start < spans->grain;
    if (is_short && *open && (spans->items[*open - 1].start ^ span.start) < spans->grain) {
        absorb(&spans->items[*open - 1], &span);
        return;
    }
    spans->items[spans->count++] = span;
    spans->open_levels = MAX(spans->open_levels, span.depth + 1);
    *open = spans->count;
    /* No block reaches out of a call that is shown by itself. */
    while (!is_short && spans->open_levels > span.depth)
        spans->open[--spans->open_levels] = 0;
}

static void coarsen_spans(struct spans *spans)
{
    uint32_t count = spans->count;
    spans->grain = MAX(2 * spans->grain, 1);
    spans->count = 0;
    while (spans->open_levels)
        spans->open[--spans->open_levels] = 0;
    for (uint32_t i = 0; i < count; i++)
        place_span(spans, spans->items[i]);
}

void spans_add(struct spans *spans, uint32_t depth, uint32_t region, uint64_t start, uint64_t end)
{
    if (!spans->items)
        spans->items = allocate(spans->most, sizeof *spans->items);
    if (spans->count == spans->most)
        while (spans->count > spans->most - spans->most / 8)
            coarsen_spans(spans);
    place_span(spans, (struct span){start, end, 1, end - start, end - start, region, depth});
}

/* The first point stays alone: a running total needs its start. */
static void place_reading(struct readings *readings, struct reading_point point)
{
    struct reading_point *last = &readings->items[MAX(readings->count, 1) - 1];
    if (readings->count > 1 && !((last->ns ^ point.ns) >> readings->shift))
        *last = (struct reading_point){point.ns, point.value, fmin(last->least, point.least),
                                       fmax(last->greatest, point.greatest)};
    else
        readings->items[readings->count++] = point;
}

void readings_add(struct readings *readings, uint64_t ns, double value)
{
    if (!readings->items)
        readings->items = allocate(readings->most, sizeof *readings->items);
    for (uint32_t count = readings->count; readings->count == readings->most;) {
        readings->shift++;
        readings->count = 0;
        for (uint32_t i = 0; i < count; i++)
            place_reading(readings, readings->items[i]);
    }
    place_reading(readings, (struct reading_point){ns, value, value, value});
}

static bool wins(const struct sample *sample, const struct pick *pick)
{
    return pick->ticket <= UINT64_MAX >> sample->shift;
}

void sample_add(struct sample *sample, struct pick pick)
{
    if (!sample->items)
        sample->items = allocate(sample->most, sizeof *sample->items);
    pick.ticket = ++sample->seen * GOLDEN_RATIO;
    while (sample->count == sample->most && wins(sample, &pick)) {
        sample->shift++;
        sample->count = 0;
        for (uint32_t i = 0; i < sample->most; i++)
            if (wins(sample, &sample->items[i]))
                sample->items[sample->count++] = sample->items[i];
    }
    if (wins(sample, &pick))
        sample->items[sample->count++] = pick;
}
