#include "html/lanes.h"

#include "base/memory.h"
#include "trace/traffic.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* For all lanes together. */
#define MOST_LANES 1024
#define MOST_SPANS 480000
#define MOST_MESSAGES 30000
#define MOST_MARKS 10000
#define MOST_READINGS 36000

struct pass {
    struct lanes *lanes;
    const struct selection *selection;
    struct lane **lane_of; /* by location; NULL if it is not shown */
    struct traffic *traffic;
    uint32_t readings_each;
    struct damage damage;
};

struct walker {
    struct pass *pass;
    struct lane *lane;
    uint32_t location;
    uint64_t ns, depth, levels;
    struct {
        uint64_t start;
        uint32_t region;
    } stack[SPAN_LEVELS];
};

static bool is_selected(const struct selection *selection, const struct location *location)
{
    return selection_has_thread(selection, location->process, location->thread);
}

/* Of too many, whole processes are taken at even steps. */
static void choose_lanes(struct pass *pass)
{
    struct lanes *lanes = pass->lanes;
    const struct location *locations = lanes->trace.locations;
    for (uint32_t i = 0; i < lanes->trace.location_count; i++)
        lanes->wanted += is_selected(pass->selection, &locations[i]);
    lanes->items = allocate(MIN(lanes->wanted, MOST_LANES), sizeof *lanes->items);
    uint32_t step = howmany(MAX(lanes->wanted, 1), MOST_LANES), processes = 0, leader = NO_LOCATION;
    for (uint32_t i = 0; i < lanes->trace.location_count && lanes->count < MOST_LANES; i++) {
        if (!is_selected(pass->selection, &locations[i]))
            continue;
        processes += locations[i].leader != leader;
        leader = locations[i].leader;
        if ((processes - 1) % step)
            continue;
        pass->lane_of[i] = &lanes->items[lanes->count++];
        pass->lane_of[i]->location = &locations[i];
    }
}

/* Half of the room is shared equally, and half by the number of events. */
static void share_room(struct pass *pass)
{
    struct lanes *lanes = pass->lanes;
    uint32_t count = MAX(lanes->count, 1);
    uint32_t counters = MIN(MAX(lanes->trace.definitions[DEF_MEMBER].count, 1), LANE_COUNTERS);
    double events = 1;
    for (uint32_t i = 0; i < lanes->count; i++)
        events += (double)lanes->items[i].location->events;
    for (struct lane *lane = lanes->items; lane < lanes->items + lanes->count; lane++) {
        double share = (1.0 / count + (double)lane->location->events / events) / 2;
        lane->spans.most = (uint32_t)(MOST_SPANS * share);
        lane->marks.most = (uint32_t)(MOST_MARKS * share);
    }
    pass->readings_each = MOST_READINGS / count / counters;
    lanes->messages.most = MOST_MESSAGES;
}

static void enter(struct walker *walker, uint32_t region)
{
    if (walker->depth < walker->levels) {
        walker->stack[walker->depth].start = walker->ns;
        walker->stack[walker->depth].region = region;
    }
    walker->lane->is_too_deep |= walker->depth++ == SPAN_LEVELS;
}

static void leave(struct walker *walker)
{
    if (walker->depth && --walker->depth < walker->levels)
        spans_add(&walker->lane->spans, (uint32_t)walker->depth,
                  walker->stack[walker->depth].region, walker->stack[walker->depth].start,
                  walker->ns);
}

static void add_reading(struct walker *walker, const struct definition *member, double value)
{
    struct lane *lane = walker->lane;
    uint32_t i = 0;
    while (i < lane->counter_count && lane->counters[i].member != member)
        i++;
    if (i == LANE_COUNTERS) {
        lane->lacks_counters = true;
        return;
    }
    if (i == lane->counter_count)
        lane->counters[lane->counter_count++] =
            (struct lane_counter){member, {.most = walker->pass->readings_each}};
    readings_add(&lane->counters[i].readings, walker->ns, value);
}

static void add_readings(struct walker *walker, const struct event *event)
{
    for (uint32_t i = 0; i < event->count; i++) {
        const struct definition *member =
            trace_metric_member(&walker->pass->lanes->trace, event->fields[0], i);
        double value = member ? metric_value(event, i, member) : NAN;
        if (isfinite(value))
            add_reading(walker, member, value);
    }
}

static void add_mark(struct walker *walker, uint64_t text)
{
    sample_add(&walker->lane->marks, (struct pick){.ns = walker->ns, .value = text});
}

static bool on_event(void *data, const struct event *event)
{
    struct walker *walker = data;
    walker->ns = MIN(event->ns, LATEST_NS);
    if (event->kind != EVENT_ENTER && event->kind != EVENT_LEAVE && traffic_wants(event->kind))
        traffic_add(walker->pass->traffic, walker->location, event, 0);
    if (!walker->lane)
        return true;
    if (event->kind == EVENT_ENTER)
        enter(walker, (uint32_t)event->fields[0]);
    else if (event->kind == EVENT_LEAVE)
        leave(walker);
    else if (event->kind == EVENT_METRIC)
        add_readings(walker, event);
    else if (event->kind == EVENT_MEASUREMENT)
        add_mark(walker, event->fields[0] == OTF2_MEASUREMENT_OFF ? MARK_PAUSE : MARK_RESUME);
    else if (trace_is_mark(&walker->pass->lanes->trace, event))
        add_mark(walker, event->fields[1]);
    return true;
}

/* Locations that are not shown are still read for their messages, or pairs would go astray. */
static void read_location(void *data, uint32_t index)
{
    struct pass *pass = data;
    const struct trace *trace = &pass->lanes->trace;
    uint32_t depth = pass->selection->depth;
    struct walker walker = {pass, pass->lane_of[index], index,
                            .levels = depth ? MIN(depth, SPAN_LEVELS) : SPAN_LEVELS};
    if (walker.lane || trace->definitions[DEF_COMM].count)
        trace_read_what_is_there(trace, index, on_event, &walker, &pass->damage);
    while (walker.depth)
        leave(&walker);
    traffic_end(pass->traffic, index, walker.ns);
}

static void on_message(void *data, const struct operation *send, const struct operation *receive)
{
    struct pass *pass = data;
    const struct lane *from = pass->lane_of[send->location];
    const struct lane *to = pass->lane_of[receive->end_location];
    if (from && to)
        sample_add(&pass->lanes->messages,
                   (struct pick){0, MIN(send->start.ns, LATEST_NS), MIN(receive->end.ns, LATEST_NS),
                                 send->bytes, (uint32_t)(from - pass->lanes->items),
                                 (uint32_t)(to - pass->lanes->items)});
}

bool lanes_read(struct lanes *lanes, const char *anchor_path, const struct selection *selection,
                uint64_t clock_error_ns, struct error *error)
{
    struct trace trace;
    struct scratch scratch;
    *lanes = (struct lanes){};
    if (!scratch_open(&scratch, error))
        return false;
    if (!trace_open(&trace, anchor_path, error)) {
        scratch_close(&scratch);
        return false;
    }
    lanes->trace = trace;
    struct pass pass = {lanes, selection, allocate(trace.location_count, sizeof *pass.lane_of),
                        .traffic = traffic_open(&lanes->trace, &scratch)};
    choose_lanes(&pass);
    share_room(&pass);
    trace_each_location(&lanes->trace, read_location, &pass);
    bool done = traffic_match(pass.traffic, &(struct traffic_handlers){.message = on_message},
                              &pass, clock_error_ns, error);
    traffic_close(pass.traffic);
    scratch_close(&scratch);
    free(pass.lane_of);
    return done && damage_is_absent(&pass.damage, error);
}

void lanes_free(struct lanes *lanes)
{
    for (uint32_t i = 0; i < lanes->count; i++) {
        struct lane *lane = &lanes->items[i];
        free(lane->spans.items);
        free(lane->marks.items);
        for (uint32_t c = 0; c < lane->counter_count; c++)
            free(lane->counters[c].readings.items);
    }
    free(lanes->items);
    free(lanes->messages.items);
    trace_close(&lanes->trace);
}
