/* The comparison for programs: one table, with a row for each figure of each function and path. */
#include "report/diff.h"

#include "base/memory.h"
#include "report/writer.h"

#include <stdlib.h>
#include <sys/param.h>

struct record {
    struct change change;
    const char *view, *measure, *name, *path, *status;
};

struct records {
    const struct diff *diff;
    struct sheet sheet;
    struct record *items;
    uint32_t count;
    char **paths; /* by row, once needed */
};

static const char *measure_of(const struct diff *diff, const struct change *change)
{
    static const char *const keys[] = {"self_ns", "total_ns", "calls", "bytes"};
    if (change->figure >= FIGURE_FIRST_COUNTER)
        return keys_get(&diff->counters, change->figure - FIGURE_FIRST_COUNTER);
    return change->view == DIFF_RUN && change->figure == FIGURE_TOTAL ? "wall_ns"
                                                                      : keys[change->figure];
}

static void add_records(struct records *records, enum diff_view view, uint32_t figure)
{
    static const char *const views[] = {"run", "function", "path"};
    static const char *const statuses[] = {"same", "noise", "changed", "new", "vanished"};
    const struct diff *diff = records->diff;
    struct changes changes = diff_changes(diff, view, figure);
    uint32_t count = diff->options.top ? MIN(diff->options.top, changes.count) : changes.count;
    for (const struct change *change = changes.items; change < changes.items + count; change++) {
        char **path = view == DIFF_PATHS ? &records->paths[change->row] : NULL;
        if (path && !*path)
            *path = sheet_keep(&records->sheet, diff_path(diff, change->row, ";"));
        *APPEND(records->items, records->count) =
            (struct record){*change,
                            views[view],
                            measure_of(diff, change),
                            diff_name(diff, view, change->row),
                            path ? *path : NULL,
                            statuses[change->status]};
    }
    free(changes.items);
}

static void add_columns(struct sheet *sheet, const struct record *rows)
{
    sheet_add(sheet, "view", NULL, CELL_TEXT, VALUES(rows, view));
    sheet_add(sheet, "measure", NULL, CELL_TEXT, VALUES(rows, measure));
    sheet_add(sheet, "name", NULL, CELL_TEXT, VALUES(rows, name));
    sheet_add(sheet, "path", NULL, CELL_TEXT, VALUES(rows, path));
    sheet_add(sheet, "before", NULL, CELL_REAL, VALUES(rows, change.before));
    sheet_add(sheet, "after", NULL, CELL_REAL, VALUES(rows, change.after));
    sheet_add(sheet, "change", NULL, CELL_REAL, VALUES(rows, change.change));
    sheet_add(sheet, "percent", NULL, CELL_REAL, VALUES(rows, change.percent));
    sheet_add(sheet, "margin", NULL, CELL_REAL, VALUES(rows, change.margin));
    sheet_add(sheet, "status", NULL, CELL_TEXT, VALUES(rows, status));
    sheet_add(sheet, "regression", NULL, CELL_FLAG, VALUES(rows, change.is_regression));
}

static void write_head(FILE *out, const struct diff *diff)
{
    struct changes regressions = diff_regressions(diff);
    free(regressions.items);
    fprintf(out,
            "{\"format\": \"furrow-diff\", \"version\": 1, \"ranks\": \"%s\", \"regressions\": %u,"
            "\n \"runs\": [",
            diff->options.sums ? "sum" : "mean", regressions.count);
    for (uint32_t i = 0; i < diff->run_count; i++) {
        const struct diff_run *run = &diff->runs[i];
        write_json_text(out, i ? ",\n  {\"run\": " : "\n  {\"run\": ", run->name);
        fprintf(out, ", \"side\": \"%s\", \"ranks\": %u}", run->side == BEFORE ? "before" : "after",
                diff_run_ranks(run));
    }
    fputs("],\n \"notes\": [", out);
    for (uint32_t i = 0; i < diff->note_count; i++)
        write_json_text(out, i ? ", " : "", diff->notes[i]);
    fputs("],\n \"muted\": [", out);
    for (uint32_t i = 0, listed = 0; i < diff->names.count; i++)
        if (diff->is_muted[i])
            write_json_text(out, listed++ ? ", " : "", keys_get(&diff->names, i));
    fputc(']', out);
}

void diff_write_data(FILE *out, const struct diff *diff)
{
    struct records records = {
        diff, .sheet.key = "changes",
        .paths = allocate(diff->tables[DIFF_PATHS].rows.count, sizeof *records.paths)};
    for (enum diff_view view = 0; view < DIFF_VIEW_COUNT; view++)
        for (uint32_t figure = 0; figure < diff_figure_count(diff); figure++)
            add_records(&records, view, figure);
    add_columns(&records.sheet, records.items ? records.items : &(struct record){});
    sheet_order(&records.sheet, records.count, NULL);
    const struct writer *writer = diff->options.format == DIFF_JSON ? &json_writer : &csv_writer;
    if (diff->options.format == DIFF_JSON)
        write_head(out, diff);
    writer->sheet(&(struct report){.out = out}, &records.sheet);
    fputs(writer->end, out);
    sheet_free(&records.sheet);
    free(records.items);
    free(records.paths);
}
