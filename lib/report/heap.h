/* The views of heap_views.def; see docs/memory.md. */
#ifndef FURROW_REPORT_HEAP_H
#define FURROW_REPORT_HEAP_H

#include "report/writer.h"

#define NO_HEAP \
    "No allocation is recorded: `furrow run --memory` puts them into the profile, not the trace."

bool has_heap(const struct report *report);

void write_heap(struct report *report);
void write_heap_time(struct report *report);
void write_heap_peak(struct report *report);
void write_allocations(struct report *report);
void write_allocated(struct report *report);
void write_unfreed(struct report *report);

/* A column for the sum, which the text shows too if `heading` is given. */
struct column *add_heap_column(struct sheet *sheet, enum heap_sum sum, const char *heading,
                               struct values first_sums);

#endif
