#include "base/memory.h"
#include "trace/operations.h"

#include <stdlib.h>
#include <string.h>

static uint64_t time_at(struct spool *spool, uint64_t index)
{
    return *(const uint64_t *)spool_at(spool, index, false);
}

void merge_add(struct merge *merge, struct spool *spool)
{
    if (!spool->count)
        return;
    struct source source = {time_at(spool, 0), 0, spool};
    uint32_t at = merge->count;
    (void)APPEND(merge->heap, merge->count);
    for (; at > 0 && merge->heap[(at - 1) / 2].ns > source.ns; at = (at - 1) / 2)
        merge->heap[at] = merge->heap[(at - 1) / 2];
    merge->heap[at] = source;
}

static void replace_top(struct merge *merge, struct source source)
{
    uint32_t at = 0;
    for (uint32_t child; (child = 2 * at + 1) < merge->count; at = child) {
        child += child + 1 < merge->count && merge->heap[child + 1].ns < merge->heap[child].ns;
        if (merge->heap[child].ns > source.ns)
            break;
        merge->heap[at] = merge->heap[child];
    }
    merge->heap[at] = source;
}

bool merge_next(struct merge *merge, void *item, bool *was_last)
{
    if (!merge->count) {
        free(merge->heap);
        merge->heap = NULL;
        return false;
    }
    struct source top = merge->heap[0];
    memcpy(item, spool_at(top.spool, top.next++, false), top.spool->item_size);
    *was_last = top.next == top.spool->count;
    if (*was_last) {
        spool_free(top.spool);
        top = merge->heap[--merge->count];
    } else {
        top.ns = time_at(top.spool, top.next);
    }
    replace_top(merge, top);
    return true;
}
