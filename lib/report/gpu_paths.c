/* The device's time by the call path that caused it. */
#include "report/gpu.h"

#include "base/memory.h"
#include "profile/gpu_paths.h"
#include "report/fit.h"

#include <stdlib.h>
#include <sys/param.h>

/* A row names this many calls at most, or deep recursion would make the table quadratic. */
#define LONGEST_PATH 64U

/* Row 0 is for work whose call is unknown; path p has row p + 1. */
struct path_row {
    const char *path;
    uint64_t kernel_ns, copy_ns, bytes, blocked_ns, weight;
    double ratio;
};

static struct path_row *row_of(struct path_row *rows, uint32_t path)
{
    return &rows[(uint32_t)(path + 1)];
}

static void add_process(const struct profile *profile, const struct profile_process *process,
                        const struct gpu_paths *paths, struct path_row *rows)
{
    const struct profile_gpu *gpu = &process->gpu;
    for (const struct gpu_work *work = gpu->work; work && work < gpu->work + gpu->work_count;
         work++) {
        struct path_row *row = row_of(rows, gpu_path(paths, work->thread, work->node));
        enum region_role role = profile->regions[work->region].role;
        if (role == ROLE_GPU_COPY) {
            row->copy_ns += work->total_ns;
            row->bytes += work->total_size;
        } else if (role != ROLE_GPU_WAIT) {
            row->kernel_ns += work->total_ns;
        }
    }
    for (uint32_t t = 0; t < process->thread_count; t++) {
        const struct profile_thread *thread = &process->threads[t];
        for (uint32_t i = 0; i < thread->node_count; i++)
            if (role_blocks_host(profile->regions[thread->nodes[i].region].role))
                row_of(rows, gpu_path(paths, t, i))->blocked_ns += thread->nodes[i].total_ns;
    }
}

char *name_path(const struct profile *profile, const struct call_tree *tree, uint32_t path)
{
    char *text = NULL;
    for (uint32_t depth = 0; path != PROFILE_NO_NODE && depth <= LONGEST_PATH; depth++) {
        const char *name =
            depth < LONGEST_PATH ? profile->regions[tree->nodes[path].region].name : "...";
        char *longer = text ? format_text("%s;%s", name, text) : copy_text(name);
        free(text);
        text = longer;
        path = tree->nodes[path].parent;
    }
    return text ? text : copy_text("(unknown)");
}

/* Each path includes those below it. A CUDA call has a row only if it has no caller. */
static void finish_rows(const struct report *report, const struct call_tree *tree,
                        struct path_row *rows, struct sheet *sheet)
{
    for (uint32_t index = tree->count + 1; index-- > 0;) {
        struct path_row *row = &rows[index];
        const struct profile_node *node = index ? &tree->nodes[index - 1] : NULL;
        bool is_shown = !node || report->matches[node->region];
        if (node && node->parent != PROFILE_NO_NODE) {
            struct path_row *parent = row_of(rows, node->parent);
            parent->kernel_ns += row->kernel_ns;
            parent->copy_ns += row->copy_ns;
            parent->bytes += row->bytes;
            parent->blocked_ns += row->blocked_ns;
            is_shown &= !role_is_cuda(report->profile->regions[node->region].role);
        }
        row->weight = is_shown ? MAX(row->kernel_ns + row->copy_ns, row->blocked_ns) : 0;
        row->ratio = quotient(row->copy_ns, row->kernel_ns);
        if (row->weight)
            row->path = sheet_keep(sheet, name_path(report->profile, tree, index - 1));
    }
}

static char *label_path(const void *view, uint32_t row, size_t room)
{
    return fit_end(text_escape(((const struct path_row *)view)[row].path, TEXT_TERMINAL), room);
}

void write_gpu_paths(struct report *report)
{
    struct gpu_paths paths = {};
    struct path_row *rows = NULL;
    uint32_t count = 0;
    (void)APPEND(rows, count);
    for (uint32_t p = 0; p < report->process_count; p++) {
        if (!report->processes[p]->gpu.device_count)
            continue;
        gpu_paths_add(&paths, report->processes[p]);
        while (count <= paths.tree.count)
            (void)APPEND(rows, count);
        add_process(report->profile, report->processes[p], &paths, rows);
    }
    struct sheet sheet = {"gpu_paths",
                          "Copy time against kernel time, by the call path that caused it",
                          .if_empty = "No GPU work is recorded or matches.",
                          .label_heading = "Call path",
                          .label = label_path,
                          .view = rows};
    finish_rows(report, &paths.tree, sheet_keep(&sheet, rows), &sheet);
    gpu_paths_free(&paths);
    sheet_add(&sheet, "path", NULL, CELL_TEXT, VALUES(rows, path));
    sheet_add(&sheet, "kernel_ns", "Kernels", CELL_NS, VALUES(rows, kernel_ns));
    sheet_add(&sheet, "copy_ns", "Copies", CELL_NS, VALUES(rows, copy_ns));
    sheet_add(&sheet, NULL, "Ratio", CELL_RATIO, VALUES(rows, ratio));
    sheet_add(&sheet, "bytes", "Bytes", CELL_BYTES, VALUES(rows, bytes));
    sheet_add(&sheet, "host_blocked_ns", "Blocked", CELL_NS, VALUES(rows, blocked_ns));
    write_heaviest(report, &sheet, count, VALUES(rows, weight), "--gpu-paths");
}
