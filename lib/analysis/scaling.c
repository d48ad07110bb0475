#include "analysis/analysis.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static int compare_runs(const void *left, const void *right)
{
    const struct analyzed_run *a = left, *b = right;
    if (a->analysis.threads != b->analysis.threads)
        return a->analysis.threads < b->analysis.threads ? -1 : 1;
    return strcmp(a->name, b->name);
}

static double ratio(uint64_t a, uint64_t b)
{
    return (double)MAX(a, 1) / (double)MAX(b, 1);
}

void series_compare(struct series *series)
{
    qsort(series->runs, series->count, sizeof *series->runs, compare_runs);
    const struct analysis *base = &series->runs->analysis;
    for (struct analyzed_run *run = series->runs; run < series->runs + series->count; run++) {
        const struct efficiency *own = &run->analysis.efficiency;
        struct scaling *scaling = &run->scaling;
        double growth = ratio(run->analysis.threads, base->threads);
        double work = series->is_weak ? growth : 1;
        scaling->speedup = work * ratio(base->efficiency.runtime_ns, own->runtime_ns);
        scaling->efficiency = scaling->speedup / growth;
        scaling->computation = work * ratio(base->efficiency.useful_ns, own->useful_ns);
        scaling->global = scaling->computation * own->parallel;
    }
}
