/* Devices, kernels and transfers. */
#include "report/gpu.h"

#include "base/memory.h"
#include "report/fit.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

bool has_gpus(const struct report *report)
{
    for (uint32_t i = 0; i < report->process_count; i++)
        if (report->processes[i]->gpu.device_count)
            return true;
    return false;
}

void write_heaviest(struct report *report, struct sheet *sheet, uint32_t count,
                    struct values weights, const char *option)
{
    sheet_order(sheet, count, &weights);
    while (count && !*(const uint64_t *)value_at(weights, sheet->order[count - 1]))
        count--;
    uint32_t top = choose_top(report, OVERVIEW_GPU_ROWS);
    sheet->row_count = top ? MIN(top, count) : count;
    if (sheet->row_count < count)
        sheet->footer = sheet_keep(
            sheet,
            format_text(report->overview ? "%s; %s shows all" : "%s",
                        format_counted(PHRASE, count - top, "more row", "more rows"), option));
    write_sheet(report, sheet);
}

char *fit_label(const char *text, size_t room)
{
    return fit_name(text_escape(text, TEXT_TERMINAL), room);
}

struct device_row {
    const char *name;
    uint64_t process, number, sums[GPU_SUM_COUNT], idle_ns, overlap_ns, blocked_ns, weight;
    double percent;
};

static char *label_device(const void *view, uint32_t row, size_t room)
{
    return fit_label(((const struct device_row *)view)[row].name, room);
}

static uint64_t blocked_ns(const struct profile *profile, const struct profile_process *process)
{
    uint64_t ns = 0;
    for (uint32_t t = 0; t < process->thread_count; t++) {
        const struct profile_thread *thread = &process->threads[t];
        for (uint32_t i = 0; i < thread->node_count; i++)
            if (role_blocks_host(profile->regions[thread->nodes[i].region].role))
                ns += thread->nodes[i].total_ns;
    }
    return ns;
}

static struct device_row *list_devices(const struct report *report, uint32_t *count)
{
    struct device_row *rows = NULL;
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        for (uint32_t i = 0; i < process->gpu.device_count; i++) {
            const struct gpu_device *device = &process->gpu.devices[i];
            struct device_row *row = APPEND(rows, *count);
            *row = (struct device_row){
                process->gpu.names[device->name],
                process->number,
                device->number,
                .idle_ns = gpu_idle_ns(device),
                .overlap_ns = gpu_overlap_ns(device),
                .blocked_ns = i ? BLANK : blocked_ns(report->profile, process),
                .weight = 1,
                .percent = 100 * quotient(device->sums[GPU_SUM_BUSY], device->sums[GPU_SUM_SPAN])};
            memcpy(row->sums, device->sums, sizeof row->sums);
        }
    }
    return rows ? rows : allocate(1, sizeof *rows);
}

void write_gpus(struct report *report)
{
    uint32_t count = 0;
    struct device_row *rows = list_devices(report, &count);
    struct sheet sheet = {"gpus",
                          "GPUs, from their first work to their last; and the host's time blocked",
                          .if_empty = "No GPU work is recorded.",
                          .label_heading = "Model",
                          .label = label_device,
                          .view = rows};
    sheet_keep(&sheet, rows);
    const char *process = report->profile->ranks > 1 ? "Rank" : "Process";
    sheet_add(&sheet, "process", report->profile->process_count > 1 ? process : NULL, CELL_ID,
              VALUES(rows, process));
    sheet_add(&sheet, "gpu", "GPU", CELL_ID, VALUES(rows, number));
    sheet_add(&sheet, "name", NULL, CELL_TEXT, VALUES(rows, name));
    sheet_add(&sheet, "busy_ns", "Busy", CELL_NS, VALUES(rows, sums[GPU_SUM_BUSY]));
    sheet_add(&sheet, NULL, "%", CELL_PERCENT, VALUES(rows, percent));
    sheet_add(&sheet, "idle_ns", "Idle", CELL_NS, VALUES(rows, idle_ns));
    sheet_add(&sheet, "computing_ns", "Kernels", CELL_NS, VALUES(rows, sums[GPU_SUM_COMPUTING]));
    sheet_add(&sheet, "copying_ns", "Copies", CELL_NS, VALUES(rows, sums[GPU_SUM_COPYING]));
    sheet_add(&sheet, "overlap_ns", "Overlap", CELL_NS, VALUES(rows, overlap_ns));
    sheet_add(&sheet, "host_blocked_ns", "Blocked", CELL_NS, VALUES(rows, blocked_ns));
    sheet_add(&sheet, "peak_bytes", "Memory", CELL_BYTES, VALUES(rows, sums[GPU_SUM_PEAK_BYTES]));
    write_heaviest(report, &sheet, count, VALUES(rows, weight), "--gpus");
}

/* By region. Where launches differ, the shape is that of the row with the most time. */
struct work_row {
    const char *name;
    uint64_t calls, total_ns, size, mean_ns, mean_size, weight, heaviest_ns;
    uint64_t threads, registers, shared_bytes, local_bytes;
    double occupancy, bandwidth;
};

static void add_work(struct work_row *row, const struct gpu_work *work,
                     const struct gpu_device *device)
{
    row->calls += work->calls;
    row->total_ns += work->total_ns;
    row->size += work->total_size;
    row->weight = MAX(row->total_ns, 1);
    row->mean_ns = row->total_ns / MAX(row->calls, 1);
    row->mean_size = row->size / MAX(row->calls, 1);
    row->bandwidth = 1e9 * quotient(row->size, row->total_ns);
    if (work->total_ns < row->heaviest_ns)
        return;
    struct occupancy occupancy = gpu_occupancy(&work->shape, &device->limits);
    row->heaviest_ns = work->total_ns;
    row->threads = work->shape.threads;
    row->registers = work->shape.registers;
    row->shared_bytes = work->shape.shared_bytes;
    row->local_bytes = work->shape.local_bytes;
    row->occupancy = occupancy.blocks ? 100 * occupancy.share : NAN;
}

static char *label_work(const void *view, uint32_t row, size_t room)
{
    return fit_label(((const struct work_row *)view)[row].name, room);
}

/* Also adds the columns that kernels and transfers share. */
static struct work_row *sum_work(const struct report *report, struct sheet *sheet, bool of_kernels)
{
    const struct profile *profile = report->profile;
    struct work_row *rows = sheet_keep(sheet, allocate(profile->region_count, sizeof *rows));
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_gpu *gpu = &report->processes[p]->gpu;
        for (const struct gpu_work *work = gpu->work; work && work < gpu->work + gpu->work_count;
             work++) {
            enum region_role role = profile->regions[work->region].role;
            rows[work->region].name = profile->regions[work->region].name;
            if (role != ROLE_GPU_WAIT && (role == ROLE_GPU_KERNEL) == of_kernels &&
                report->matches[work->region])
                add_work(&rows[work->region], work, &gpu->devices[work->device]);
        }
    }
    sheet->label = label_work;
    sheet->view = rows;
    sheet_add(sheet, "name", NULL, CELL_TEXT, VALUES(rows, name));
    sheet_add(sheet, "total_ns", "Time", CELL_NS, VALUES(rows, total_ns));
    sheet_add(sheet, "calls", "Calls", CELL_COUNT, VALUES(rows, calls));
    sheet_add(sheet, NULL, "Mean", CELL_NS, VALUES(rows, mean_ns));
    return rows;
}

void write_kernels(struct report *report)
{
    struct sheet sheet = {"kernels", "Kernels by time on the device",
                          .if_empty = "No kernel is recorded or matches.",
                          .label_heading = "Kernel"};
    const struct work_row *rows = sum_work(report, &sheet, true);
    sheet_add(&sheet, "mean_blocks", "Blocks", CELL_COUNT, VALUES(rows, mean_size));
    sheet_add(&sheet, "threads", "Threads", CELL_COUNT, VALUES(rows, threads));
    sheet_add(&sheet, "registers", "Regs", CELL_COUNT, VALUES(rows, registers));
    sheet_add(&sheet, "shared_bytes", "Shared", CELL_BYTES, VALUES(rows, shared_bytes));
    sheet_add(&sheet, "local_bytes", NULL, CELL_BYTES, VALUES(rows, local_bytes));
    sheet_add(&sheet, "occupancy_percent", "Occ. %", CELL_PERCENT, VALUES(rows, occupancy));
    write_heaviest(report, &sheet, report->profile->region_count, VALUES(rows, weight),
                   "--kernels");
}

void write_transfers(struct report *report)
{
    struct sheet sheet = {"transfers", "Transfers by time on the device",
                          .if_empty = "No copy or memset is recorded or matches.",
                          .label_heading = "Transfer"};
    const struct work_row *rows = sum_work(report, &sheet, false);
    sheet_add(&sheet, "bytes", "Bytes", CELL_BYTES, VALUES(rows, size));
    sheet_add(&sheet, "bytes_per_second", "Bandwidth", CELL_BANDWIDTH, VALUES(rows, bandwidth));
    write_heaviest(report, &sheet, report->profile->region_count, VALUES(rows, weight),
                   "--transfers");
}
