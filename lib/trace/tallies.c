#include "trace/tallies.h"

#include "base/memory.h"
#include "trace/communicators.h"

#include <stdlib.h>
#include <string.h>

static void add_at(struct by_node *numbers, uint32_t node, uint64_t value)
{
    if (node == PROFILE_NO_NODE)
        return;
    while (numbers->count <= node)
        (void)APPEND(numbers->values, numbers->count);
    numbers->values[node] += value;
}

static uint64_t value_of(const struct by_node *numbers, uint32_t node)
{
    return node < numbers->count ? numbers->values[node] : 0;
}

static void count_message(struct tallies *tallies, const struct event *event)
{
    const struct trace *trace = tallies->trace;
    uint32_t peer = communicator_peer(trace, communicator_find(trace, event->fields[1]),
                                      tallies->location, event->fields[0]);
    if (peer == NO_LOCATION)
        return;
    uint64_t bytes = event->fields[3];
    uint32_t key[] = {trace->locations[peer].process, bytes ? 64 - __builtin_clzll(bytes) : 0};
    uint32_t row = keys_add(&tallies->message_keys, key, sizeof key);
    if (row == tallies->messages_count)
        *APPEND(tallies->messages, tallies->messages_count) =
            (struct profile_messages){key[0], key[1], 0, 0};
    tallies->messages[row].count++;
    tallies->messages[row].bytes += bytes;
}

/* A reading comes just before its Enter or Leave, so what has been counted since the last one
 * belongs to the call that is still the innermost. */
static void count_reading(struct tallies *tallies, const struct definition *member, uint64_t value,
                          uint32_t open)
{
    uint32_t i = 0;
    while (i < tallies->series_count && tallies->series[i].member != member)
        i++;
    if (i == PROFILE_MOST_COUNTERS)
        return;
    if (i == tallies->series_count)
        *APPEND(tallies->series, tallies->series_count) = (struct series){member, .latest = value};
    struct series *series = &tallies->series[i];
    series->readings++;
    if (value <= series->latest)
        return;
    add_at(&series->self, open, value - series->latest);
    series->latest = value;
}

static void count_readings(struct tallies *tallies, const struct event *event, uint32_t open)
{
    for (uint32_t i = 0; i < event->count; i++) {
        const struct definition *member = trace_metric_member(tallies->trace, event->fields[0], i);
        if (member && member->member.accumulates && event->types[i] != OTF2_TYPE_DOUBLE)
            count_reading(tallies, member, event->values[i].unsigned_int, open);
    }
}

static uint64_t bytes_of(const struct event *event)
{
    switch (event->kind) {
    case EVENT_IO_COMPLETE:
        return event->fields[1] == OTF2_UNDEFINED_UINT64 ? 0 : event->fields[1];
    case EVENT_RMA_PUT:
    case EVENT_RMA_GET:
        return event->fields[2];
    case EVENT_MPI_SEND:
    case EVENT_MPI_ISEND:
    case EVENT_MPI_RECV:
    case EVENT_MPI_IRECV:
        return event->fields[3];
    case EVENT_MPI_COLLECTIVE_END:
    case EVENT_COLLECTIVE_COMPLETE:
    case EVENT_RMA_ATOMIC:
        return event->fields[3] + event->fields[4];
    default:
        return 0;
    }
}

void tallies_count(struct tallies *tallies, const struct event *event, uint32_t open)
{
    uint64_t bytes = bytes_of(event);
    if (bytes)
        add_at(&tallies->bytes, open, bytes);
    if (event->kind == EVENT_MPI_SEND || event->kind == EVENT_MPI_ISEND)
        count_message(tallies, event);
    else if (event->kind == EVENT_METRIC)
        count_readings(tallies, event, open);
    else
        io_tallies_count(&tallies->io, tallies->trace, event, open);
}

/* A profile's counts are integers, so a scale goes into the unit. Score-P's for a count is "#". */
static char *unit_of(const struct definition *member)
{
    const char *unit = strcmp(member->member.unit, "#") == 0 ? "" : member->member.unit;
    return member->member.scale == 1
               ? copy_text(unit)
               : format_text("%.10g%s%s", member->member.scale, *unit ? " " : "", unit);
}

/* One that is read only now and then cannot be shared out among the calls. */
static void store_series(const struct series *series, struct profile *profile,
                         struct profile_thread *thread, uint64_t calls)
{
    if (series->readings < calls || profile->counter_count == PROFILE_MOST_COUNTERS)
        return;
    char *unit = unit_of(series->member);
    uint32_t counter = profile_add_counter(
        profile, &(struct profile_counter){(char *)series->member->name, unit, "", false});
    free(unit);
    for (uint32_t i = 0; i < thread->column_count; i++)
        if (thread->columns[i].counter == counter)
            return;
    uint64_t *totals = allocate(thread->node_count, sizeof *totals);
    for (uint32_t i = thread->node_count; i-- > 0;) {
        totals[i] += value_of(&series->self, i);
        if (thread->nodes[i].parent != PROFILE_NO_NODE)
            totals[thread->nodes[i].parent] += totals[i];
    }
    *APPEND(thread->columns, thread->column_count) = (struct profile_column){counter, totals};
}

/* A trace has no return addresses, so the calling region stands for the site. */
static uint32_t add_site(struct profile *profile, const struct profile_thread *thread,
                         const struct profile_node *node)
{
    struct profile_site site = {node->region, "", "", 0, "", UINT64_MAX};
    if (node->parent != PROFILE_NO_NODE) {
        site.offset = thread->nodes[node->parent].region;
        site.caller = profile->regions[site.offset].name;
    }
    return profile_add_site(profile, &site);
}

void tallies_store(const struct tallies *tallies, struct profile *profile,
                   struct profile_process *process)
{
    struct profile_thread *thread = &process->threads[process->thread_count - 1];
    uint64_t calls = 0;
    for (uint32_t i = 0; i < thread->node_count; i++) {
        const struct profile_node *node = &thread->nodes[i];
        calls += node->calls;
        if (role_is_mpi(profile->regions[node->region].role))
            *APPEND(process->site_uses, process->site_use_count) =
                (struct profile_site_use){add_site(profile, thread, node), node->calls,
                                          node->total_ns, value_of(&tallies->bytes, i)};
    }
    for (uint32_t i = 0; calls && i < tallies->series_count; i++)
        store_series(&tallies->series[i], profile, thread, calls);
    for (uint32_t i = 0; i < tallies->messages_count; i++)
        *APPEND(process->messages, process->messages_count) = tallies->messages[i];
    io_tallies_store(&tallies->io, profile, process);
}

void tallies_free(struct tallies *tallies)
{
    for (uint32_t i = 0; i < tallies->series_count; i++)
        free(tallies->series[i].self.values);
    free(tallies->series);
    free(tallies->bytes.values);
    free(tallies->messages);
    keys_free(&tallies->message_keys);
    io_tallies_free(&tallies->io);
}
