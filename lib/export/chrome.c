/* The Trace Event Format of Chrome and Perfetto. Its events may come in any order of threads. */
#include "base/memory.h"
#include "base/text.h"
#include "export/reading.h"
#include "trace/traffic.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* More than any event takes, names apart. */
#define EVENT_SIZE 256

/* Viewers give pid 0 and tid 0 to the kernel's idle task, and want tids unique in the trace. */
#define IDS "\"pid\":%" PRIu64 ",\"tid\":%" PRIu32
#define IDS_OF(trace, index) (uint64_t)(trace)->locations[index].process + 1, (index) + 1

struct exporter {
    struct reading reading;
    struct output *output;
    struct traffic *traffic;
    struct name {
        char *json;
        size_t length;
        bool matches;
    } *regions; /* by the definitions' index */
    struct piece flows;
    uint64_t flow_count;
};

struct track {
    struct exporter *exporter;
    const struct export_options *options;
    const struct trace *trace;
    uint32_t location;
    char ids[64];
    struct piece piece;
    const struct name **stack; /* NULL for a call that is not shown */
    size_t depth, capacity;
    enum { BEFORE, WITHIN, AFTER } window;
    bool is_shown;
    uint64_t ns;
    uint64_t call_ns; /* of the latest enter or leave */
    struct keys members;
    struct sample {
        uint64_t ns;
        double value;
    } *samples; /* the latest of each of `members` */
    uint32_t sample_count;
};

static char *put_microseconds(char *to, uint64_t ns)
{
    return put_digits(stpcpy(put_number(to, ns / 1000), "."), ns % 1000, 3);
}

/* Up to where the name goes, with room for `more` bytes beyond the usual. */
static char *begin_event(struct track *track, const char *phase, uint64_t ns, size_t more)
{
    char *to = stpcpy(stpcpy(piece_begin(&track->piece, EVENT_SIZE + more), ",\n{\"ph\":"), phase);
    to = put_microseconds(stpcpy(stpcpy(to, track->ids), ",\"ts\":"), ns);
    return stpcpy(to, ",\"name\":");
}

static void write_call(struct track *track, bool begins, const struct name *name, uint64_t ns)
{
    if (!name)
        return;
    char *to = begin_event(track, begins ? "\"B\"," : "\"E\",", ns, name->length);
    piece_end(&track->piece, stpcpy(mempcpy(to, name->json, name->length), ",\"cat\":\"call\"}"));
}

static void write_named(struct track *track, const char *phase, uint64_t ns, const char *name,
                        const char *rest)
{
    char *json = text_escape(name, TEXT_JSON);
    char *to = begin_event(track, phase, ns, strlen(json));
    piece_end(&track->piece, stpcpy(stpcpy(to, json), rest));
    free(json);
}

static void end_calls(struct track *track, uint64_t ns)
{
    for (size_t i = track->depth; track->window == WITHIN && i-- > 0;)
        write_call(track, false, track->stack[i], ns);
    track->window = AFTER;
}

/* Calls that reach over an edge of the window are cut there. */
static void move_to(struct track *track, uint64_t ns)
{
    track->ns = ns;
    if (track->window == BEFORE && ns >= track->options->from_ns) {
        for (size_t i = 0; i < track->depth; i++)
            write_call(track, true, track->stack[i], track->options->from_ns);
        track->window = WITHIN;
    }
    if (track->window == WITHIN && ns > track->options->to_ns)
        end_calls(track, track->options->to_ns);
}

static void enter(struct track *track, uint64_t region)
{
    static const struct name undefined = {"\"(undefined region)\"",
                                          sizeof "\"(undefined region)\"" - 1, true};
    const struct definition *defined = trace_find(track->trace, DEF_REGION, region);
    const struct name *name =
        defined ? &track->exporter->regions[defined - track->trace->definitions[DEF_REGION].items]
                : &undefined;
    if (!name->matches || !selection_has_depth(&track->options->selection, track->depth))
        name = NULL;
    if (track->depth == track->capacity)
        (void)APPEND(track->stack, track->capacity);
    track->stack[track->depth++] = name;
    if (track->window == WITHIN)
        write_call(track, true, name, track->ns);
}

static void leave(struct track *track)
{
    if (!track->depth)
        return;
    track->depth--;
    if (track->window == WITHIN)
        write_call(track, false, track->stack[track->depth], track->ns);
}

/* Counters belong to a process, so a thread's has the thread in its name. */
static void write_counter(struct track *track, const struct definition *member, uint64_t ns,
                          double value)
{
    if (!isfinite(value))
        return;
    uint32_t thread = track->trace->locations[track->location].thread;
    char *name = format_text(thread ? "%s%s (thread %u)" : "%s%s", member->name,
                             member->member.accumulates ? " per second" : "", thread);
    char rest[96];
    snprintf(rest, sizeof rest, ",\"cat\":\"counter\",\"args\":{\"value\":%.15g}}", value);
    write_named(track, "\"C\",", ns, name, rest);
    free(name);
}

/* A running total only ever rises; its rate shows where the counts fall. */
static void write_rate(struct track *track, const struct definition *member, double total)
{
    uint32_t index = keys_add(&track->members, &member->id, sizeof member->id);
    struct sample now = {track->ns, total};
    if (index == track->sample_count)
        *APPEND(track->samples, track->sample_count) = now;
    struct sample *last = &track->samples[index];
    if (now.ns == last->ns)
        return;
    uint64_t start = MAX(last->ns, track->options->from_ns);
    if (track->is_shown && start < now.ns && start <= track->options->to_ns)
        write_counter(track, member, start,
                      (now.value - last->value) * 1e9 / (double)(now.ns - last->ns));
    *last = now;
}

static void write_counters(struct track *track, const struct event *event)
{
    for (uint32_t i = 0; i < event->count; i++) {
        const struct definition *member = trace_metric_member(track->trace, event->fields[0], i);
        if (member && member->member.accumulates)
            write_rate(track, member, metric_value(event, i, member));
        else if (member && track->window == WITHIN)
            write_counter(track, member, event->ns, metric_value(event, i, member));
    }
}

static void write_instant(struct track *track, const char *text)
{
    if (track->window == WITHIN)
        write_named(track, "\"i\",", track->ns, text, ",\"cat\":\"mark\",\"s\":\"t\"}");
}

/* Perfetto ties a flow to the call that is open at its time, so an event that shares its time with
 * the leave is drawn a nanosecond sooner. DevTools wants an event of the flow's own category. */
static void communicate(struct track *track, const struct event *event)
{
    uint64_t ns = event->ns - (event->ns > track->call_ns);
    bool sends = event->kind == EVENT_MPI_SEND || event->kind == EVENT_MPI_ISEND;
    if (track->window == WITHIN && ns >= track->options->from_ns &&
        (sends || event->kind == EVENT_MPI_RECV || event->kind == EVENT_MPI_IRECV)) {
        char *to = stpcpy(begin_event(track, "\"i\",", ns, 0), sends ? "\"send\"" : "\"receive\"");
        to = stpcpy(to, ",\"cat\":\"message\",\"s\":\"t\",\"args\":{\"bytes\":");
        to = put_number(stpcpy(put_number(to, event->fields[3]), ",\"tag\":"), event->fields[2]);
        piece_end(&track->piece, stpcpy(to, "}}"));
    }
    traffic_add(track->exporter->traffic, track->location, event, ns);
}

/* A message that starts in the window may be completed long after it, so reading goes on. */
static bool on_event(void *data, const struct event *event)
{
    struct track *track = data;
    move_to(track, event->ns);
    if (event->kind == EVENT_ENTER)
        enter(track, event->fields[0]);
    else if (event->kind == EVENT_LEAVE)
        leave(track);
    else if (event->kind == EVENT_METRIC)
        write_counters(track, event);
    else if (trace_is_mark(track->trace, event))
        write_instant(track, trace_name(track->trace, DEF_STRING, event->fields[1]));
    else if (event->kind == EVENT_MEASUREMENT)
        write_instant(track, event->fields[0] == OTF2_MEASUREMENT_OFF ? "recording stops"
                                                                      : "recording resumes");
    if (traffic_wants(event->kind))
        communicate(track, event);
    if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE)
        track->call_ns = event->ns;
    return !track->exporter->output->failure &&
           (track->window != AFTER || track->trace->definitions[DEF_COMM].count);
}

/* Takes over `name`. */
static void write_title(struct track *track, const char *of, char *name, uint32_t order)
{
    char *json = text_escape(name, TEXT_JSON);
    const char *head = ",\n{\"ph\":\"M\",\"cat\":\"__metadata\",\"ts\":0,";
    char *text = format_text("%s%s,\"name\":\"%s_name\",\"args\":{\"name\":%s}}"
                             "%s%s,\"name\":\"%s_sort_index\",\"args\":{\"sort_index\":%u}}",
                             head, track->ids, of, json, head, track->ids, of, order);
    piece_add(&track->piece, text);
    free(text);
    free(json);
    free(name);
}

static void write_titles(struct track *track)
{
    const struct location *it = &track->trace->locations[track->location];
    write_title(track, "process",
                format_text("process %u%s%s", it->process, *it->host ? " on " : "", it->host),
                it->process);
    write_title(track, "thread",
                format_text("thread %u%s%s", it->thread, *it->name ? ": " : "", it->name),
                it->thread);
}

static void export_location(void *data, uint32_t index)
{
    struct exporter *exporter = data;
    struct reading *reading = &exporter->reading;
    struct track track = {exporter, reading->options, &reading->trace, index,
                          .piece = {.output = exporter->output}};
    snprintf(track.ids, sizeof track.ids, IDS, IDS_OF(track.trace, index));
    track.is_shown = reading_selects(reading, index);
    if (track.is_shown)
        write_titles(&track);
    else
        track.window = AFTER;
    /* The other threads' messages count in the order of this process's. */
    if (number_set_has(&track.options->selection.processes, track.trace->locations[index].process))
        trace_read_what_is_there(track.trace, index, on_event, &track, &reading->damage);
    end_calls(&track, track.ns);
    traffic_end(exporter->traffic, index, track.ns);
    piece_finish(&track.piece);
    keys_free(&track.members);
    free(track.samples);
    free(track.stack);
}

static void write_flow_end(struct exporter *exporter, const char *phase, uint32_t location,
                           uint64_t ns)
{
    char *to = piece_begin(&exporter->flows, EVENT_SIZE);
    to += sprintf(to,
                  ",\n{\"ph\":%s," IDS ",\"name\":\"message\",\"cat\":\"message\",\"id\":%" PRIu64
                  ",\"ts\":",
                  phase, IDS_OF(&exporter->reading.trace, location), exporter->flow_count);
    piece_end(&exporter->flows, stpcpy(put_microseconds(to, ns), "}"));
}

static bool is_in_view(const struct reading *reading, uint32_t location, uint64_t ns)
{
    return ns >= reading->options->from_ns && ns <= reading->options->to_ns &&
           reading_selects(reading, location);
}

/* An operation's step is the time at which it is drawn. */
static void on_message(void *data, const struct operation *send, const struct operation *receive)
{
    struct exporter *exporter = data;
    if (!is_in_view(&exporter->reading, send->location, send->start.step) ||
        !is_in_view(&exporter->reading, receive->end_location, receive->end.step))
        return;
    exporter->flow_count++;
    write_flow_end(exporter, "\"s\"", send->location, send->start.step);
    write_flow_end(exporter, "\"f\",\"bp\":\"e\"", receive->end_location, receive->end.step);
}

static struct name *escape_regions(const struct reading *reading)
{
    const struct definitions *regions = &reading->trace.definitions[DEF_REGION];
    struct name *names = allocate(regions->count, sizeof *names);
    for (uint32_t i = 0; i < regions->count; i++) {
        char *json = text_escape(regions->items[i].name, TEXT_JSON);
        names[i] =
            (struct name){json, strlen(json),
                          selection_has_name(&reading->options->selection, regions->items[i].name)};
    }
    return names;
}

static bool write_events(struct exporter *exporter, struct scratch *scratch, struct error *error)
{
    const struct trace *trace = &exporter->reading.trace;
    exporter->traffic = traffic_open(trace, scratch);
    exporter->regions = escape_regions(&exporter->reading);
    /* A first event that is always there lets every other start with its comma. */
    piece_add(
        &exporter->flows,
        "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{\"ph\":\"M\",\"cat\":\"__metadata\","
        "\"ts\":0,\"pid\":1,\"tid\":1,\"name\":\"version\",\"args\":{\"furrow\":\"" FURROW_VERSION
        "\"}}");
    piece_finish(&exporter->flows);
    trace_each_location(trace, export_location, exporter);
    bool done = traffic_match(exporter->traffic, &(struct traffic_handlers){.message = on_message},
                              exporter, exporter->reading.options->clock_error_ns, error);
    piece_add(&exporter->flows, "\n]}\n");
    piece_finish(&exporter->flows);
    for (uint32_t i = 0; i < trace->definitions[DEF_REGION].count; i++)
        free(exporter->regions[i].json);
    free(exporter->regions);
    traffic_close(exporter->traffic);
    return done;
}

bool export_chrome(struct output *output, const char *anchor_path,
                   const struct export_options *options, struct error *error)
{
    struct exporter exporter = {.output = output, .flows = {.output = output}};
    if (!reading_open(&exporter.reading, anchor_path, options, output, error))
        return false;
    struct scratch scratch;
    bool done = scratch_open(&scratch, error);
    if (done) {
        done = write_events(&exporter, &scratch, error);
        scratch_close(&scratch);
    }
    return reading_close(&exporter.reading, error) && done;
}
