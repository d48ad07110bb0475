/* Which rows of a table are shown, and in what order. */
#include "base/memory.h"
#include "report/table.h"

#include <stdlib.h>
#include <string.h>

struct ordering {
    const struct table *table;
    const struct profile *profile;
    enum report_sort sort;
};

static uint64_t weight(const struct row *row, enum report_sort sort)
{
    return sort == SORT_SELF ? row->self_ns : sort == SORT_CALLS ? row->calls : row->total_ns;
}

static const char *name_of(const struct profile *profile, const struct row *row)
{
    return row->region == NO_CALLER ? "" : profile->regions[row->region].name;
}

/* Ties keep the table's order, in which a parent is ahead of its children. */
static int compare_rows(const void *left, const void *right, void *data)
{
    const struct ordering *ordering = data;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    const struct row *a = &ordering->table->rows[i], *b = &ordering->table->rows[j];
    if (ordering->sort == SORT_NAME) {
        int order = strcmp(name_of(ordering->profile, a), name_of(ordering->profile, b));
        if (order)
            return order;
    }
    uint64_t x = weight(a, ordering->sort), y = weight(b, ordering->sort);
    return x != y ? (x < y) - (x > y) : (i > j) - (i < j);
}

static void sort_rows(const struct table *table, const struct arrangement *arrangement,
                      enum report_sort sort, uint32_t *rows, uint32_t count)
{
    struct ordering ordering = {table, arrangement->profile, sort};
    qsort_r(rows, count, sizeof *rows, compare_rows, &ordering);
}

static enum report_sort natural_sort(const struct table *table)
{
    return table->view == VIEW_FLAT ? SORT_SELF : SORT_TOTAL;
}

static bool matches(const struct arrangement *arrangement, const struct row *row)
{
    return row->region == NO_CALLER ? !arrangement->selection->pattern
                                    : arrangement->matches[row->region];
}

static bool qualifies(const struct table *table, const struct arrangement *arrangement,
                      const struct row *row)
{
    return !is_callee(table, row) && matches(arrangement, row) &&
           row->total_ns >= arrangement->min_total_ns &&
           (table->view != VIEW_TREE || selection_has_depth(arrangement->selection, row->depth));
}

/* By row, whether it is shown. `rows` is scratch space. */
static bool *choose(const struct table *table, const struct arrangement *arrangement,
                    uint32_t *rows)
{
    bool *shown = allocate(table->count, sizeof *shown);
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        shown[i] = is_callee(table, &table->rows[i]);
        if (qualifies(table, arrangement, &table->rows[i]))
            rows[count++] = i;
    }
    if (arrangement->top && count > arrangement->top) {
        enum report_sort rank = table->sort == SORT_NAME ? natural_sort(table) : table->sort;
        sort_rows(table, arrangement, rank, rows, count);
        count = arrangement->top;
    }
    for (uint32_t i = 0; i < count; i++)
        for (uint32_t row = rows[i]; row != NO_ROW && !shown[row]; row = table->rows[row].parent)
            shown[row] = true;
    return shown;
}

static void keep_in_order(struct table *table, const uint32_t *order, uint32_t count)
{
    struct row *kept = allocate(count, sizeof *kept);
    uint32_t *moved_to = allocate(table->count, sizeof *moved_to);
    for (uint32_t i = 0; i < count; i++) {
        moved_to[order[i]] = i;
        kept[i] = table->rows[order[i]];
        if (kept[i].parent != NO_ROW)
            kept[i].parent = moved_to[kept[i].parent];
    }
    free(moved_to);
    free(table->rows);
    table->rows = kept;
    table->count = count;
}

void table_arrange(struct table *table, const struct arrangement *arrangement)
{
    table->sort = arrangement->sort == SORT_NATURAL ? natural_sort(table) : arrangement->sort;
    uint32_t *rows = allocate(table->count, sizeof *rows);
    bool *shown = choose(table, arrangement, rows);
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        if (shown[i]) {
            rows[count++] = i;
        } else if (matches(arrangement, &table->rows[i])) {
            table->left_out++;
            table->left_out_self_ns += table->rows[i].self_ns;
        }
    }
    sort_rows(table, arrangement, table->sort, rows, count);
    uint32_t *order = table_depth_first(table, rows, count);
    keep_in_order(table, order, count);
    free(order);
    free(shown);
    free(rows);
}
