/* Every view is a forest of rows. The flat profile has only roots; in the callers view each root
 * is a function, and its children are the shares of its callers. */
#ifndef FURROW_REPORT_TABLE_H
#define FURROW_REPORT_TABLE_H

#include "profile/call_tree.h"
#include "report/report.h"

#define NO_ROW PROFILE_NO_NODE
#define NO_CALLER UINT32_MAX /* in place of a region */

struct row {
    uint32_t parent; /* an earlier row, or NO_ROW */
    uint32_t region;
    uint32_t depth;
    uint64_t calls, self_ns, total_ns;
};

struct table {
    enum report_view view;
    struct row *rows;
    uint32_t count;
    enum report_sort sort;     /* these three are set by table_arrange() */
    uint32_t left_out;         /* rows that were too small, too deep or beyond the top */
    uint64_t left_out_self_ns; /* their time */
};

static inline bool is_callee(const struct table *table, const struct row *row)
{
    return table->view == VIEW_CALLERS && row->parent == NO_ROW;
}

struct table table_of_paths(const struct call_tree *tree);

/* In these two a total counts recursive calls once: the outermost of its row. */
struct table table_of_functions(const struct call_tree *tree);
struct table table_of_callers(const struct call_tree *tree, const bool *callees);

struct arrangement {
    const struct profile *profile;
    const struct selection *selection;
    const bool *matches; /* by region */
    enum report_sort sort;
    uint32_t top; /* 0 for all */
    uint64_t min_total_ns;
};

/* Keeps the rows that are asked for and their ancestors, in depth-first order, siblings sorted. */
void table_arrange(struct table *table, const struct arrangement *arrangement);

/* Lists the rows depth first, for the caller to free. `rows` is those wanted, in the order that
 * siblings are to have, and must include their ancestors. */
uint32_t *table_depth_first(const struct table *table, const uint32_t *rows, uint32_t count);

#endif
