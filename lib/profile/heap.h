/* What a process allocated. Starts zeroed; its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_HEAP_H
#define FURROW_PROFILE_HEAP_H

#include <stdint.h>

/* A call on the way to an allocation. The first three are indexes of names. */
struct heap_frame {
    uint32_t function, file, module;
    uint32_t line;   /* 0 if unknown */
    uint32_t caller; /* an earlier frame; the outermost names itself */
};

enum heap_sum {
    HEAP_ALLOCATIONS,
    HEAP_BYTES,
    HEAP_PEAK_BLOCKS, /* these two: held when the process's heap was largest */
    HEAP_PEAK_BYTES,
    HEAP_UNFREED_BLOCKS,
    HEAP_UNFREED_BYTES,
    HEAP_SUM_COUNT
};

/* The blocks from one call path and one chain of callers below it. */
struct heap_use {
    uint32_t thread, node; /* the node is PROFILE_NO_NODE outside all calls */
    uint32_t frame;        /* the innermost */
    uint32_t via;          /* the name of the system's function that this called, such as fopen */
    uint32_t is_cut;       /* the chain has more callers, which are unknown */
    uint64_t sums[HEAP_SUM_COUNT];
};

/* One of the equal parts of the process's wall time. */
struct heap_slice {
    uint64_t most_bytes;
};

struct heap_peak {
    uint64_t time_ns; /* since the start of the process */
};

struct profile_heap {
    char **names;
    struct heap_frame *frames;
    struct heap_use *uses;
    struct heap_slice *slices;
    struct heap_peak *peak; /* one, if there are uses */
    uint32_t name_count, frame_count, use_count, slice_count, peak_count;
};

void heap_add_sums(uint64_t sums[HEAP_SUM_COUNT], const uint64_t more[HEAP_SUM_COUNT]);

#endif
