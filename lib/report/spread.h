/* How a figure varies over the ranks, for many rows at once. The work is proportional to the values
 * that are added, however many rows a rank lacks. */
#ifndef FURROW_REPORT_SPREAD_H
#define FURROW_REPORT_SPREAD_H

#include "report/writer.h"

struct spread {
    uint64_t min, mean, max, min_rank, max_rank;
    double exact_mean;
    double imbalance; /* max over mean */
    uint64_t sum;
    uint64_t pending;  /* what the latest rank has added so far */
    uint32_t latest;   /* that rank's position, plus 1 */
    uint32_t unbroken; /* how many ranks, from the first on, have all added something */
};

/* Adds to the figure of report->ranks[position], modulo 2^64. Positions must not decrease. */
void spread_add(struct spread *spread, uint32_t position, uint64_t value);

/* A rank that added nothing counts as 0. */
void spread_finish(struct spread *spread, const struct report *report);

/* `why` is BLANK or MISSING. */
void spread_set_unknown(struct spread *spread, uint64_t why);

/* The columns KEY_min, KEY_min_rank and so on; in the text too if `is_shown`. */
void add_spread_columns(struct sheet *sheet, const struct spread *spreads, const char *key,
                        enum cell_type type, bool is_shown);

#endif
