/* Three ways to keep a fair picture of any number of events in fixed room. Each keeps everything
 * until it is full. They start zeroed but for `most`; the caller frees `items`. */
#ifndef FURROW_HTML_THINNING_H
#define FURROW_HTML_THINNING_H

#include <stdint.h>

#define SPAN_LEVELS 64
#define LATEST_NS (((uint64_t)1 << 52) - 1) /* JavaScript's numbers are exact beyond this */

/* A call, or a block of short calls at one depth. */
struct span {
    uint64_t start, end, calls;
    uint64_t busy;   /* the time inside the calls */
    uint64_t lead;   /* by how much `region` is ahead in a majority vote by time */
    uint32_t region; /* which is right for any region that has most of the busy time */
    uint32_t depth;
};

/* Calls that are shorter than the grain, and start within the same grain, become one block. */
struct spans {
    uint32_t most; /* at least twice SPAN_LEVELS */
    struct span *items;
    uint32_t count;
    uint64_t grain;             /* 0, or a power of two */
    uint32_t open[SPAN_LEVELS]; /* the block that may still grow, plus 1 */
    uint32_t open_levels;
};

/* Calls come in the order of their ends. */
void spans_add(struct spans *spans, uint32_t depth, uint32_t region, uint64_t start, uint64_t end);

/* The readings of a counter, of which each grain keeps the last and the range. */
struct readings {
    uint32_t most; /* at least 4 */
    struct reading_point {
        uint64_t ns;
        double value, least, greatest;
    } *items;
    uint32_t count;
    unsigned shift; /* a grain is 2^shift ns */
};

void readings_add(struct readings *readings, uint64_t ns, double value);

/* A sample of one in 2^shift, which does not fall into step with a program's loops. */
struct sample {
    uint32_t most; /* at least 1 */
    struct pick {
        uint64_t ticket;
        uint64_t ns, end_ns, value;
        uint32_t from, to;
    } *items;
    uint32_t count;
    uint64_t seen;
    unsigned shift;
};

void sample_add(struct sample *sample, struct pick pick);

#endif
