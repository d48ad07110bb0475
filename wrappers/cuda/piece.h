/* One activity record, free of CUPTI's layouts. */
#ifndef FURROW_CUDA_PIECE_H
#define FURROW_CUDA_PIECE_H

#include "journal/gpu.h"

enum piece_kind { PIECE_KERNEL, PIECE_MEMSET, PIECE_COPY, PIECE_WAIT, PIECE_ALLOCATE, PIECE_FREE };

struct piece {
    uint64_t start, end; /* ticks */
    uint64_t size;       /* a kernel's blocks; otherwise bytes, of device memory if allocated */
    enum piece_kind kind;
    enum gpu_direction direction;
    uint32_t device, stream;
    uint32_t work;                      /* its definition */
    uint32_t parameters[GPU_SET_BYTES]; /* those before this one; 0 where there is none */
};

#endif
