/* MPI time by the place in the program that called. */
#include "base/memory.h"
#include "report/fit.h"
#include "report/spread.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_SITES 10

struct site_row {
    const char *name, *caller, *file, *module;
    uint64_t line, calls, total_ns, bytes;
    double percent, bandwidth;
    bool is_wanted;
};

/* The row of each site. Copies of one call, from unrolling or inlining, share theirs. */
static uint32_t *name_rows(const struct report *report, struct site_row *rows, uint32_t *count)
{
    const struct profile *profile = report->profile;
    uint32_t *row_of = allocate(profile->site_count, sizeof *row_of);
    struct keys places = {};
    for (uint32_t i = 0; i < profile->site_count; i++) {
        const struct profile_site *site = &profile->sites[i];
        char *key = site->line ? format_text("%" PRIu32 " %" PRIu32 " %s\n%s", site->region,
                                             site->line, site->file, site->caller)
                               : format_text("%" PRIu32, i);
        row_of[i] = keys_add_text(&places, key);
        free(key);
        rows[row_of[i]] = (struct site_row){
            profile->regions[site->region].name,
            site->caller,
            site->file,
            site->module,
            site->line ? site->line : BLANK,
            .is_wanted = report->matches[site->region] ||
                         selection_has_name(&report->options.selection, site->caller)};
    }
    *count = places.count;
    keys_free(&places);
    return row_of;
}

static bool is_mpi_site(const struct profile *profile, uint32_t site)
{
    return role_is_mpi(profile->regions[profile->sites[site].region].role);
}

/* Returns the time of all sites. */
static uint64_t add_uses(const struct report *report, const uint32_t *row_of, struct site_row *rows,
                         struct spread *spreads)
{
    uint64_t all_ns = 0;
    for (uint32_t p = 0, position = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        bool counts_as_rank = is_rank(report->profile, process);
        for (uint32_t i = 0; i < process->site_use_count; i++) {
            const struct profile_site_use *use = &process->site_uses[i];
            if (!is_mpi_site(report->profile, use->site))
                continue;
            struct site_row *row = &rows[row_of[use->site]];
            row->calls += use->calls;
            row->total_ns += use->total_ns;
            row->bytes += use->bytes;
            all_ns += use->total_ns;
            if (counts_as_rank)
                spread_add(&spreads[row_of[use->site]], position, use->total_ns);
        }
        position += counts_as_rank;
    }
    return all_ns;
}

/* "MPI_Send in exchange (halo.c:40)". The caller gives way first. */
static char *label_site(const void *view, uint32_t index, size_t room)
{
    const struct site_row *row = (const struct site_row *)view + index;
    char *place = row->line == BLANK
                      ? copy_text("")
                      : format_text(" (%s:%" PRIu64 ")", basename(row->file), row->line);
    char *name = text_escape(row->name, TEXT_TERMINAL), *where = text_escape(place, TEXT_TERMINAL);
    size_t used = text_width(name) + strlen(" in ") + text_width(where);
    char *caller = text_escape(row->caller, TEXT_TERMINAL);
    bool has_caller = *caller && (!*where || used + MIN(text_width(caller), 8) <= room);
    char *label =
        format_text("%s%s%s%s", name, has_caller ? " in " : "",
                    has_caller ? fit_name(caller, MAX(room, used + 3) - used) : "", where);
    free(place);
    free(name);
    free(where);
    free(caller);
    return fit_start(label, room);
}

static void choose_rows(const struct report *report, struct sheet *sheet,
                        const struct site_row *rows)
{
    uint32_t top = choose_top(report, OVERVIEW_SITES), shown = 0, left_out = 0;
    uint64_t left_out_ns = 0;
    for (uint32_t i = 0; i < sheet->row_count; i++) {
        const struct site_row *row = &rows[sheet->order[i]];
        if (!row->calls || !row->is_wanted)
            continue;
        if ((top && shown == top) || row->percent < report->options.min_percent) {
            left_out++;
            left_out_ns += row->total_ns;
        } else {
            sheet->order[shown++] = sheet->order[i];
        }
    }
    sheet->row_count = shown;
    if (left_out)
        sheet->footer = sheet_keep(
            sheet,
            format_text("%s with %s%s", format_counted(PHRASE, left_out, "more site", "more sites"),
                        format_duration(NUMBER_TEXT, left_out_ns),
                        report->overview ? "; --sites shows all" : ""));
}

static void add_columns(const struct report *report, struct sheet *sheet,
                        const struct site_row *rows, const struct spread *spreads)
{
    sheet_add(sheet, "name", NULL, CELL_TEXT, VALUES(rows, name));
    sheet_add(sheet, "caller", NULL, CELL_TEXT, VALUES(rows, caller));
    sheet_add(sheet, "file", NULL, CELL_TEXT, VALUES(rows, file));
    sheet_add(sheet, "line", NULL, CELL_ID, VALUES(rows, line));
    sheet_add(sheet, "module", NULL, CELL_TEXT, VALUES(rows, module));
    sheet_add(sheet, "total_ns", "Time", CELL_NS, VALUES(rows, total_ns));
    sheet_add(sheet, NULL, "%", CELL_PERCENT, VALUES(rows, percent));
    sheet_add(sheet, "calls", "Calls", CELL_COUNT, VALUES(rows, calls));
    sheet_add(sheet, "bytes", "Bytes", CELL_BYTES, VALUES(rows, bytes));
    sheet_add(sheet, "bytes_per_second", "Bandwidth", CELL_BANDWIDTH, VALUES(rows, bandwidth));
    if (!report->options.over_ranks)
        return;
    /* The text has room for these only when they are asked for: they then follow as a table. */
    uint32_t first = sheet->column_count;
    add_spread_columns(sheet, spreads, "total_ns", CELL_NS, !report->overview);
    for (const char *group = "Time over ranks"; first < sheet->column_count; first++)
        sheet->columns[first].group = group;
}

void write_sites(struct report *report)
{
    struct site_row *rows = allocate(report->profile->site_count, sizeof *rows);
    struct sheet sheet = {"sites", .if_empty = "No MPI call is recorded or matches.",
                          .label_heading = "Call", .label = label_site, .view = rows};
    uint32_t count;
    uint32_t *row_of = name_rows(report, sheet_keep(&sheet, rows), &count);
    struct spread *spreads = sheet_keep(&sheet, allocate(count, sizeof *spreads));
    uint64_t all_ns = add_uses(report, row_of, rows, spreads);
    free(row_of);
    for (uint32_t i = 0; i < count; i++) {
        rows[i].percent = 100 * quotient(rows[i].total_ns, all_ns);
        rows[i].bandwidth = rows[i].bytes ? 1e9 * quotient(rows[i].bytes, rows[i].total_ns) : NAN;
        if (report->options.over_ranks)
            spread_finish(&spreads[i], report);
    }
    sheet.title = sheet_keep(
        &sheet, format_text("MPI call sites by time (100%% is %s, summed over %s)",
                            format_duration(NUMBER_TEXT, all_ns),
                            format_counted(PHRASE, MAX(report->rank_count, 1), "rank", "ranks")));
    add_columns(report, &sheet, rows, spreads);
    sheet_order(&sheet, count, &VALUES(rows, total_ns));
    choose_rows(report, &sheet, rows);
    write_sheet(report, &sheet);
}
