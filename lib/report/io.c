/* POSIX and stdio calls, by file and by call path. */
#include "report/io.h"

#include "base/memory.h"
#include "profile/gpu_paths.h"
#include "report/fit.h"
#include "report/gpu.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

struct io_row {
    const char *name; /* of the file, or the call path */
    const char *caller, *source;
    uint64_t line;
    uint64_t processes, calls, total_ns, metadata_ns, weight;
    struct {
        uint64_t calls, bytes, ns;
    } by[IO_OPERATION_COUNT];
    double bandwidth;
    const struct profile_process *latest;
};

struct io_table {
    struct io_row *rows;
    uint32_t count;
    struct keys keys;
    struct sheet sheet;
};

bool has_io(const struct report *report)
{
    for (uint32_t i = 0; i < report->process_count; i++)
        if (report->processes[i]->io.use_count)
            return true;
    return false;
}

static bool is_selected(const struct report *report, const struct profile_process *process,
                        const struct io_use *use)
{
    return use->thread == PROFILE_NO_NODE ||
           number_set_has(&report->options.selection.threads, process->threads[use->thread].number);
}

/* A new row has no name. */
static struct io_row *add_use(struct io_table *table, const char *key,
                              const struct profile_process *process, const struct io_use *use)
{
    uint32_t index = keys_add(&table->keys, key, strlen(key));
    struct io_row *row =
        index == table->count ? APPEND(table->rows, table->count) : &table->rows[index];
    row->processes += row->latest != process;
    row->latest = process;
    row->calls += use->calls;
    row->total_ns += use->total_ns;
    row->metadata_ns += use->operation >= IO_OPEN ? use->total_ns : 0;
    row->by[use->operation].calls += use->calls;
    row->by[use->operation].bytes += use->bytes;
    row->by[use->operation].ns += use->total_ns;
    return row;
}

static void add_columns(struct sheet *sheet, const struct io_row *rows, bool has_opens)
{
    sheet_add(sheet, "total_ns", "Time", CELL_NS, VALUES(rows, total_ns));
    sheet_add(sheet, "calls", "Calls", CELL_COUNT, VALUES(rows, calls));
    sheet_add(sheet, "opens", has_opens ? "Opens" : NULL, CELL_COUNT,
              VALUES(rows, by[IO_OPEN].calls));
    sheet_add(sheet, "bytes_read", "Read", CELL_BYTES, VALUES(rows, by[IO_READ].bytes));
    sheet_add(sheet, "bytes_written", "Written", CELL_BYTES, VALUES(rows, by[IO_WRITE].bytes));
    sheet_add(sheet, "bytes_per_second", "Bandwidth", CELL_BANDWIDTH, VALUES(rows, bandwidth));
    sheet_add(sheet, "reads", NULL, CELL_COUNT, VALUES(rows, by[IO_READ].calls));
    sheet_add(sheet, "writes", NULL, CELL_COUNT, VALUES(rows, by[IO_WRITE].calls));
    sheet_add(sheet, "flushes", NULL, CELL_COUNT, VALUES(rows, by[IO_FLUSH].calls));
    sheet_add(sheet, "seeks", NULL, CELL_COUNT, VALUES(rows, by[IO_SEEK].calls));
    sheet_add(sheet, "read_ns", NULL, CELL_NS, VALUES(rows, by[IO_READ].ns));
    sheet_add(sheet, "write_ns", NULL, CELL_NS, VALUES(rows, by[IO_WRITE].ns));
    sheet_add(sheet, "flush_ns", NULL, CELL_NS, VALUES(rows, by[IO_FLUSH].ns));
    sheet_add(sheet, "metadata_ns", NULL, CELL_NS, VALUES(rows, metadata_ns));
    sheet_add(sheet, "processes", NULL, CELL_COUNT, VALUES(rows, processes));
}

/* Returns the sheet's title. */
static char *finish_rows(const struct report *report, struct io_table *table, const char *subject)
{
    const struct selection *selection = &report->options.selection;
    uint64_t all_ns = 0, read = 0, written = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        all_ns += table->rows[i].total_ns;
        read += table->rows[i].by[IO_READ].bytes;
        written += table->rows[i].by[IO_WRITE].bytes;
    }
    for (struct io_row *row = table->rows; row < table->rows + table->count; row++) {
        uint64_t bytes = row->by[IO_READ].bytes + row->by[IO_WRITE].bytes;
        bool is_shown = (selection_has_name(selection, row->name) ||
                         (row->caller && selection_has_name(selection, row->caller))) &&
                        !(100 * quotient(row->total_ns, all_ns) < report->options.min_percent);
        row->bandwidth = bytes ? 1e9 * quotient(bytes, row->total_ns) : NAN;
        row->weight = is_shown ? row->total_ns + 1 : 0;
    }
    return format_text("I/O by %s (%s read and %s written in %s, summed over threads)", subject,
                       format_bytes(NUMBER_TEXT, read), format_bytes(NUMBER_TEXT, written),
                       format_duration(NUMBER_TEXT, all_ns));
}

/* Before any column is added, as they point into the rows. */
static void close_table(const struct report *report, struct io_table *table, const char *subject)
{
    table->rows = table->rows ? table->rows : allocate(1, sizeof *table->rows);
    table->sheet.view = sheet_keep(&table->sheet, table->rows);
    table->sheet.title = sheet_keep(&table->sheet, finish_rows(report, table, subject));
    table->sheet.if_empty = "No I/O is recorded or matches. `furrow run --io` records it.";
    keys_free(&table->keys);
}

static char *label_file(const void *view, uint32_t row, size_t room)
{
    return fit_end(text_escape(((const struct io_row *)view)[row].name, TEXT_TERMINAL), room);
}

void write_io_files(struct report *report)
{
    struct io_table table = {.sheet = {"io_files", .label_heading = "File", .label = label_file}};
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        for (uint32_t i = 0; i < process->io.use_count; i++) {
            const struct io_use *use = &process->io.uses[i];
            const char *name = process->io.names[use->file];
            if (is_selected(report, process, use))
                add_use(&table, name, process, use)->name = name;
        }
    }
    close_table(report, &table, "file");
    sheet_add(&table.sheet, "file", NULL, CELL_TEXT, VALUES(table.rows, name));
    add_columns(&table.sheet, table.rows, true);
    write_heaviest(report, &table.sheet, table.count, VALUES(table.rows, weight), "--io");
}

/* Copies of one call, from unrolling or inlining, share their row. */
static void add_path_use(const struct report *report, struct io_table *table,
                         const struct gpu_paths *paths, const struct profile_process *process,
                         const struct io_use *use)
{
    static const struct profile_site nowhere = {.caller = "", .file = ""};
    const struct profile_site *site =
        use->site == PROFILE_NO_NODE ? &nowhere : &report->profile->sites[use->site];
    uint32_t path = gpu_path(paths, use->thread, use->node);
    char *key =
        format_text("%" PRIu32 " %" PRIu32 " %s\n%s", path, site->line, site->file, site->caller);
    struct io_row *row = add_use(table, key, process, use);
    free(key);
    if (row->name)
        return;
    row->name = sheet_keep(&table->sheet, name_path(report->profile, &paths->tree, path));
    row->caller = site->caller;
    row->source = site->file;
    row->line = site->line ? site->line : BLANK;
}

/* "main;dump;fwrite (dump.c:40)", or "fwrite in dump (dump.c:40)" if dump is not instrumented. */
static char *label_path(const void *view, uint32_t index, size_t room)
{
    const struct io_row *row = (const struct io_row *)view + index;
    char *link = format_text("%s;", row->caller);
    bool is_named = !*row->caller || strstr(row->name, link);
    char *caller = bare_name(copy_text(is_named ? "" : row->caller));
    char *place = row->line == BLANK
                      ? copy_text("")
                      : format_text(" (%s:%" PRIu64 ")", basename(row->source), row->line);
    char *text = format_text("%s%s%s%s", row->name, is_named ? "" : " in ", caller, place);
    char *label = text_escape(text, TEXT_TERMINAL);
    free(link);
    free(caller);
    free(place);
    free(text);
    return (strchr(row->name, ';') ? fit_end : fit_start)(label, room);
}

void write_io_paths(struct report *report)
{
    struct io_table table = {
        .sheet = {"io_paths", .label_heading = "Call path", .label = label_path}};
    struct gpu_paths paths = {};
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        if (process->io.use_count)
            gpu_paths_add(&paths, process);
        for (uint32_t i = 0; i < process->io.use_count; i++)
            if (is_selected(report, process, &process->io.uses[i]))
                add_path_use(report, &table, &paths, process, &process->io.uses[i]);
    }
    gpu_paths_free(&paths);
    close_table(report, &table, "call path");
    sheet_add(&table.sheet, "path", NULL, CELL_TEXT, VALUES(table.rows, name));
    sheet_add(&table.sheet, "caller", NULL, CELL_TEXT, VALUES(table.rows, caller));
    sheet_add(&table.sheet, "source", NULL, CELL_TEXT, VALUES(table.rows, source));
    sheet_add(&table.sheet, "line", NULL, CELL_ID, VALUES(table.rows, line));
    add_columns(&table.sheet, table.rows, false);
    write_heaviest(report, &table.sheet, table.count, VALUES(table.rows, weight), "--io-paths");
}
