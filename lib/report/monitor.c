/* What the monitor has sampled, in short. The trace has it over time. */
#include "report/job.h"

#include "base/memory.h"
#include "report/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_SERIES 24

struct series_row {
    const char *name, *scope;
    const char *unit, *total_unit; /* the first is that of min, mean and max */
    const char *min_text, *mean_text, *max_text, *total_text, *sources_text;
    enum series_mode mode;
    bool is_of_node, has_whole_interval;
    uint64_t sources, samples;
    double min, mean, max, total, seconds;
};

struct series_table {
    struct keys names, sources;
    struct series_row *rows;
    uint32_t count;
};

bool has_monitor(const struct report *report)
{
    for (uint32_t i = 0; i < report->process_count; i++)
        if (report->processes[i]->facts.series_count)
            return true;
    return false;
}

static bool is_new_host(struct series_table *table, uint32_t row, const char *host)
{
    char *key = format_text("%u %s", row, host);
    uint32_t known = table->sources.count, index = keys_add(&table->sources, key, strlen(key));
    free(key);
    return index == known;
}

/* As a job ends, a process may sample its node for a moment, over which a rate is mostly noise. */
static void widen_range(struct series_row *row, const struct monitor_series *series)
{
    bool is_whole = !series->is_of_node || series->mode == SERIES_LEVEL || series->samples > 2;
    if (!is_whole && row->has_whole_interval)
        return;
    bool replaces = is_whole && !row->has_whole_interval;
    row->min = MIN(replaces ? INFINITY : row->min, (double)series->min / SERIES_SCALE);
    row->max = MAX(replaces ? 0 : row->max, (double)series->max / SERIES_SCALE);
    row->has_whole_interval = is_whole;
}

/* No two processes sample a node at the same time, so their totals add up. */
static void add_series(struct series_table *table, const struct profile_process *process,
                       const struct monitor_series *series)
{
    const char *name = process->facts.names[series->name];
    uint32_t index = keys_add(&table->names, name, strlen(name));
    if (index == table->count)
        *APPEND(table->rows, table->count) = (struct series_row){
            name, .unit = process->facts.names[series->unit], .mode = series->mode,
            .is_of_node = series->is_of_node, .min = INFINITY};
    struct series_row *row = &table->rows[index];
    double seconds = (double)MAX(series->span_ns, 1) / 1e9;
    row->sources += !row->is_of_node || is_new_host(table, index, process->host);
    row->samples += series->samples;
    widen_range(row, series);
    row->total += (double)series->total / SERIES_SCALE;
    row->seconds += seconds;
    row->mean += ((double)series->mean / SERIES_SCALE - row->mean) * seconds / row->seconds;
}

static char *format_amount(double value, const char *unit)
{
    uint64_t whole = (uint64_t)(value < 1e19 ? value + 0.5 : 1e19);
    if (*unit == 'B')
        return format_text("%s%s", format_bytes(NUMBER_TEXT, whole), unit + 1);
    if (!strcmp(unit, "s"))
        return copy_text(format_duration(NUMBER_TEXT, (uint64_t)MIN(value * 1e9, 1e19)));
    return value < 1000 ? format_text("%.1f %s", value, unit)
                        : format_text("%s %s", format_count(NUMBER_TEXT, whole), unit);
}

static void finish_row(struct sheet *sheet, struct series_row *row)
{
    if (row->mode == SERIES_TOTAL) {
        row->total_unit = row->unit;
        row->unit =
            strcmp(row->unit, "J") ? sheet_keep(sheet, format_text("%s/s", row->unit)) : "W";
    } else if (row->mode == SERIES_SHARE && !row->is_of_node) {
        row->total_unit = "s";
    }
    row->total = row->total_unit ? row->total : NAN;
    row->scope = row->is_of_node ? "node" : "process";
    row->min_text = sheet_keep(sheet, format_amount(row->min, row->unit));
    row->mean_text = sheet_keep(sheet, format_amount(row->mean, row->unit));
    row->max_text = sheet_keep(sheet, format_amount(row->max, row->unit));
    if (row->total_unit)
        row->total_text = sheet_keep(sheet, format_amount(row->total, row->total_unit));
    row->sources_text =
        sheet_keep(sheet, copy_text(format_counted(PHRASE, row->sources, row->scope,
                                                   row->is_of_node ? "nodes" : "processes")));
}

static char *label_series(const void *view, uint32_t row, size_t room)
{
    return fit_label(((const struct series_row *)view)[row].name, room);
}

static void add_columns(struct sheet *sheet, const struct series_row *rows)
{
    sheet_add(sheet, "series", NULL, CELL_TEXT, VALUES(rows, name));
    sheet_add(sheet, "scope", NULL, CELL_TEXT, VALUES(rows, scope));
    sheet_add(sheet, "sources", NULL, CELL_COUNT, VALUES(rows, sources));
    sheet_add(sheet, "samples", NULL, CELL_COUNT, VALUES(rows, samples));
    sheet_add(sheet, "unit", NULL, CELL_TEXT, VALUES(rows, unit));
    sheet_add(sheet, "min", NULL, CELL_REAL, VALUES(rows, min));
    sheet_add(sheet, "mean", NULL, CELL_REAL, VALUES(rows, mean));
    sheet_add(sheet, "max", NULL, CELL_REAL, VALUES(rows, max));
    sheet_add(sheet, "total", NULL, CELL_REAL, VALUES(rows, total));
    sheet_add(sheet, "total_unit", NULL, CELL_TEXT, VALUES(rows, total_unit));
    sheet_add(sheet, NULL, "Min", CELL_TEXT, VALUES(rows, min_text))->is_number = true;
    sheet_add(sheet, NULL, "Mean", CELL_TEXT, VALUES(rows, mean_text))->is_number = true;
    sheet_add(sheet, NULL, "Max", CELL_TEXT, VALUES(rows, max_text))->is_number = true;
    sheet_add(sheet, NULL, "Total", CELL_TEXT, VALUES(rows, total_text))->is_number = true;
    sheet_add(sheet, NULL, "Over", CELL_TEXT, VALUES(rows, sources_text));
}

void write_monitor(struct report *report)
{
    struct series_table table = {};
    for (uint32_t p = 0; p < report->process_count; p++)
        for (uint32_t i = 0; i < report->processes[p]->facts.series_count; i++)
            add_series(&table, report->processes[p], &report->processes[p]->facts.series[i]);
    keys_free(&table.names);
    keys_free(&table.sources);
    struct series_row *rows = table.rows ? table.rows : allocate(1, sizeof *rows);
    struct sheet sheet = {
        "monitor",
        "Monitor: min, mean and max are of one process or node, and the total is of all",
        .if_empty = "Nothing was sampled; furrow run --monitor does that.",
        .label_heading = "Series",
        .label = label_series,
        .view = rows};
    sheet_keep(&sheet, rows);
    for (uint32_t i = 0; i < table.count; i++)
        finish_row(&sheet, &rows[i]);
    add_columns(&sheet, rows);
    sheet_order(&sheet, table.count, NULL);
    if (report->overview && table.count > OVERVIEW_SERIES) {
        sheet.row_count = OVERVIEW_SERIES;
        sheet.footer = sheet_keep(
            &sheet, format_text("%u more; --monitor shows all", table.count - OVERVIEW_SERIES));
    }
    write_sheet(report, &sheet);
}
