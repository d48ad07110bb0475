/* What is measured for each row: time, then the run's counters, then the derived metrics. */
#ifndef FURROW_REPORT_QUANTITIES_H
#define FURROW_REPORT_QUANTITIES_H

#include "report/report.h"

#define QUANTITY_TIME 0
#define QUANTITY_FIRST_COUNTER 1

struct quantity {
    char *name, *unit;
    char *formula_text;      /* NULL but for a metric */
    struct formula *formula; /* also NULL if it is faulty */
    char *missing;           /* why some or all values are; NULL if none is */
    bool is_estimate;
    uint64_t threads_lacking; /* of those selected */
};

struct quantities {
    struct quantity *items;
    uint32_t count;
    uint32_t measured; /* time and the counters */
};

/* What rows are sorted by, and what is compared between ranks. */
struct measure {
    enum { MEASURE_SELF, MEASURE_TOTAL, MEASURE_NATURAL, MEASURE_CALLS } kind;
    uint32_t quantity;
};

struct sort {
    struct measure measure; /* MEASURE_NATURAL: self in the flat profile, else total */
    bool by_name, by_imbalance;
};

struct report;

/* Fails only over a metric or a sort key that the options ask for. */
bool choose_quantities(struct report *report, struct error *error);
void quantities_free(struct quantities *quantities);

/* Their units, formulas, and why any is missing: as lines of the summary, or as a sheet. */
void write_quantity_lines(const struct report *report);
void write_quantities(struct report *report);

#endif
