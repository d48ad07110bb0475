/* The flat profile, the call tree and the callers, as sheets. */
#include "base/memory.h"
#include "metrics/formula.h"
#include "report/fit.h"
#include "report/labels.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_FUNCTIONS 15
#define OVERVIEW_PATHS 25
#define OVERVIEW_MIN_PERCENT 1.0
#define PER_CALL_FROM_WIDTH 90
#define MOST_LEVELS 32

/* What a row shows beyond its figures in the table. */
struct line {
    const char *name, *file, *module, *callee;
    uint64_t process, thread, id, parent, region, callee_region, source_line, per_call_ns;
    double percent;
};

struct calls {
    const struct report *report;
    struct table table;
    struct sheet sheet;
    struct measure sorted;   /* never MEASURE_NATURAL */
    struct measure compared; /* between ranks: the same, unless that is a metric */
    struct spread *spreads;  /* of that; NULL unless over ranks */
    double *derived;         /* by row, then metric, then self and total */
    struct line *lines;      /* by row; filled in for those that are shown */
};

static size_t derived_stride(const struct calls *calls)
{
    return 2 * (size_t)(calls->report->quantities.count - calls->report->quantities.measured);
}

static double *derived_at(const struct calls *calls, uint32_t row, struct measure measure)
{
    size_t metric = measure.quantity - calls->report->quantities.measured;
    return &calls->derived[row * derived_stride(calls) + 2 * metric + measure.kind];
}

static const uint64_t *measured_at(const struct calls *calls, uint32_t row, struct measure measure)
{
    const struct amount *amount = &amounts_of(&calls->table, row)[measure.quantity];
    if (measure.kind == MEASURE_CALLS)
        return &calls->table.rows[row].calls;
    return measure.kind == MEASURE_SELF ? &amount->self : &amount->total;
}

static void derive_row(struct calls *calls, uint32_t row, unsigned kind, double *values)
{
    const struct quantities *quantities = &calls->report->quantities;
    const struct row *figures = &calls->table.rows[row];
    for (uint32_t q = 0; q < quantities->measured; q++)
        values[q] = quotient(*measured_at(calls, row, (struct measure){kind, q}), 1);
    for (uint32_t q = quantities->measured; q < quantities->count; q++) {
        struct formula *formula = quantities->items[q].formula;
        *derived_at(calls, row, (struct measure){kind, q}) =
            formula && !figures->is_muted
                ? formula_evaluate(formula, values + QUANTITY_FIRST_COUNTER,
                                   values[QUANTITY_TIME] / 1e9, (double)figures->calls)
                : NAN;
    }
}

static void derive(struct calls *calls)
{
    size_t stride = derived_stride(calls);
    calls->derived =
        sheet_keep(&calls->sheet, allocate((calls->table.count + 1) * stride, sizeof(double)));
    double *values = allocate(calls->report->quantities.measured, sizeof *values);
    for (uint32_t row = 0; stride && row < calls->table.count; row++) {
        derive_row(calls, row, MEASURE_SELF, values);
        derive_row(calls, row, MEASURE_TOTAL, values);
    }
    free(values);
}

/* An imbalance weighs as much as the time that it costs, however large its ratio. */
static double weight_of(const struct calls *calls, uint32_t row)
{
    if (calls->spreads && calls->report->sort.by_imbalance)
        return (double)calls->spreads[row].max - calls->spreads[row].exact_mean;
    if (calls->sorted.quantity >= calls->report->quantities.measured)
        return *derived_at(calls, row, calls->sorted);
    return quotient(*measured_at(calls, row, calls->sorted), 1);
}

static double percent_of(const struct calls *calls, uint64_t ns)
{
    return 100 * quotient(ns, MAX(calls->table.paths->time_ns, 1));
}

static char *describe_left_out(const struct calls *calls, const struct arrangement *arrangement)
{
    static const char *const nouns[][3] = {
        [VIEW_FLAT] = {"more function", "more functions", "; --flat shows all"},
        [VIEW_TREE] = {"more call path", "more call paths", "; --tree shows all"},
        [VIEW_CALLERS] = {"more caller", "more callers", ""}};
    const char *const *noun = nouns[calls->table.view];
    return format_text("%s with %s of self time (%.1f%%)%s",
                       format_counted(PHRASE, arrangement->left_out, noun[0], noun[1]),
                       format_duration(NUMBER_TEXT, arrangement->left_out_self_ns),
                       percent_of(calls, arrangement->left_out_self_ns),
                       calls->report->overview ? noun[2] : "");
}

static void arrange(struct calls *calls)
{
    const struct report *report = calls->report;
    const struct table *table = &calls->table;
    bool is_tree = table->view == VIEW_TREE;
    uint32_t top = choose_top(report, is_tree ? OVERVIEW_PATHS : OVERVIEW_FUNCTIONS);
    double percent = report->options.min_percent;
    if (percent < 0)
        percent =
            report->overview && is_tree && !report->options.selection.pattern && table->count > top
                ? OVERVIEW_MIN_PERCENT
                : 0;
    double *weights = allocate(table->count, sizeof *weights);
    for (uint32_t row = 0; row < table->count; row++)
        weights[row] = weight_of(calls, row);
    struct arrangement arrangement = {
        weights, report->sort.by_name, top,
        .min_total_ns = (uint64_t)((long double)table->paths->time_ns * percent / 100)};
    table_arrange(table, &arrangement);
    free(weights);
    calls->sheet.order = arrangement.order;
    /* For programs, each caller's row names its callee, which then needs no row. */
    for (uint32_t i = 0; i < arrangement.count; i++)
        if (report->options.format == REPORT_TEXT ||
            !is_callee(table, &table->rows[arrangement.order[i]]))
            calls->sheet.order[calls->sheet.row_count++] = arrangement.order[i];
    if (arrangement.left_out)
        calls->sheet.footer = sheet_keep(&calls->sheet, describe_left_out(calls, &arrangement));
}

static void fill_line(struct calls *calls, uint32_t position)
{
    const struct profile_region *regions = calls->report->profile->regions;
    const struct table *table = &calls->table;
    uint32_t index = calls->sheet.order[position];
    const struct row *row = &table->rows[index];
    struct amount *amounts = amounts_of(table, index);
    for (uint32_t q = 0; row->is_folded && q < calls->report->quantities.measured; q++)
        amounts[q] = (struct amount){BLANK, BLANK};
    struct line *line = &calls->lines[index];
    *line = (struct line){
        .process = table->paths->members->process->number,
        .thread = table->paths->members->thread->number,
        .id = position,
        .parent = BLANK,
        .region = BLANK,
        .source_line = BLANK,
        .per_call_ns = row->calls && !row->is_muted ? amounts->self / row->calls : BLANK,
        .percent = percent_of(calls, table->view == VIEW_FLAT ? amounts->self : amounts->total)};
    if (row->region != NO_CALLER) {
        line->region = row->region;
        line->name = regions[row->region].name;
        line->file = regions[row->region].file;
        line->module = regions[row->region].module;
        line->source_line = regions[row->region].line ? regions[row->region].line : BLANK;
    }
    if (row->parent != NO_ROW) {
        line->parent = calls->lines[row->parent].id;
        line->callee_region = table->rows[row->parent].region;
        line->callee = regions[line->callee_region].name;
    }
}

static void add_identity_columns(struct calls *calls)
{
    const struct report_options *options = &calls->report->options;
    const struct line *lines = calls->lines;
    struct sheet *sheet = &calls->sheet;
    if (options->format == REPORT_CSV && options->per_thread) {
        sheet_add(sheet, "process", NULL, CELL_ID, VALUES(lines, process));
        sheet_add(sheet, "thread", NULL, CELL_ID, VALUES(lines, thread));
    }
    if (calls->table.view == VIEW_TREE) {
        sheet_add(sheet, "id", NULL, CELL_ID, VALUES(lines, id));
        sheet_add(sheet, "parent", NULL, CELL_ID, VALUES(lines, parent));
        sheet_add(sheet, "depth", NULL, CELL_ID, VALUES(calls->table.rows, depth));
    } else if (calls->table.view == VIEW_CALLERS) {
        sheet_add(sheet, "callee", NULL, CELL_TEXT, VALUES(lines, callee));
        sheet_add(sheet, "callee_region", NULL, CELL_ID, VALUES(lines, callee_region));
    }
    sheet_add(sheet, "name", NULL, CELL_TEXT, VALUES(lines, name));
    sheet_add(sheet, "file", NULL, CELL_TEXT, VALUES(lines, file));
    sheet_add(sheet, "line", NULL, CELL_ID, VALUES(lines, source_line));
    sheet_add(sheet, "module", NULL, CELL_TEXT, VALUES(lines, module));
    sheet_add(sheet, "region", NULL, CELL_ID, VALUES(lines, region));
}

/* "calls", "self_ns", "PAPI_TOT_CYC_total", "ipc_self_estimate" */
static const char *key_of(struct calls *calls, struct measure measure)
{
    const struct quantity *quantity = &calls->report->quantities.items[measure.quantity];
    if (measure.kind == MEASURE_CALLS)
        return "calls";
    if (measure.quantity == QUANTITY_TIME)
        return measure.kind == MEASURE_SELF ? "self_ns" : "total_ns";
    return sheet_keep(&calls->sheet, format_text("%s_%s%s", quantity->name,
                                                 measure.kind == MEASURE_SELF ? "self" : "total",
                                                 quantity->is_estimate ? "_estimate" : ""));
}

static enum cell_type type_of(const struct calls *calls, struct measure measure)
{
    if (measure.quantity >= calls->report->quantities.measured)
        return CELL_REAL;
    return measure.quantity == QUANTITY_TIME && measure.kind != MEASURE_CALLS ? CELL_NS
                                                                              : CELL_COUNT;
}

static struct column *add_measure(struct calls *calls, struct measure measure, const char *heading)
{
    const struct quantities *quantities = &calls->report->quantities;
    enum cell_type type = type_of(calls, measure);
    struct values values;
    if (measure.kind == MEASURE_CALLS)
        values = VALUES(calls->table.rows, calls);
    else if (type == CELL_REAL)
        values =
            (struct values){derived_at(calls, 0, measure), derived_stride(calls) * sizeof(double)};
    else
        values = (struct values){measured_at(calls, 0, measure),
                                 quantities->measured * sizeof(struct amount)};
    struct column *column = sheet_add(&calls->sheet, key_of(calls, measure), heading, type, values);
    column->is_estimate = quantities->items[measure.quantity].is_estimate;
    if (measure.kind == MEASURE_CALLS)
        column->at_least = VALUES(calls->table.rows, is_muted);
    return column;
}

/* The text has room for one comparison; programs get those of both times too. */
static void add_rank_columns(struct calls *calls)
{
    struct sheet *sheet = &calls->sheet;
    uint32_t first = sheet->column_count;
    add_spread_columns(sheet, calls->spreads, key_of(calls, calls->compared),
                       type_of(calls, calls->compared), true);
    for (struct column *column = &sheet->columns[first]; first < sheet->column_count;
         first++, column++)
        column->is_estimate = column->type != CELL_ID &&
                              calls->report->quantities.items[calls->compared.quantity].is_estimate;
    for (struct measure time = {MEASURE_SELF, QUANTITY_TIME}; time.kind <= MEASURE_TOTAL;
         time.kind++)
        if (calls->report->options.format != REPORT_TEXT &&
            (time.kind != calls->compared.kind || calls->compared.quantity != QUANTITY_TIME))
            add_spread_columns(sheet, sheet_keep(sheet, table_spread(&calls->table, time)),
                               key_of(calls, time), CELL_NS, false);
}

static void add_time_columns(struct calls *calls)
{
    static const char *const headings[] = {[MEASURE_SELF] = "Self", [MEASURE_TOTAL] = "Total"};
    struct sheet *sheet = &calls->sheet;
    uint32_t width = calls->report->options.width;
    bool is_flat = calls->table.view == VIEW_FLAT, is_summed = !calls->spreads;
    bool is_wide = width >= PER_CALL_FROM_WIDTH;
    unsigned first = is_flat ? MEASURE_SELF : MEASURE_TOTAL;
    unsigned second = is_flat ? MEASURE_TOTAL : MEASURE_SELF;
    add_measure(calls, (struct measure){first, QUANTITY_TIME}, is_summed ? headings[first] : NULL);
    if (is_summed || is_wide)
        sheet_add(sheet, NULL, "%", CELL_PERCENT, VALUES(calls->lines, percent));
    add_measure(calls, (struct measure){second, QUANTITY_TIME},
                is_summed ? headings[second] : NULL);
    if (!is_summed)
        add_rank_columns(calls);
    add_measure(calls, (struct measure){MEASURE_CALLS, QUANTITY_TIME},
                is_summed || is_wide ? "Calls" : NULL);
    if (is_flat && is_summed && is_wide)
        sheet_add(sheet, NULL, "Self/call", CELL_NS, VALUES(calls->lines, per_call_ns));
    if (calls->report->muted_count) {
        const struct row *rows = calls->table.rows;
        sheet_add(sheet, "calls_is_lower_bound", NULL, CELL_FLAG, VALUES(rows, is_muted));
        sheet_add(sheet, "holds_muted", NULL, CELL_FLAG, VALUES(rows, holds_muted));
    }
}

static void add_quantity_columns(struct calls *calls, uint32_t first, uint32_t end)
{
    for (uint32_t q = first; q < end; q++) {
        const struct quantity *quantity = &calls->report->quantities.items[q];
        const char *group = quantity->name;
        if (*quantity->unit)
            group = sheet_keep(&calls->sheet, format_text("%s [%s]", group, quantity->unit));
        add_measure(calls, (struct measure){MEASURE_SELF, q}, "self")->group = group;
        add_measure(calls, (struct measure){MEASURE_TOTAL, q}, "total")->group = group;
    }
}

/* Indentation takes at most a third of the room: deeper rows start again, behind their depth. */
static void put_indent(char *end, uint32_t depth, size_t room)
{
    uint32_t levels = (uint32_t)MIN(room / 6, MOST_LEVELS);
    if (depth > levels) {
        end += sprintf(end, "[%u] ", depth);
        depth = (depth - 1) % levels;
    }
    for (uint32_t i = 0; i < depth; i++)
        end = stpcpy(end, i % 2 ? "| " : "  ");
}

static char *label_row(const void *view, uint32_t index, size_t room)
{
    const struct calls *calls = view;
    const struct row *row = &calls->table.rows[index];
    char indent[2 * MOST_LEVELS + NUMBER_TEXT_SIZE] = "";
    const char *mark = row->is_muted ? " [muted]" : row->holds_muted ? " [+muted]" : "";
    if (calls->table.view == VIEW_CALLERS && row->depth) {
        stpcpy(indent, "  from ");
        mark = row->is_muted ? " [+muted]" : ""; /* the row's figures are the callee's */
    } else {
        put_indent(indent, (uint32_t)row->depth, room);
    }
    room =
        MAX(room - MIN(room, strlen(indent) + strlen(mark)), LEAST_NAME_WIDTH - strlen("  from "));
    char *name = row->region == NO_CALLER
                     ? fit_start(copy_text("(no recorded caller)"), room)
                     : region_label(&calls->report->profile->regions[row->region],
                                    calls->report->places[row->region], room);
    char *label = format_text("%s%s%s", indent, name, mark);
    free(name);
    return label;
}

static const char *name_measure(struct calls *calls, struct measure measure)
{
    if (measure.kind == MEASURE_CALLS)
        return "calls";
    return sheet_keep(&calls->sheet,
                      format_text("%s %s", measure.kind == MEASURE_SELF ? "self" : "total",
                                  calls->report->quantities.items[measure.quantity].name));
}

static char *make_title(struct calls *calls)
{
    static const char *const titles[] = {
        [VIEW_FLAT] = "Flat profile", [VIEW_TREE] = "Call tree", [VIEW_CALLERS] = "Callers"};
    const struct report *report = calls->report;
    const struct table *table = &calls->table;
    bool folded = table->view == VIEW_TREE && table->count < table->paths->tree.count;
    const char *order = report->sort.by_name        ? "name"
                        : report->sort.by_imbalance ? "max less mean"
                                                    : name_measure(calls, calls->sorted);
    const char *ranks = "";
    if (calls->spreads) {
        const char *compared = name_measure(calls, calls->compared);
        bool is_named = !strcmp(compared, order);
        ranks = sheet_keep(
            &calls->sheet,
            format_text("%s%s over %s", is_named ? "" : ", with ", is_named ? "" : compared,
                        format_counted(PHRASE, report->rank_count, "rank", "ranks")));
    }
    char threads[PHRASE_SIZE] = "";
    if (table->paths->member_count > 1)
        snprintf(threads, sizeof threads, ", summed over %s threads",
                 format_count(NUMBER_TEXT, table->paths->member_count));
    return format_text("%s by %s%s%s (100%% is %s%s)", titles[table->view], order, ranks,
                       folded ? ", direct recursion folded" : "",
                       format_duration(NUMBER_TEXT, table->paths->time_ns), threads);
}

/* The flat profile and the tree are empty together, which is said once. */
static const char *say_empty(const struct report *report, enum report_view view)
{
    if (view == VIEW_TREE && report->options.views[VIEW_FLAT])
        return NULL;
    return report->options.selection.pattern || view == VIEW_CALLERS ? "No call matches."
                                                                     : "No calls were recorded.";
}

static void choose_measures(struct calls *calls)
{
    const struct report *report = calls->report;
    calls->sorted = report->sort.measure;
    if (calls->sorted.kind == MEASURE_NATURAL)
        calls->sorted.kind = calls->table.view == VIEW_FLAT ? MEASURE_SELF : MEASURE_TOTAL;
    calls->compared = calls->sorted;
    if (calls->compared.quantity >= report->quantities.measured)
        calls->compared.quantity = QUANTITY_TIME;
    if (report->options.over_ranks)
        calls->spreads = sheet_keep(&calls->sheet, table_spread(&calls->table, calls->compared));
}

void write_calls(struct report *report, const struct paths *paths, enum report_view view)
{
    static const char *const keys[] = {
        [VIEW_FLAT] = "flat", [VIEW_TREE] = "tree", [VIEW_CALLERS] = "callers"};
    struct calls calls = {report, table_make(paths, view),
                          .sheet = {keys[view], .if_empty = say_empty(report, view),
                                    .label_heading = "Function", .label = label_row,
                                    .view = &calls}};
    choose_measures(&calls);
    derive(&calls);
    arrange(&calls);
    calls.lines = sheet_keep(&calls.sheet, allocate(calls.table.count, sizeof *calls.lines));
    for (uint32_t i = 0; i < calls.sheet.row_count; i++)
        fill_line(&calls, i);
    add_identity_columns(&calls);
    add_time_columns(&calls);
    add_quantity_columns(&calls, report->quantities.measured, report->quantities.count);
    add_quantity_columns(&calls, QUANTITY_FIRST_COUNTER, report->quantities.measured);
    calls.sheet.title = sheet_keep(&calls.sheet, make_title(&calls));
    write_sheet(report, &calls.sheet);
    table_free(&calls.table);
}
