/* Which rows of a table are shown, and in what order. */
#include "base/memory.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct ordering {
    const struct table *table;
    const double *weights;
    bool by_name;
};

static const char *name_of(const struct table *table, uint32_t row)
{
    uint32_t region = table->rows[row].region;
    return region == NO_CALLER ? "" : table->paths->report->profile->regions[region].name;
}

static double weight_of(const struct ordering *ordering, uint32_t row)
{
    return isnan(ordering->weights[row]) ? -INFINITY : ordering->weights[row];
}

/* Ties keep the table's order, in which a parent is ahead of its children. */
static int compare_rows(const void *left, const void *right, void *data)
{
    const struct ordering *ordering = data;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    if (ordering->by_name) {
        int order = strcmp(name_of(ordering->table, i), name_of(ordering->table, j));
        if (order)
            return order;
    }
    double x = weight_of(ordering, i), y = weight_of(ordering, j);
    return x != y ? (x < y) - (x > y) : (i > j) - (i < j);
}

static void sort_rows(struct ordering ordering, uint32_t *rows, uint32_t count)
{
    qsort_r(rows, count, sizeof *rows, compare_rows, &ordering);
}

static bool matches(const struct report *report, const struct row *row)
{
    return row->region == NO_CALLER ? !report->options.selection.pattern
                                    : report->matches[row->region];
}

static bool qualifies(const struct table *table, const struct arrangement *arrangement,
                      uint32_t index)
{
    const struct report *report = table->paths->report;
    const struct row *row = &table->rows[index];
    return !is_callee(table, row) && matches(report, row) &&
           amounts_of(table, index)->total >= arrangement->min_total_ns &&
           (table->view != VIEW_TREE ||
            selection_has_depth(&report->options.selection, row->depth));
}

/* By row, whether it is shown. `rows` is scratch space. */
static bool *choose(const struct table *table, const struct arrangement *arrangement,
                    uint32_t *rows)
{
    bool *shown = allocate(table->count, sizeof *shown);
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        shown[i] = is_callee(table, &table->rows[i]);
        if (qualifies(table, arrangement, i))
            rows[count++] = i;
    }
    if (arrangement->top && count > arrangement->top) {
        sort_rows((struct ordering){table, arrangement->weights, false}, rows, count);
        count = arrangement->top;
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t row = rows[i]; row != NO_ROW && !shown[row]; row = table->rows[row].parent)
            shown[row] = true;
    return shown;
}

void table_arrange(const struct table *table, struct arrangement *arrangement)
{
    uint32_t *rows = allocate(table->count, sizeof *rows);
    bool *shown = choose(table, arrangement, rows);
    for (uint32_t i = 0; i < table->count; i++) {
        if (shown[i]) {
            rows[arrangement->count++] = i;
        } else if (matches(table->paths->report, &table->rows[i])) {
            arrangement->left_out++;
            arrangement->left_out_self_ns += amounts_of(table, i)->self;
        }
    }
    sort_rows((struct ordering){table, arrangement->weights, arrangement->by_name}, rows,
              arrangement->count);
    arrangement->order = table_depth_first(table, rows, arrangement->count);
    free(shown);
    free(rows);
}
