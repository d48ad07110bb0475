/* Which rows of a table are shown, and in what order. */
#include "base/memory.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* With its weight at hand, as a sort that looked it up would miss the cache every time. */
struct weighed_row {
    double weight;
    uint32_t row;
};

static const char *name_of(const struct table *table, uint32_t row)
{
    uint32_t region = table->rows[row].region;
    return region == NO_CALLER ? "" : table->paths->report->profile->regions[region].name;
}

static struct weighed_row weigh(const struct arrangement *arrangement, uint32_t row)
{
    double weight = arrangement->weights[row];
    return (struct weighed_row){isnan(weight) ? -INFINITY : weight, row};
}

/* Ties keep the table's order, in which a parent is ahead of its children. */
static int compare_weights(const void *left, const void *right)
{
    const struct weighed_row *a = left, *b = right;
    if (a->weight != b->weight)
        return a->weight < b->weight ? 1 : -1;
    return (a->row > b->row) - (a->row < b->row);
}

static int compare_names(const void *left, const void *right, void *table)
{
    const struct weighed_row *a = left, *b = right;
    int order = strcmp(name_of(table, a->row), name_of(table, b->row));
    return order ? order : compare_weights(a, b);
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

/* Returns how many rows it has put into `best`. Whenever it has twice as many as are wanted, the
 * lighter half goes, so most rows are turned away by one comparison. */
static uint32_t find_heaviest(const struct table *table, const struct arrangement *arrangement,
                              struct weighed_row *best)
{
    uint32_t top = arrangement->top ? arrangement->top : UINT32_MAX, count = 0;
    bool has_cut = false;
    for (uint32_t i = 0; i < table->count; i++) {
        best[count] = weigh(arrangement, i);
        if (!has_cut || best[count].weight > best[top - 1].weight)
            count += qualifies(table, arrangement, i);
        if (count / 2 >= top || (count > top && i + 1 == table->count)) {
            qsort(best, count, sizeof *best, compare_weights);
            count = top;
            has_cut = true;
        }
    }
    return count;
}

/* By row, whether it is shown. `rows` is scratch space. */
static bool *choose(const struct table *table, const struct arrangement *arrangement,
                    struct weighed_row *rows)
{
    bool *shown = allocate(table->count, sizeof *shown);
    for (uint32_t i = 0; i < table->count; i++)
        shown[i] = is_callee(table, &table->rows[i]);
    for (uint32_t i = find_heaviest(table, arrangement, rows); i-- > 0;)
        for (uint32_t row = rows[i].row; row != NO_ROW && !shown[row];
             row = table->rows[row].parent)
            shown[row] = true;
    return shown;
}

static uint32_t *put_in_order(const struct table *table, const struct arrangement *arrangement,
                              struct weighed_row *rows)
{
    if (arrangement->by_name)
        qsort_r(rows, arrangement->count, sizeof *rows, compare_names, (void *)table);
    else
        qsort(rows, arrangement->count, sizeof *rows, compare_weights);
    uint32_t *sorted = allocate(arrangement->count, sizeof *sorted);
    for (uint32_t i = 0; i < arrangement->count; i++)
        sorted[i] = rows[i].row;
    uint32_t *order = table_depth_first(table, sorted, arrangement->count);
    free(sorted);
    return order;
}

void table_arrange(const struct table *table, struct arrangement *arrangement)
{
    struct weighed_row *rows = allocate(table->count, sizeof *rows);
    bool *shown = choose(table, arrangement, rows);
    for (uint32_t i = 0; i < table->count; i++) {
        if (shown[i]) {
            rows[arrangement->count++] = weigh(arrangement, i);
        } else if (matches(table->paths->report, &table->rows[i])) {
            arrangement->left_out++;
            arrangement->left_out_self_ns += amounts_of(table, i)->self;
        }
    }
    arrangement->order = put_in_order(table, arrangement, rows);
    free(shown);
    free(rows);
}
