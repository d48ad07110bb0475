#include "analysis/tally.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

struct sum *tally_add(struct tally *tally, uint32_t what, uint32_t where, uint64_t ns)
{
    uint64_t key = (uint64_t)what << 32 | where;
    uint32_t index = keys_add(&tally->keys, &key, sizeof key);
    if (index == tally->count)
        *APPEND(tally->sums, tally->count) = (struct sum){.what = what, .where = where};
    struct sum *sum = &tally->sums[index];
    sum->ns += ns;
    sum->count++;
    sum->longest_ns = MAX(sum->longest_ns, ns);
    return sum;
}

static int compare_sums(const void *left, const void *right)
{
    const struct sum *a = left, *b = right;
    if (a->ns != b->ns)
        return a->ns > b->ns ? -1 : 1;
    return (a->what > b->what) - (a->what < b->what);
}

void tally_rank(struct tally *tally)
{
    if (tally->count)
        qsort(tally->sums, tally->count, sizeof *tally->sums, compare_sums);
}

void tally_free(struct tally *tally)
{
    free(tally->sums);
    keys_free(&tally->keys);
    *tally = (struct tally){};
}
