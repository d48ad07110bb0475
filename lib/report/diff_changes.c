/* What changed, whether that is more than noise, and whether it is a regression. */
#include "report/diff.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

/* Deep recursion would make the paths' text quadratic. */
#define MOST_CALLS_IN_PATH 64

/* The 97.5% quantile of Student's t. The series is within 0.4% from 6 degrees on. */
static double critical_t(double degrees)
{
    static const double few[] = {12.706, 12.706, 4.303, 3.182, 2.776, 2.571};
    double whole = floor(degrees + 1e-6);
    return whole < 6 ? few[(int)whole] : 1.96 + 2.4 / whole + 3 / (whole * whole);
}

static double variance_of(struct moments moments, double runs)
{
    return fmax(moments.squares - moments.sum * moments.sum / runs, 0) / (runs - 1);
}

/* By Welch's t-test. A side with one run is taken to vary as the other does. */
static double margin_of(const struct moments *cell, const uint32_t *runs)
{
    double n = runs[BEFORE], m = runs[AFTER];
    if (n == 1 && m == 1)
        return NAN;
    if (n == 1 || m == 1) {
        double variance = variance_of(cell[n == 1 ? AFTER : BEFORE], n * m);
        return critical_t(n * m - 1) * sqrt(variance / n + variance / m);
    }
    double a = variance_of(cell[BEFORE], n) / n, b = variance_of(cell[AFTER], m) / m;
    if (!(a + b > 0))
        return 0;
    return critical_t((a + b) * (a + b) / (a * a / (n - 1) + b * b / (m - 1))) * sqrt(a + b);
}

static enum change_status status_of(const struct diff *diff, const struct change *change)
{
    uint8_t sides = diff->tables[change->view].sides[change->row];
    if (sides == 1U << AFTER)
        return STATUS_NEW;
    if (sides == 1U << BEFORE)
        return STATUS_VANISHED;
    /* Means of equal figures over different numbers of runs differ by their rounding. */
    if (fabs(change->change) <= 1e-14 * change->before)
        return STATUS_SAME;
    return fabs(change->change) <= change->margin ? STATUS_NOISE : STATUS_CHANGED;
}

/* By total time, so that work which merely moved into or out of a callee is none. */
static bool is_regression(const struct diff *diff, const struct change *change)
{
    const struct diff_options *options = &diff->options;
    double all_ns = diff_cell(diff, DIFF_RUN, 0, FIGURE_SELF)[AFTER].sum / diff->side_runs[AFTER];
    bool matters = change->view == DIFF_RUN
                       ? !options->selection.pattern
                       : change->view == DIFF_FUNCTIONS &&
                             100 * change->after >= options->min_percent * all_ns;
    return matters && options->fail_above >= 0 && change->figure == FIGURE_TOTAL &&
           change->status == STATUS_CHANGED && change->percent > options->fail_above;
}

static struct change change_of(const struct diff *diff, enum diff_view view, uint32_t row,
                               uint32_t figure)
{
    const struct moments *cell = diff_cell(diff, view, row, figure);
    struct change change = {view, row, figure, .before = cell[BEFORE].sum / diff->side_runs[BEFORE],
                            .after = cell[AFTER].sum / diff->side_runs[AFTER]};
    change.change = change.after - change.before;
    change.percent = change.before > 0 ? 100 * change.change / change.before : INFINITY;
    change.margin = margin_of(cell, diff->side_runs);
    change.status = status_of(diff, &change);
    change.is_regression = is_regression(diff, &change);
    return change;
}

static int compare_changes(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    double x = fabs(a->change), y = fabs(b->change);
    return x != y ? (x < y) - (x > y) : (a->row > b->row) - (a->row < b->row);
}

struct changes diff_changes(const struct diff *diff, enum diff_view view, uint32_t figure)
{
    uint32_t rows = diff->tables[view].rows.count;
    struct changes changes = {allocate(rows, sizeof *changes.items), 0};
    for (uint32_t row = 0; row < rows; row++) {
        struct change change = change_of(diff, view, row, figure);
        if (change.before + change.after > 0 &&
            (view == DIFF_RUN ||
             selection_has_name(&diff->options.selection, diff_name(diff, view, row))))
            changes.items[changes.count++] = change;
    }
    qsort(changes.items, changes.count, sizeof *changes.items, compare_changes);
    return changes;
}

struct changes diff_regressions(const struct diff *diff)
{
    struct changes found = {};
    for (enum diff_view view = DIFF_RUN; view <= DIFF_FUNCTIONS; view++) {
        struct changes changes = diff_changes(diff, view, FIGURE_TOTAL);
        for (uint32_t i = 0; i < changes.count; i++)
            if (changes.items[i].is_regression)
                *APPEND(found.items, found.count) = changes.items[i];
        free(changes.items);
    }
    return found;
}

const char *diff_name(const struct diff *diff, enum diff_view view, uint32_t row)
{
    return view == DIFF_RUN ? NULL
                            : keys_get(&diff->names, diff->tables[view].rows.nodes[row].region);
}

char *diff_path(const struct diff *diff, uint32_t row, const char *separator)
{
    uint32_t calls[MOST_CALLS_IN_PATH], count = 0;
    for (; row != PROFILE_NO_NODE && count < MOST_CALLS_IN_PATH;
         row = diff->tables[DIFF_PATHS].rows.nodes[row].parent)
        calls[count++] = row;
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    if (row != PROFILE_NO_NODE)
        fprintf(out, "...%s", separator);
    while (count--)
        fprintf(out, "%s%s", diff_name(diff, DIFF_PATHS, calls[count]), count ? separator : "");
    fclose(out);
    return must(text);
}
