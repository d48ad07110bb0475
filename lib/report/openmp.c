/* Where the threads' time went, by parallel region; see docs/openmp.md. */
#include "report/openmp.h"

#include "base/memory.h"
#include "report/gpu.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

struct region_row {
    const char *name, *file;
    uint64_t line, forks, elapsed_ns, work_ns, waiting_ns, idle_ns;
    uint64_t calls;
    double most_work_ns, mean_work_ns; /* of a seat, summed over the processes */
    double threads, work_percent, imbalance;
};

/* One process's sums for a region. */
struct sums {
    uint32_t region, is_nested;
    uint64_t seats, width, calls, forks, forked_ns, total_ns, waiting_ns, most_work_ns;
};

bool has_openmp(const struct report *report)
{
    for (uint32_t i = 0; i < report->process_count; i++)
        if (report->processes[i]->openmp.part_count)
            return true;
    return false;
}

/* By seat, not by thread: libgomp ends the threads that a smaller team leaves over. */
static struct sums *sum_over_threads(const struct profile_openmp *openmp, uint32_t *count)
{
    struct sums *all = allocate(openmp->part_count, sizeof *all);
    uint64_t *seat_work_ns = allocate(openmp->part_count, sizeof *seat_work_ns);
    struct keys keys = {}, seats = {};
    for (uint32_t i = 0; i < openmp->part_count; i++) {
        const struct openmp_part *part = &openmp->parts[i];
        const uint32_t key[] = {part->region, part->is_nested, part->seat};
        struct sums *it = &all[keys_add(&keys, key, 2 * sizeof *key)];
        uint32_t known = seats.count, seat = keys_add(&seats, key, sizeof key);
        seat_work_ns[seat] += part->total_ns - part->waiting_ns;
        *it = (struct sums){part->region,
                            part->is_nested,
                            it->seats + (seat == known),
                            MAX(it->width, (uint64_t)part->seat + 1),
                            it->calls + part->calls,
                            it->forks + part->forks,
                            it->forked_ns + part->forked_ns,
                            it->total_ns + part->total_ns,
                            it->waiting_ns + part->waiting_ns,
                            MAX(it->most_work_ns, seat_work_ns[seat])};
    }
    *count = keys.count;
    keys_free(&keys);
    keys_free(&seats);
    free(seat_work_ns);
    return all;
}

/* `width` threads could have worked in it. */
static void add_sums(struct region_row *row, const struct sums *sums, uint64_t width)
{
    uint64_t capacity_ns = sums->forked_ns * width, work_ns = sums->total_ns - sums->waiting_ns;
    row->forks += sums->forks;
    row->calls += sums->calls;
    row->elapsed_ns += sums->forked_ns;
    row->work_ns += work_ns;
    row->waiting_ns += sums->waiting_ns;
    row->idle_ns += capacity_ns - MIN(capacity_ns, sums->total_ns);
    row->most_work_ns += (double)sums->most_work_ns;
    row->mean_work_ns += (double)work_ns / (double)sums->seats;
}

static void add_process(const struct profile_process *process, struct region_row *rows,
                        struct region_row *serial)
{
    uint32_t count;
    struct sums *sums = sum_over_threads(&process->openmp, &count);
    uint64_t width = 1, serial_ns = process->wall_ns;
    for (uint32_t i = 0; i < count; i++) {
        if (!sums[i].is_nested) {
            width = MAX(width, sums[i].width);
            serial_ns -= MIN(serial_ns, sums[i].forked_ns);
        }
    }
    for (uint32_t i = 0; i < count; i++)
        add_sums(&rows[sums[i].region], &sums[i], sums[i].is_nested ? sums[i].width : width);
    if (count)
        add_sums(serial, &(struct sums){.seats = 1, .forked_ns = serial_ns, .total_ns = serial_ns},
                 width);
    free(sums);
}

static char *label_region(const void *view, uint32_t index, size_t room)
{
    return fit_label(((const struct region_row *)view)[index].name, room);
}

static void finish_row(struct region_row *row, const struct profile_region *region)
{
    row->name = region ? region->name : "(outside parallel regions)";
    row->file = region ? region->file : "";
    row->line = region && region->line ? region->line : BLANK;
    row->threads = quotient(row->calls, row->forks);
    row->forks = region ? row->forks : BLANK;
    row->work_percent = 100 * quotient(row->work_ns, row->work_ns + row->waiting_ns + row->idle_ns);
    row->imbalance = region && row->mean_work_ns > 0 ? row->most_work_ns / row->mean_work_ns : NAN;
}

void write_openmp(struct report *report)
{
    uint32_t count = report->profile->region_count;
    struct sheet sheet = {
        "openmp", "Parallel regions by time (work, waiting and idle are summed over threads)",
        .if_empty = "No parallel region was recorded.", .label_heading = "Region",
        .label = label_region};
    struct region_row *rows = sheet_keep(&sheet, allocate(count + 1, sizeof *rows));
    sheet.view = rows;
    for (uint32_t i = 0; i < report->process_count; i++)
        add_process(report->processes[i], rows, &rows[count]);
    for (uint32_t i = 0; i <= count; i++) {
        finish_row(&rows[i], i < count ? &report->profile->regions[i] : NULL);
        if (!selection_has_name(&report->options.selection, rows[i].name))
            rows[i].elapsed_ns = 0;
    }
    sheet_add(&sheet, "name", NULL, CELL_TEXT, VALUES(rows, name));
    sheet_add(&sheet, "file", NULL, CELL_TEXT, VALUES(rows, file));
    sheet_add(&sheet, "line", NULL, CELL_ID, VALUES(rows, line));
    sheet_add(&sheet, "elapsed_ns", "Time", CELL_NS, VALUES(rows, elapsed_ns));
    sheet_add(&sheet, "forks", "Runs", CELL_COUNT, VALUES(rows, forks));
    sheet_add(&sheet, "threads", NULL, CELL_REAL, VALUES(rows, threads));
    sheet_add(&sheet, "work_ns", "Work", CELL_NS, VALUES(rows, work_ns));
    sheet_add(&sheet, NULL, "%", CELL_PERCENT, VALUES(rows, work_percent));
    sheet_add(&sheet, "waiting_ns", "Waiting", CELL_NS, VALUES(rows, waiting_ns));
    sheet_add(&sheet, "idle_ns", "Idle", CELL_NS, VALUES(rows, idle_ns));
    sheet_add(&sheet, "imbalance", "Max/mean", CELL_RATIO, VALUES(rows, imbalance));
    write_heaviest(report, &sheet, count + 1, VALUES(rows, elapsed_ns), "--openmp");
}
