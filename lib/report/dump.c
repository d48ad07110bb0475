/* Follows each location's stack, and decides which events are shown. */
#include "report/dump.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "report/dump_line.h"
#include "trace/progress.h"

#include <stdlib.h>

struct dump {
    struct labels labels;
    struct turns turns;
    uint32_t *selected, selected_count;
    bool is_damaged;
    struct error *error;
};

struct call {
    uint64_t region, ns;
};

struct walk {
    struct printer *printer;
    const struct dump_options *options;
    struct call *stack;
    size_t depth, capacity;
    size_t held; /* the depth inside a call whose line waits to see if it is a leaf; else 0 */
    struct call held_call;
};

static void release_held(struct walk *walk)
{
    if (!walk->held)
        return;
    const struct call *call = &walk->held_call;
    print_call(walk->printer, CALL_ENTER, call->region, call->ns, NO_DURATION, walk->held - 1);
    walk->held = 0;
}

static bool in_view(const struct walk *walk, const struct event *event)
{
    return event->ns >= walk->options->from_ns &&
           selection_has_depth(&walk->options->selection, walk->depth);
}

static bool shows_call(const struct walk *walk, const struct event *event)
{
    return in_view(walk, event) &&
           (!walk->options->selection.pattern ||
            printer_label(walk->printer, DEF_REGION, event->fields[0])->matches);
}

static void enter(struct walk *walk, const struct event *event)
{
    if (walk->depth == walk->capacity)
        APPEND(walk->stack, walk->capacity);
    bool shown = shows_call(walk, event);
    walk->stack[walk->depth++] = (struct call){event->fields[0], event->ns};
    if (!shown)
        return;
    release_held(walk);
    walk->held = walk->depth;
    walk->held_call = walk->stack[walk->depth - 1];
    if (walk->printer->json)
        release_held(walk);
}

static void leave(struct walk *walk, const struct event *event)
{
    const struct call *call = walk->depth ? &walk->stack[--walk->depth] : NULL;
    bool paired = call && call->region == event->fields[0], ends_held = walk->held > walk->depth;
    if (paired && ends_held) {
        walk->held = 0;
        print_call(walk->printer, CALL_WHOLE, call->region, call->ns, event->ns - call->ns,
                   walk->depth);
        return;
    }
    bool shown = shows_call(walk, event);
    if (shown || ends_held)
        release_held(walk);
    if (shown)
        print_call(walk->printer, CALL_LEAVE, event->fields[0], event->ns,
                   paired ? event->ns - call->ns : NO_DURATION, walk->depth);
}

static bool on_event(void *data, const struct event *event)
{
    struct walk *walk = data;
    if (event->ns > walk->options->to_ns)
        return false;
    if (event->kind == EVENT_ENTER) {
        enter(walk, event);
    } else if (event->kind == EVENT_LEAVE) {
        leave(walk, event);
    } else if (in_view(walk, event) && printer_wants(walk->printer, event)) {
        release_held(walk);
        print_event(walk->printer, event, walk->depth);
    }
    return !walk->printer->turn->turns->has_failed;
}

static void dump_location(void *data, size_t number)
{
    struct dump *dump = data;
    const struct trace *trace = dump->labels.trace;
    const struct location *location = &trace->locations[dump->selected[number]];
    struct turn turn = {.turns = &dump->turns, .number = number};
    struct walk walk = {.printer = printer_open(&turn, &dump->labels, location),
                        .options = dump->labels.options};
    struct error error;
    bool whole = dump->turns.has_failed || trace_read(trace, location, on_event, &walk, &error);
    release_held(&walk);
    printer_close(walk.printer);
    free(walk.stack);
    turn_wait(&turn);
    if (!whole && !dump->is_damaged)
        *dump->error = error;
    dump->is_damaged |= !whole;
    turn_pass(&turn);
}

static bool is_selected(const struct dump_options *options, const struct location *location)
{
    return number_set_has(&options->locations, location->id) &&
           selection_has_thread(&options->selection, location->process, location->thread);
}

bool dump_write(FILE *out, const char *anchor_path, const struct dump_options *options,
                struct error *error)
{
    struct trace trace;
    if (!trace_open(&trace, anchor_path, error))
        return false;
    progress_yield_to(fileno(out));
    struct dump dump = {.error = error};
    for (uint32_t i = 0; i < trace.location_count; i++)
        if (is_selected(options, &trace.locations[i]))
            *APPEND(dump.selected, dump.selected_count) = i;
    labels_init(&dump.labels, &trace, options);
    turns_init(&dump.turns, out, options->format == DUMP_JSON ? "" : "\n");
    run_in_parallel(dump.selected_count, dump_location, &dump);
    bool any = dump.selected_count || !trace.location_count ||
               fail(error, "the options select none of the trace's locations (it has %u)",
                    trace.location_count);
    labels_free(&dump.labels);
    free(dump.selected);
    trace_close(&trace);
    return any && !dump.is_damaged;
}
