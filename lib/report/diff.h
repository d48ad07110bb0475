/* Compares runs by name and call path; see docs/diff.md. */
#ifndef FURROW_REPORT_DIFF_H
#define FURROW_REPORT_DIFF_H

#include "profile/call_tree.h"
#include "report/selection.h"

#include <stdio.h>

enum side { BEFORE, AFTER, SIDE_COUNT };
enum diff_view { DIFF_RUN, DIFF_FUNCTIONS, DIFF_PATHS, DIFF_VIEW_COUNT };
enum diff_format { DIFF_TEXT, DIFF_JSON, DIFF_CSV, DIFF_MARKDOWN };

/* The run's own total is its wall time. Counters follow these, and are self figures. */
enum { FIGURE_SELF, FIGURE_TOTAL, FIGURE_CALLS, FIGURE_BYTES, FIGURE_FIRST_COUNTER };

struct diff_options {
    enum diff_format format;
    struct selection selection; /* only its pattern */
    bool sums;                  /* over the ranks, instead of their mean */
    double fail_above;          /* a percentage; negative if nothing is to fail */
    double min_percent;         /* of the time, that a function needs to be a regression */
    uint32_t top, width;        /* 0 for the format's default, and for no limit */
};

struct diff_run {
    const char *name;
    enum side side;
    struct profile profile; /* diff_compare() renumbers its regions and counters */
};

/* Of one figure over the runs of a side; NAN if any run lacks it. */
struct moments {
    double sum, squares;
};

struct diff_table {
    struct call_tree rows; /* a node's region is a name */
    uint8_t *sides;        /* by row: a bit for each side that has it */
    struct moments *cells; /* by row, then figure, then side */
    size_t row_count, cell_count;
};

/* Starts zeroed but for the options and the runs. */
struct diff {
    struct diff_options options;
    struct diff_run *runs;
    uint32_t run_count;
    uint32_t side_runs[SIDE_COUNT];
    struct keys names, counters; /* the counters are those of every run */
    bool *is_muted;              /* by name: in any run */
    struct diff_table tables[DIFF_VIEW_COUNT];
    char **notes;
    uint32_t note_count;
};

enum change_status { STATUS_SAME, STATUS_NOISE, STATUS_CHANGED, STATUS_NEW, STATUS_VANISHED };

/* One figure of one row, as means over each side's runs. */
struct change {
    enum diff_view view;
    uint32_t row, figure;
    double before, after, change;
    double percent; /* not finite if there was nothing before */
    double margin;  /* half the 95% confidence interval of `change`; NAN with one run a side */
    enum change_status status;
    bool is_regression;
};

struct changes {
    struct change *items;
    uint32_t count;
};

/* Each side needs a run. */
void diff_compare(struct diff *diff);
void diff_free(struct diff *diff);

/* How many ranks a run's figures are summed over. */
uint32_t diff_run_ranks(const struct diff_run *run);

static inline uint32_t diff_figure_count(const struct diff *diff)
{
    return FIGURE_FIRST_COUNTER + diff->counters.count;
}

static inline struct moments *diff_cell(const struct diff *diff, enum diff_view view, uint32_t row,
                                        uint32_t figure)
{
    return &diff->tables[view].cells[((size_t)row * diff_figure_count(diff) + figure) * SIDE_COUNT];
}

/* Largest first, without rows that are 0 on both sides. The caller frees the items of both. */
struct changes diff_changes(const struct diff *diff, enum diff_view view, uint32_t figure);
struct changes diff_regressions(const struct diff *diff);

const char *diff_name(const struct diff *diff, enum diff_view view, uint32_t row);

/* The innermost calls of a path, outermost first, for the caller to free. */
char *diff_path(const struct diff *diff, uint32_t row, const char *separator);

void diff_write_text(FILE *out, const struct diff *diff); /* also Markdown */
void diff_write_data(FILE *out, const struct diff *diff); /* JSON and CSV */

#endif
