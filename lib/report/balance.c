/* Who is slow and who waits: each rank's wall time, split into MPI and the rest. */
#include "base/memory.h"
#include "report/fit.h"
#include "report/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_RANKS 8
#define BALANCED 1.02

struct rank_row {
    uint64_t rank, outside_ns, mpi_ns, init_ns, longest_ns;
    double mpi_percent;
    const char *host, *longest; /* the MPI function with the most time; may be NULL */
};

/* A callback's time is the application's, so MPI gets only self time. `by_region` stays zeroed. */
static struct rank_row split_thread(const struct profile *profile,
                                    const struct profile_thread *thread, uint64_t *by_region)
{
    const struct profile_node *nodes = thread->nodes;
    for (uint32_t i = 0; i < thread->node_count; i++) {
        by_region[nodes[i].region] += nodes[i].total_ns;
        if (nodes[i].parent != PROFILE_NO_NODE)
            by_region[nodes[nodes[i].parent].region] -= nodes[i].total_ns;
    }
    struct rank_row row = {};
    for (uint32_t i = 0; i < thread->node_count; i++) {
        const struct profile_region *region = &profile->regions[nodes[i].region];
        uint64_t ns = by_region[nodes[i].region];
        by_region[nodes[i].region] = 0;
        if (!ns || !role_is_mpi(region->role))
            continue;
        /* How long MPI_Init takes says when the launcher started the rank, not whom it waits for.
         */
        if (!strcmp(region->name, "MPI_Init") || !strcmp(region->name, "MPI_Init_thread")) {
            row.init_ns += ns;
            continue;
        }
        row.mpi_ns += ns;
        row.longest = ns > row.longest_ns ? region->name : row.longest;
        row.longest_ns = MAX(ns, row.longest_ns);
    }
    return row;
}

/* Threads wait side by side, so a rank's time in MPI is that of the thread with the most. */
static void split_ranks(const struct report *report, struct rank_row *rows)
{
    uint64_t *by_region = allocate(report->profile->region_count, sizeof *by_region);
    for (uint32_t i = 0; i < report->member_count; i++) {
        const struct member *member = &report->members[i];
        if (member->rank_position == NOT_A_RANK)
            continue;
        struct rank_row *row = &rows[member->rank_position];
        struct rank_row thread = split_thread(report->profile, member->thread, by_region);
        uint64_t init_ns = MAX(row->init_ns, thread.init_ns);
        if (thread.mpi_ns > row->mpi_ns)
            *row = thread;
        row->init_ns = init_ns;
    }
    free(by_region);
    for (uint32_t i = 0; i < report->rank_count; i++) {
        const struct profile_process *rank = report->ranks[i];
        rows[i].rank = rank->number;
        rows[i].host = rank->host;
        rows[i].outside_ns = rank->wall_ns - MIN(rank->wall_ns, rows[i].mpi_ns + rows[i].init_ns);
        rows[i].mpi_percent = 100 * quotient(rows[i].mpi_ns, rows[i].mpi_ns + rows[i].outside_ns);
    }
}

static char *make_title(const struct rank_row *rows, uint32_t count)
{
    const struct rank_row *slowest = rows, *waiting = rows;
    uint64_t outside_ns = 0;
    for (const struct rank_row *row = rows; row < rows + count; row++) {
        slowest = row->outside_ns > slowest->outside_ns ? row : slowest;
        waiting = row->mpi_ns && (!waiting->mpi_ns || row->mpi_percent > waiting->mpi_percent)
                      ? row
                      : waiting;
        outside_ns += row->outside_ns;
    }
    double ratio = quotient(slowest->outside_ns, outside_ns) * count;
    char slow[PHRASE_SIZE] = "none is more than 2% above the mean", waits[PHRASE_SIZE] = "";
    if (ratio > BALANCED)
        snprintf(slow, sizeof slow, "rank %" PRIu64 " is slowest (%.2f times the mean)",
                 slowest->rank, ratio);
    if (waiting->mpi_ns)
        snprintf(waits, sizeof waits, "; rank %" PRIu64 " waits most (%.0f%%)", waiting->rank,
                 waiting->mpi_percent);
    return format_text("Ranks by time outside MPI: %s%s", slow, waits);
}

/* Both ends matter: the slow ranks are at the top, and those that wait at the bottom. */
static void keep_ends(const struct report *report, struct sheet *sheet)
{
    uint32_t top = choose_top(report, OVERVIEW_RANKS), last = top / 2;
    if (!top || sheet->row_count <= top)
        return;
    memmove(sheet->order + top - last, sheet->order + sheet->row_count - last,
            last * sizeof *sheet->order);
    sheet->footer = sheet_keep(
        sheet,
        format_text("%s between the first %u and the last %u%s",
                    format_counted(PHRASE, sheet->row_count - top, "more rank", "more ranks"),
                    top - last, last, report->overview ? "; --balance shows all" : ""));
    sheet->row_count = top;
}

static char *label_host(const void *view, uint32_t row, size_t room)
{
    return fit_start(text_escape(((const struct rank_row *)view)[row].host, TEXT_TERMINAL), room);
}

void write_balance(struct report *report)
{
    struct rank_row *rows = allocate(report->rank_count, sizeof *rows);
    struct sheet sheet = {"balance", .label_heading = "Host", .label = label_host, .view = rows};
    split_ranks(report, sheet_keep(&sheet, rows));
    sheet.title = sheet_keep(&sheet, make_title(rows, report->rank_count));
    sheet_add(&sheet, "rank", "Rank", CELL_ID, VALUES(rows, rank));
    sheet_add(&sheet, "host", NULL, CELL_TEXT, VALUES(rows, host));
    sheet_add(&sheet, "outside_mpi_ns", "Outside", CELL_NS, VALUES(rows, outside_ns));
    sheet_add(&sheet, "mpi_ns", "In MPI", CELL_NS, VALUES(rows, mpi_ns));
    sheet_add(&sheet, "mpi_percent", "%", CELL_PERCENT, VALUES(rows, mpi_percent));
    sheet_add(&sheet, "longest", "Longest in", CELL_TEXT, VALUES(rows, longest));
    sheet_add(&sheet, "longest_ns", NULL, CELL_NS, VALUES(rows, longest_ns));
    sheet_add(&sheet, "init_ns", "MPI_Init", CELL_NS, VALUES(rows, init_ns));
    sheet_order(&sheet, report->rank_count, &VALUES(rows, outside_ns));
    keep_ends(report, &sheet);
    write_sheet(report, &sheet);
}
