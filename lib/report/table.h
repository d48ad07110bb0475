/* Every view of calls is a forest of rows. The flat profile has only roots; in the callers view
 * each root is a function, and its children are the shares of its callers. */
#ifndef FURROW_REPORT_TABLE_H
#define FURROW_REPORT_TABLE_H

#include "report/paths.h"
#include "report/spread.h"

#define NO_ROW PROFILE_NO_NODE
#define NO_CALLER UINT32_MAX /* in place of a region */

struct row {
    uint32_t parent; /* an earlier row, or NO_ROW */
    uint32_t region;
    uint64_t depth, calls;
    bool is_muted;    /* the calls are a lower bound */
    bool is_folded;   /* and the amounts are in the callers' */
    bool holds_muted; /* the self amounts include those of muted callees */
};

/* Where a path is counted. A total counts recursive calls once: the outermost of its row. */
struct share {
    uint32_t row; /* or NO_ROW */
    bool is_outermost;
};

struct table {
    enum report_view view;
    const struct paths *paths;
    struct row *rows;
    uint32_t count;
    struct amount *amounts;  /* by row, then measured quantity */
    struct share *shares[2]; /* by path; only the callers view has the second */
};

static inline bool is_callee(const struct table *table, const struct row *row)
{
    return table->view == VIEW_CALLERS && row->parent == NO_ROW;
}

static inline struct amount *amounts_of(const struct table *table, uint32_t row)
{
    return &table->amounts[(size_t)row * table->paths->report->quantities.measured];
}

/* `view` is VIEW_FLAT, VIEW_TREE or VIEW_CALLERS. */
struct table table_make(const struct paths *paths, enum report_view view);
void table_free(struct table *table);

/* By row, for the caller to free. The measure is of calls, time or a counter. */
struct spread *table_spread(const struct table *table, struct measure measure);

struct arrangement {
    const double *weights; /* by row; NAN comes last */
    bool by_name;          /* the weights then only choose the top */
    uint32_t top;          /* 0 for all */
    uint64_t min_total_ns;
    uint32_t *order, count;    /* from here, the result; the caller frees the order */
    uint32_t left_out;         /* rows that were too small, too deep or beyond the top */
    uint64_t left_out_self_ns; /* their time */
};

/* Lists the rows that are asked for and their ancestors, depth first, siblings sorted. */
void table_arrange(const struct table *table, struct arrangement *arrangement);

/* Lists the rows depth first, for the caller to free. `rows` is those wanted, in the order that
 * siblings are to have, and must include their ancestors. */
uint32_t *table_depth_first(const struct table *table, const uint32_t *rows, uint32_t count);

#endif
