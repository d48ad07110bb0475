#include "cover.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* The span must not start before the last settled one. */
static void settle(struct cover *cover, struct span span)
{
    struct span *last = cover->settled ? &cover->spans[cover->settled - 1] : NULL;
    if (!last || last->end < span.start) {
        cover->spans[cover->settled++] = span;
        cover->total += span.end - span.start;
    } else if (last->end < span.end) {
        cover->total += span.end - last->end;
        last->end = span.end;
    }
}

uint64_t cover_total(struct cover *cover)
{
    struct span *spans = cover->spans;
    uint64_t earliest = UINT64_MAX;
    for (size_t i = cover->settled; i < cover->count; i++)
        earliest = MIN(earliest, spans[i].start);
    while (cover->settled && spans[cover->settled - 1].start > earliest) {
        cover->settled--;
        cover->total -= spans[cover->settled].end - spans[cover->settled].start;
    }
    qsort(spans + cover->settled, cover->count - cover->settled, sizeof *spans, by_start);
    for (size_t i = cover->settled; i < cover->count; i++)
        settle(cover, spans[i]);
    cover->count = cover->settled;
    return cover->total;
}

static void make_room(struct cover *cover)
{
    cover_total(cover);
    if (cover->count <= COVER_SPANS / 2)
        return;
    size_t old = cover->count - COVER_SPANS / 2;
    cover->forgotten_until = cover->spans[old - 1].end;
    cover->count = cover->settled = COVER_SPANS / 2;
    memmove(cover->spans, cover->spans + old, cover->count * sizeof *cover->spans);
}

bool cover_add(struct cover *cover, uint64_t start, uint64_t end)
{
    if (cover->count == COVER_SPANS)
        make_room(cover);
    struct span span = {MAX(start, cover->forgotten_until), MAX(end, cover->forgotten_until)};
    if (cover->count == cover->settled &&
        (!cover->count || cover->spans[cover->count - 1].start <= span.start)) {
        settle(cover, span);
        cover->count = cover->settled;
    } else {
        cover->spans[cover->count++] = span;
    }
    return span.start == start;
}
