/* The heap of whole processes. */
#include "report/heap.h"

#include "base/memory.h"
#include "report/gpu.h"

#include <string.h>
#include <sys/param.h>

#define OVERVIEW_STEPS 10U
#define LONGEST_BAR 50U

struct process_row {
    uint64_t number, peak_ns, weight;
    uint64_t sums[HEAP_SUM_COUNT];
};

struct step_row {
    uint64_t process, start_ns, end_ns, bytes;
    double share; /* of the peak */
};

bool has_heap(const struct report *report)
{
    for (uint32_t i = 0; i < report->process_count; i++)
        if (report->processes[i]->heap.use_count)
            return true;
    return false;
}

struct column *add_heap_column(struct sheet *sheet, enum heap_sum sum, const char *heading,
                               struct values first_sums)
{
    static const char *const keys[] = {"allocations", "bytes",          "peak_blocks",
                                       "peak_bytes",  "unfreed_blocks", "unfreed_bytes"};
    first_sums.first = (const uint64_t *)first_sums.first + sum;
    return sheet_add(sheet, keys[sum], heading,
                     strstr(keys[sum], "bytes") ? CELL_BYTES : CELL_COUNT, first_sums);
}

static struct process_row sum_up(const struct profile_process *process)
{
    const struct profile_heap *heap = &process->heap;
    struct process_row row = {.number = process->number};
    for (uint32_t i = 0; i < heap->use_count; i++)
        heap_add_sums(row.sums, heap->uses[i].sums);
    if (heap->use_count) {
        row.peak_ns = heap->peak->time_ns;
        row.weight = row.sums[HEAP_PEAK_BYTES] + 1;
    }
    return row;
}

void write_heap(struct report *report)
{
    static const char *const headings[] = {"Blocks", "Bytes"};
    static const char *const groups[] = {"Allocated", "At the peak", "Never freed"};
    struct sheet sheet = {"heap", "The heap of each process", .if_empty = NO_HEAP};
    struct process_row *rows = sheet_keep(&sheet, allocate(report->process_count, sizeof *rows));
    for (uint32_t i = 0; i < report->process_count; i++)
        rows[i] = sum_up(report->processes[i]);
    sheet_add(&sheet, "process", "Process", CELL_ID, VALUES(rows, number));
    for (enum heap_sum sum = 0; sum < HEAP_SUM_COUNT; sum++) {
        add_heap_column(&sheet, sum, headings[sum % 2], VALUES(rows, sums))->group =
            groups[sum / 2];
        if (sum == HEAP_PEAK_BYTES)
            sheet_add(&sheet, "peak_ns", "After", CELL_NS, VALUES(rows, peak_ns))->group =
                groups[sum / 2];
    }
    write_heaviest(report, &sheet, report->process_count, VALUES(rows, weight), "--heap");
}

static char *draw_bar(const void *view, uint32_t row, size_t room)
{
    double share = ((const struct step_row *)view)[row].share;
    size_t length = (size_t)(share * (double)MIN(room, LONGEST_BAR) + 0.5);
    return memset(allocate(length + 1, 1), '#', length);
}

static void add_steps(const struct profile_process *process, uint32_t steps, struct step_row **rows,
                      uint32_t *count)
{
    const struct profile_heap *heap = &process->heap;
    uint64_t highest = 1;
    for (uint32_t i = 0; i < heap->slice_count; i++)
        highest = MAX(highest, heap->slices[i].most_bytes);
    for (uint64_t step = 0; heap->use_count && step < steps; step++) {
        uint64_t first = step * heap->slice_count / steps;
        uint64_t end = (step + 1) * heap->slice_count / steps;
        struct step_row *row = APPEND(*rows, *count);
        row->process = process->number;
        row->start_ns = (uint64_t)((__uint128_t)process->wall_ns * first / heap->slice_count);
        row->end_ns = (uint64_t)((__uint128_t)process->wall_ns * end / heap->slice_count);
        for (uint64_t i = first; i < end; i++)
            row->bytes = MAX(row->bytes, heap->slices[i].most_bytes);
        row->share = quotient(row->bytes, highest);
    }
}

static const struct profile_process *largest_process(const struct report *report)
{
    const struct profile_process *largest = NULL;
    uint64_t most = 0;
    for (uint32_t i = 0; i < report->process_count; i++) {
        uint64_t weight = sum_up(report->processes[i]).weight;
        largest = weight > most ? report->processes[i] : largest;
        most = MAX(most, weight);
    }
    return largest;
}

/* People get the process with the highest peak, and programs get all. */
void write_heap_time(struct report *report)
{
    enum report_format format = report->options.format;
    const struct profile_process *only =
        format == REPORT_JSON || format == REPORT_CSV ? NULL : largest_process(report);
    struct step_row *rows = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < report->process_count; i++) {
        const struct profile_process *process = report->processes[i];
        uint32_t steps = MIN(process->heap.slice_count, report->overview ? OVERVIEW_STEPS : ~0U);
        if (!only || process == only)
            add_steps(process, steps, &rows, &count);
    }
    rows = rows ? rows : allocate(1, sizeof *rows);
    struct sheet sheet = {"heap_time",         "The heap over time", .if_empty = NO_HEAP,
                          .label_heading = "", .label = draw_bar,    .view = rows};
    sheet_keep(&sheet, rows);
    if (only && report->process_count > 1)
        sheet.title =
            sheet_keep(&sheet, format_text("The heap over time, of %s %u, whose peak is highest",
                                           process_noun(report, only), only->number));
    sheet_add(&sheet, "process", NULL, CELL_ID, VALUES(rows, process));
    sheet_add(&sheet, "start_ns", NULL, CELL_NS, VALUES(rows, start_ns));
    sheet_add(&sheet, "end_ns", "Until", CELL_NS, VALUES(rows, end_ns));
    sheet_add(&sheet, "most_bytes", "At most", CELL_BYTES, VALUES(rows, bytes));
    sheet_order(&sheet, count, NULL);
    write_sheet(report, &sheet);
}
