/* A trace, thinned in one pass to what a page can hold. A lane is a location that is shown. */
#ifndef FURROW_HTML_LANES_H
#define FURROW_HTML_LANES_H

#include "html/thinning.h"
#include "report/selection.h"
#include "trace/trace.h"

#define LANE_COUNTERS 32

/* A mark's value is the id of its text, or one of these. */
#define MARK_PAUSE UINT64_MAX
#define MARK_RESUME (UINT64_MAX - 1)

struct lane {
    const struct location *location;
    struct spans spans;
    struct sample marks;
    struct lane_counter {
        const struct definition *member;
        struct readings readings;
    } counters[LANE_COUNTERS];
    uint32_t counter_count;
    bool is_too_deep, lacks_counters;
};

struct lanes {
    struct trace trace;
    struct lane *items;
    uint32_t count;
    uint32_t wanted;        /* locations that were selected */
    struct sample messages; /* from lane to lane; the value is the size */
};

/* False if anything could not be read; the lanes then hold the rest, and must be freed too. */
bool lanes_read(struct lanes *lanes, const char *anchor_path, const struct selection *selection,
                uint64_t clock_error_ns, struct error *error);
void lanes_free(struct lanes *lanes);

#endif
