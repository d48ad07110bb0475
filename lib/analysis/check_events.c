/* The faults that show on one location. */
#include "analysis/checker.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static const struct bracket {
    enum event_kind opening, closing;
} brackets[] = {
    {EVENT_MPI_COLLECTIVE_BEGIN, EVENT_MPI_COLLECTIVE_END},
    {EVENT_RMA_COLLECTIVE_BEGIN, EVENT_RMA_COLLECTIVE_END},
    {EVENT_THREAD_FORK, EVENT_THREAD_JOIN},
    {EVENT_TEAM_BEGIN, EVENT_TEAM_END},
    {EVENT_THREAD_BEGIN, EVENT_THREAD_END},
    {EVENT_OMP_FORK, EVENT_OMP_JOIN},
};

struct inspection {
    struct checker *checker;
    const struct trace *trace;
    uint32_t location;
    uint64_t events, ticks, ns;
    struct call {
        uint64_t region, ns;
    } *stack;
    size_t depth, capacity;
    struct {
        uint64_t count, ns;
    } open[COUNT_OF(brackets)];
    uint64_t collective_ns; /* when the latest began */
};

static void check_time(struct inspection *it, const struct event *event)
{
    const struct trace *trace = it->trace;
    if (event->ticks < it->ticks)
        report_fault(it->checker, FAULT_BACKWARDS, it->location, event->ns,
                     "tick %" PRIu64 " follows %" PRIu64, event->ticks, it->ticks);
    if (event->ticks - trace->start_ticks > trace->length_ticks)
        report_fault(it->checker, FAULT_CLOCK_RANGE, it->location, event->ns,
                     "tick %" PRIu64 " is not within %" PRIu64 " to %" PRIu64, event->ticks,
                     trace->start_ticks, trace->start_ticks + trace->length_ticks);
    it->ticks = event->ticks;
    it->ns = event->ns;
}

static void check_reference(struct inspection *it, const struct event *event,
                            enum definition_kind kind, uint64_t id)
{
    if (!trace_find(it->trace, kind, id))
        report_fault(it->checker, FAULT_UNDEFINED, it->location, event->ns, "%s names %s %" PRIu64,
                     event_types[event->kind].name, definition_words[kind], id);
}

static void check_call(struct inspection *it, const struct event *event)
{
    uint64_t region = event->fields[0];
    check_reference(it, event, DEF_REGION, region);
    if (event->kind == EVENT_ENTER) {
        if (it->depth == it->capacity)
            (void)APPEND(it->stack, it->capacity);
        it->stack[it->depth++] = (struct call){region, event->ns};
    } else if (!it->depth) {
        report_fault(it->checker, FAULT_MISNESTED, it->location, event->ns,
                     "\"%s\" is left, but nothing is open",
                     trace_name(it->trace, DEF_REGION, region));
    } else if (it->stack[--it->depth].region != region) {
        report_fault(it->checker, FAULT_MISNESTED, it->location, event->ns,
                     "\"%s\" is left, but \"%s\" is open",
                     trace_name(it->trace, DEF_REGION, region),
                     trace_name(it->trace, DEF_REGION, it->stack[it->depth].region));
    }
}

static void check_metric(struct inspection *it, const struct event *event)
{
    check_reference(it, event, DEF_METRIC, event->fields[0]);
    const struct definition *class = trace_metric_class(it->trace, event->fields[0]);
    if (class && class->metric.member_count != event->count)
        report_fault(it->checker, FAULT_METRIC_COUNT, it->location, event->ns,
                     "%u values for %u members", event->count, class->metric.member_count);
}

/* An event may say that it has no such thing, unless it is communication. */
static void check_references(struct inspection *it, const struct event *event)
{
    const struct field *fields = event_types[event->kind].fields;
    enum definition_kind kind;
    for (size_t i = 0; fields[i].name; i++)
        if (field_refers_to(fields[i].type, &kind) &&
            (event->fields[i] != OTF2_UNDEFINED_UINT32 || traffic_wants(event->kind)))
            check_reference(it, event, kind, event->fields[i]);
    for (uint32_t i = 0; event->kind == EVENT_PROGRAM_BEGIN && i < event->count; i++)
        check_reference(it, event, DEF_STRING, event->arguments[i]);
}

static void check_brackets(struct inspection *it, const struct event *event)
{
    for (size_t i = 0; i < COUNT_OF(brackets); i++) {
        if (event->kind == brackets[i].opening && !it->open[i].count++)
            it->open[i].ns = event->ns;
        if (event->kind != brackets[i].closing)
            continue;
        if (it->open[i].count)
            it->open[i].count--;
        else
            report_fault(it->checker, FAULT_BRACKET, it->location, event->ns, "%s without %s",
                         event_types[event->kind].name, event_types[brackets[i].opening].name);
    }
}

static void check_ranks(struct inspection *it, const struct event *event)
{
    bool is_message = event->kind >= EVENT_MPI_SEND && event->kind <= EVENT_MPI_IRECV;
    if (!is_message && event->kind != EVENT_MPI_COLLECTIVE_END &&
        event->kind != EVENT_COLLECTIVE_COMPLETE)
        return;
    struct communicator comm = communicator_find(it->trace, event->fields[1]);
    uint64_t rank = event->fields[is_message ? 0 : 2];
    const char *name = trace_name(it->trace, DEF_COMM, event->fields[1]);
    if (comm.set && !communicator_has(it->trace, comm, it->location))
        report_fault(it->checker, FAULT_BAD_RANK, it->location, event->ns,
                     "%s in \"%s\", of which this process is no member",
                     event_types[event->kind].name, name);
    else if (comm.set && (is_message || rank < OTF2_COLLECTIVE_ROOT_THIS_GROUP) &&
             communicator_peer(it->trace, comm, it->location, rank) == NO_LOCATION)
        report_fault(it->checker, FAULT_BAD_RANK, it->location, event->ns,
                     "%s names rank %" PRIu64 " of \"%s\"", event_types[event->kind].name, rank,
                     name);
}

static void check_rare_event(struct inspection *it, const struct event *event)
{
    check_references(it, event);
    check_brackets(it, event);
    check_ranks(it, event);
    if (event->kind == EVENT_MPI_COLLECTIVE_BEGIN)
        it->collective_ns = event->ns;
    /* An operation's step is the time at which it began. */
    if (traffic_wants(event->kind))
        traffic_add(it->checker->traffic, it->location, event,
                    event->kind == EVENT_MPI_COLLECTIVE_END ? it->collective_ns : event->ns);
}

static bool on_event(void *data, const struct event *event)
{
    struct inspection *it = data;
    it->events++;
    check_time(it, event);
    if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE)
        check_call(it, event);
    else if (event->kind == EVENT_METRIC)
        check_metric(it, event);
    else
        check_rare_event(it, event);
    return true;
}

static void check_end(struct inspection *it)
{
    uint64_t claimed = it->trace->locations[it->location].events;
    if (claimed != it->events)
        report_fault(it->checker, FAULT_EVENT_COUNT, it->location, NO_TIME,
                     "it says %" PRIu64 ", and there are %" PRIu64, claimed, it->events);
    if (it->depth)
        report_fault(it->checker, FAULT_NEVER_LEFT, it->location, it->stack[it->depth - 1].ns,
                     "\"%s\", at depth %zu",
                     trace_name(it->trace, DEF_REGION, it->stack[it->depth - 1].region), it->depth);
    for (size_t i = 0; i < COUNT_OF(brackets) && !it->checker->verdict->cut_short; i++)
        if (it->open[i].count)
            report_fault(it->checker, FAULT_BRACKET, it->location, it->open[i].ns, "%s without %s",
                         event_types[brackets[i].opening].name,
                         event_types[brackets[i].closing].name);
}

void check_location(void *data, uint32_t index)
{
    struct checker *checker = data;
    struct inspection it = {checker, &checker->trace, .location = index};
    struct error error;
    if (trace_read(it.trace, &it.trace->locations[index], on_event, &it, &error))
        check_end(&it);
    else
        report_fault(checker, FAULT_DAMAGED, index, NO_TIME, "%s", error.text);
    traffic_end(checker->traffic, index, it.ns);
    __atomic_fetch_add(&checker->verdict->events, it.events, __ATOMIC_RELAXED);
    free(it.stack);
}
