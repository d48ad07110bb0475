/* The views of what the GPUs did; see docs/cuda.md. */
#ifndef FURROW_REPORT_GPU_H
#define FURROW_REPORT_GPU_H

#include "report/writer.h"

#define OVERVIEW_GPU_ROWS 10

bool has_gpus(const struct report *report);

void write_gpus(struct report *report);
void write_kernels(struct report *report);
void write_transfers(struct report *report);
void write_gpu_paths(struct report *report);
void write_gpu_advice(struct report *report);

/* Shows the heaviest of the rows whose weight is not 0, and writes the sheet. */
void write_heaviest(struct report *report, struct sheet *sheet, uint32_t count,
                    struct values weights, const char *option);

/* "main;solve;step", for the caller to free. */
struct call_tree;
char *name_path(const struct profile *profile, const struct call_tree *tree, uint32_t path);

/* For a sheet's label. */
char *fit_label(const char *text, size_t room);

static inline bool role_blocks_host(enum region_role role)
{
    return role == ROLE_CUDA_WAIT || role == ROLE_CUDA_COPY;
}

#endif
