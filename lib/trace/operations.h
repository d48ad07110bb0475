/* Shared by the files behind traffic.h. */
#ifndef FURROW_TRACE_OPERATIONS_H
#define FURROW_TRACE_OPERATIONS_H

#include "trace/queues.h"
#include "trace/traffic.h"

/* One for each location. Aligned so that threads share no cache line. */
struct lane {
    alignas(64) struct spool halves; /* only in a process with several locations */
    struct spool operations;         /* of the whole process, in its leader */
    struct queues requests;          /* likewise: where each open request's operation is */
    bool is_paused, has_ended;       /* at the time that matching has reached */
    bool is_exhausted;               /* in a leader: so has the whole process */
};

struct traffic {
    const struct trace *trace;
    struct scratch *scratch;
    struct lane *lanes;
};

/* Finishes the operations of every process. */
void traffic_join_threads(struct traffic *traffic);

/* Visits several spools in order of time. Their items start with that time. */
struct merge {
    struct source {
        uint64_t ns, next;
        struct spool *spool;
    } *heap;
    uint32_t count;
};

void merge_add(struct merge *merge, struct spool *spool);

/* Copies the earliest item and tells if it was its spool's last. False, and freed, at the end. */
bool merge_next(struct merge *merge, void *item, bool *was_last);

#endif
