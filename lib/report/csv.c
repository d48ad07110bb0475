/* One view of the report as one table. What is unknown or does not apply is an empty cell. */
#include "base/memory.h"
#include "profile/format.h"
#include "report/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void write_value(FILE *out, const struct column *column, uint32_t row, enum text_style style)
{
    const void *value = value_at(column->values, row);
    if (column->type < CELL_PERCENT)
        fprintf(out, "%" PRIu64, *(const uint64_t *)value);
    else if (column->type < CELL_TEXT)
        fprintf(out, "%.15g", *(const double *)value);
    else if (column->type == CELL_TEXT)
        text_write(out, *(const char *const *)value, style);
    else
        fputs(*(const bool *)value ? "true" : "false", out);
}

/* A counter's name is the user's text. */
static void write_key(FILE *out, const char *key)
{
    if (key[strspn(key, "abcdefghijklmnopqrstuvwxyz_")])
        text_write(out, key, TEXT_CSV);
    else
        fputs(key, out);
}

/* `row` is NULL for the header. */
static void write_line(FILE *out, const struct sheet *sheet, const uint32_t *row)
{
    const char *separator = "";
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        const struct column *column = &sheet->columns[i];
        if (!column->key)
            continue;
        fputs(separator, out);
        separator = ",";
        if (!row)
            write_key(out, column->key);
        else if (cell_is_known(column, *row))
            write_value(out, column, *row, TEXT_CSV);
    }
    fputc('\n', out);
}

/* The sheets of several threads make one table. */
static void write_rows(struct report *report, const struct sheet *sheet)
{
    if (!report->has_text)
        write_line(report->out, sheet, NULL);
    report->has_text = true;
    for (uint32_t i = 0; i < sheet->row_count; i++)
        write_line(report->out, sheet, &sheet->order[i]);
}

struct process_row {
    uint64_t number, threads, calls, wall_ns, paused_ns, cost_ns, notes, clock_error_ns, muted;
    double ending_code; /* may be negative */
    const char *host, *command, *ending, *last_stack;
};

/* Of the thread that took the signal, or else of the first; innermost call first. */
static char *last_stack(const struct profile *profile, const struct profile_process *process)
{
    const struct profile_thread *thread = process->thread_count ? process->threads : NULL;
    for (uint32_t i = 0; i < process->thread_count; i++)
        thread = process->threads[i].took_signal ? &process->threads[i] : thread;
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    for (uint32_t i = thread ? thread->last_node : PROFILE_NO_NODE; i != PROFILE_NO_NODE;
         i = thread->nodes[i].parent)
        fprintf(out, "%s%s", i == thread->last_node ? "" : ";",
                profile->regions[thread->nodes[i].region].name);
    fclose(out);
    return must(text);
}

static struct process_row *process_rows(const struct report *report, struct sheet *sheet)
{
    struct process_row *rows = sheet_keep(sheet, allocate(report->process_count, sizeof *rows));
    bool measured = !report->profile->from_trace;
    for (uint32_t i = 0; i < report->process_count; i++) {
        const struct profile_process *process = report->processes[i];
        rows[i] = (struct process_row){
            .number = process->number,
            .threads = process->thread_count,
            .calls = process_totals(report, process).calls,
            .wall_ns = process->wall_ns,
            .paused_ns = process->paused_ns,
            .cost_ns = measured ? process->cost_ns : BLANK,
            .notes = process->note_count,
            .clock_error_ns = measured ? process->clock_error_ns : BLANK,
            .muted = measured ? process->muted_count : BLANK,
            .ending_code = has_ending_code(process) ? (double)process->ending_code : NAN,
            .host = process->host,
            .command = process->command,
            .ending = ending_names[process->ending],
            .last_stack = sheet_keep(sheet, last_stack(report->profile, process))};
    }
    return rows;
}

static void begin(struct report *report)
{
    if (!report->options.views[VIEW_SUMMARY])
        return;
    struct sheet sheet = {.key = "processes"};
    const struct process_row *rows = process_rows(report, &sheet);
    sheet_add(&sheet, "process", NULL, CELL_ID, VALUES(rows, number));
    sheet_add(&sheet, "host", NULL, CELL_TEXT, VALUES(rows, host));
    sheet_add(&sheet, "command", NULL, CELL_TEXT, VALUES(rows, command));
    sheet_add(&sheet, "threads", NULL, CELL_COUNT, VALUES(rows, threads));
    sheet_add(&sheet, "calls", NULL, CELL_COUNT, VALUES(rows, calls));
    sheet_add(&sheet, "wall_ns", NULL, CELL_NS, VALUES(rows, wall_ns));
    sheet_add(&sheet, "paused_ns", NULL, CELL_NS, VALUES(rows, paused_ns));
    sheet_add(&sheet, "cost_ns", NULL, CELL_NS, VALUES(rows, cost_ns));
    sheet_add(&sheet, "ending", NULL, CELL_TEXT, VALUES(rows, ending));
    sheet_add(&sheet, "ending_code", NULL, CELL_REAL, VALUES(rows, ending_code));
    sheet_add(&sheet, "notes", NULL, CELL_COUNT, VALUES(rows, notes));
    sheet_add(&sheet, "clock_error_ns", NULL, CELL_NS, VALUES(rows, clock_error_ns));
    sheet_add(&sheet, "muted_functions", NULL, CELL_COUNT, VALUES(rows, muted));
    sheet_add(&sheet, "last_stack", NULL, CELL_TEXT, VALUES(rows, last_stack));
    sheet_order(&sheet, report->process_count, NULL);
    write_sheet(report, &sheet);
}

const struct writer csv_writer = {begin, NULL, write_rows, "", "", "", ""};
