/* From events to operations. */
#include "base/memory.h"
#include "trace/operations.h"

#include <stdlib.h>
#include <string.h>

/* An operation as far as one event tells. */
struct half {
    struct operation operation;
    uint64_t request;
    enum { WHOLE, STARTS, COMPLETES } part;
};

struct traffic *traffic_open(const struct trace *trace, struct scratch *scratch)
{
    size_t size = (trace->location_count + 1) * sizeof(struct lane);
    struct traffic *traffic = allocate(1, sizeof *traffic);
    *traffic = (struct traffic){trace, scratch, must(aligned_alloc(alignof(struct lane), size))};
    memset(traffic->lanes, 0, size);
    for (uint32_t i = 0; i < trace->location_count; i++) {
        spool_init(&traffic->lanes[i].halves, scratch, sizeof(struct half));
        spool_init(&traffic->lanes[i].operations, scratch, sizeof(struct operation));
    }
    return traffic;
}

static void forget(void *, void *)
{
}

void traffic_close(struct traffic *traffic)
{
    for (uint32_t i = 0; i < traffic->trace->location_count; i++) {
        spool_free(&traffic->lanes[i].halves);
        spool_free(&traffic->lanes[i].operations);
        queues_drain(&traffic->lanes[i].requests, forget, NULL);
    }
    free(traffic->lanes);
    free(traffic);
}

static void complete(struct operation *started, const struct operation *end)
{
    struct operation whole = end->has_envelope ? *end : *started;
    whole.start = started->start;
    whole.location = started->location;
    whole.end = end->end;
    whole.end_location = end->end_location;
    whole.state = REQUEST_DONE;
    if (end->kind == OPERATION_CANCELLED)
        whole.kind = OPERATION_CANCELLED;
    *started = whole;
}

/* Operations stay in the order of their starts, which is the order in which MPI matches them. */
static void assemble(struct lane *process, const struct half *half)
{
    struct queue_key key = {0, half->request};
    const uint64_t *open = half->part == WHOLE ? NULL : queues_first(&process->requests, key);
    if (open) {
        struct operation *started = spool_at(&process->operations, *open, true);
        queues_pop(&process->requests, key);
        if (half->part == COMPLETES) {
            complete(started, &half->operation);
            return;
        }
        started->state = REQUEST_REPLACED;
    }
    if (half->part == STARTS)
        *(uint64_t *)queues_push(&process->requests, key, sizeof *open) = process->operations.count;
    struct operation *operation = spool_append(&process->operations);
    *operation = half->operation;
    if (half->part != WHOLE)
        operation->state = half->part == STARTS ? REQUEST_OPEN : REQUEST_UNKNOWN;
}

static bool is_alone(const struct trace *trace, uint32_t location)
{
    return trace->locations[location].leader == location &&
           (location + 1 == trace->location_count ||
            trace->locations[location + 1].leader != location);
}

/* A request may be completed by another thread, so threads' halves wait until all are read. */
static void add_half(struct traffic *traffic, const struct half *half)
{
    struct lane *lane = &traffic->lanes[half->operation.location];
    if (is_alone(traffic->trace, half->operation.location))
        assemble(lane, half);
    else
        *(struct half *)spool_append(&lane->halves) = *half;
}

static struct half begin_half(enum operation_kind kind, uint32_t location, struct moment moment)
{
    return (struct half){.operation = {moment, moment, .location = location,
                                       .end_location = location, .peer = NO_LOCATION,
                                       .kind = (uint8_t)kind}};
}

/* What each event says. Fields are numbered as in events.def, from 1. */
static const struct reading {
    bool wanted;
    uint8_t kind, part;
    uint8_t request, scope; /* 0 if it has none */
} readings[EVENT_KIND_COUNT] = {
    [EVENT_MPI_SEND] = {true, OPERATION_SEND, WHOLE, .scope = 2},
    [EVENT_MPI_RECV] = {true, OPERATION_RECEIVE, WHOLE, .scope = 2},
    [EVENT_MPI_ISEND] = {true, OPERATION_SEND, STARTS, .request = 5, .scope = 2},
    [EVENT_MPI_ISEND_COMPLETE] = {true, OPERATION_SEND, COMPLETES, .request = 1},
    [EVENT_MPI_IRECV_REQUEST] = {true, OPERATION_RECEIVE, STARTS, .request = 1},
    [EVENT_MPI_IRECV] = {true, OPERATION_RECEIVE, COMPLETES, .request = 5, .scope = 2},
    [EVENT_MPI_REQUEST_CANCELLED] = {true, OPERATION_CANCELLED, COMPLETES, .request = 1},
    [EVENT_MPI_COLLECTIVE_END] = {true, OPERATION_COLLECTIVE, WHOLE, .scope = 2},
    [EVENT_COLLECTIVE_REQUEST] = {true, OPERATION_COLLECTIVE, STARTS, .request = 1},
    [EVENT_COLLECTIVE_COMPLETE] = {true, OPERATION_COLLECTIVE, COMPLETES, .request = 6, .scope = 2},
    [EVENT_RMA_COLLECTIVE_END] = {true, OPERATION_WINDOW_COLLECTIVE, WHOLE, .scope = 3},
    [EVENT_MEASUREMENT] = {true, OPERATION_PAUSE, .part = WHOLE},
};

bool traffic_wants(enum event_kind kind)
{
    return readings[kind].wanted;
}

/* In every such event the tag or root follows the communicator or window. */
static void read_envelope(const struct trace *trace, struct operation *operation,
                          const struct event *event, const uint64_t *scope)
{
    bool is_message = operation->kind <= OPERATION_RECEIVE;
    operation->has_envelope = true;
    operation->scope = (uint32_t)scope[0];
    operation->tag = (uint32_t)scope[1];
    operation->bytes = scope[2];
    if (!is_message)
        operation->collective = (OTF2_CollectiveOp)event->fields[0];
    if (operation->kind != OPERATION_WINDOW_COLLECTIVE)
        operation->peer =
            communicator_peer(trace, communicator_find(trace, operation->scope),
                              operation->location, is_message ? event->fields[0] : operation->tag);
}

void traffic_add(struct traffic *traffic, uint32_t location, const struct event *event,
                 uint64_t step)
{
    const struct reading *reading = &readings[event->kind];
    struct half half = begin_half(reading->kind, location, (struct moment){event->ns, step});
    half.part = reading->part;
    if (reading->request)
        half.request = event->fields[reading->request - 1];
    if (reading->scope)
        read_envelope(traffic->trace, &half.operation, event, &event->fields[reading->scope - 1]);
    if (event->kind == EVENT_MEASUREMENT && event->fields[0] != OTF2_MEASUREMENT_OFF)
        half.operation.kind = OPERATION_RESUME;
    add_half(traffic, &half);
}

void traffic_add_meeting(struct traffic *traffic, uint32_t location, enum operation_kind kind,
                         uint32_t team, struct moment moment)
{
    struct half half = begin_half(kind, location, moment);
    half.operation.scope = team;
    half.operation.has_envelope = true;
    half.operation.collective = OTF2_COLLECTIVE_OP_BARRIER;
    add_half(traffic, &half);
}

void traffic_end(struct traffic *traffic, uint32_t location, uint64_t ns)
{
    struct half half = begin_half(OPERATION_END, location, (struct moment){.ns = ns});
    add_half(traffic, &half);
    spool_rest(&traffic->lanes[location].halves);
    spool_rest(&traffic->lanes[location].operations);
}

static void join_threads(void *data, uint32_t leader)
{
    struct traffic *traffic = data;
    const struct trace *trace = traffic->trace;
    struct merge merge = {};
    for (uint32_t i = leader; i < trace->location_count && trace->locations[i].leader == leader;
         i++)
        merge_add(&merge, &traffic->lanes[i].halves);
    struct half half;
    for (bool was_last; merge_next(&merge, &half, &was_last);)
        assemble(&traffic->lanes[leader], &half);
}

void traffic_join_threads(struct traffic *traffic)
{
    trace_each_location(traffic->trace, join_threads, traffic);
}
