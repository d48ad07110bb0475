/* Folded stacks: a line for each call path, with its self time in nanoseconds. */
#include "base/memory.h"
#include "base/text.h"
#include "export/reading.h"
#include "profile/call_tree.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Every line repeats its whole path, so deep recursion would fill the disk. */
#define DEFAULT_DEPTH 1000

/* The calls of all threads. A node's region is the number of its name. */
struct folding {
    const struct export_options *options;
    struct keys names;
    struct call_tree tree;
};

static uint32_t add_frame(struct folding *folding, uint32_t parent, const char *name)
{
    return call_tree_child(&folding->tree, parent, keys_add_text(&folding->names, name));
}

static uint32_t add_thread_frames(struct folding *folding, uint32_t process, uint32_t thread)
{
    if (!folding->options->per_thread)
        return PROFILE_NO_NODE;
    char name[32];
    snprintf(name, sizeof name, "process %u", process);
    uint32_t parent = add_frame(folding, PROFILE_NO_NODE, name);
    snprintf(name, sizeof name, "thread %u", thread);
    return add_frame(folding, parent, name);
}

/* `nodes` have total times, the folding's tree self times. */
static void add_calls(struct folding *folding, uint32_t root, const struct profile_node *nodes,
                      uint32_t count, const char *(*name_of)(const void *, uint32_t),
                      const void *source)
{
    uint32_t most = folding->options->selection.depth;
    struct {
        uint32_t node, depth;
    } *folded = allocate(count, sizeof *folded);
    for (uint32_t i = 0; i < count; i++) {
        bool is_outermost = nodes[i].parent == PROFILE_NO_NODE;
        uint32_t parent = is_outermost ? root : folded[nodes[i].parent].node;
        folded[i].depth = is_outermost ? 1 : folded[nodes[i].parent].depth + 1;
        if (folded[i].depth > (most ? most : DEFAULT_DEPTH))
            continue;
        folded[i].node = add_frame(folding, parent, name_of(source, nodes[i].region));
        folding->tree.nodes[folded[i].node].total_ns += nodes[i].total_ns;
        if (!is_outermost)
            folding->tree.nodes[parent].total_ns -= nodes[i].total_ns;
    }
    free(folded);
}

/* The format has no quoting, so a semicolon is spelt out as control characters are. */
static void write_frame(struct piece *piece, const char *name)
{
    char *text = text_escape(*name ? name : "(no name)", TEXT_TERMINAL);
    char *to = piece_begin(piece, strlen(text) * strlen("\\x3b") + 1);
    for (const char *next = text; *next; next++)
        to = *next == ';' ? stpcpy(to, "\\x3b") : mempcpy(to, next, 1);
    piece_end(piece, to);
    free(text);
}

static void write_stack(struct piece *piece, const struct folding *folding, uint32_t node)
{
    const struct profile_node *nodes = folding->tree.nodes;
    uint32_t *path = NULL, depth = 0;
    for (uint32_t at = node; at != PROFILE_NO_NODE; at = nodes[at].parent)
        *APPEND(path, depth) = nodes[at].region;
    while (depth) {
        write_frame(piece, keys_get(&folding->names, path[--depth]));
        piece_add(piece, depth ? ";" : " ");
    }
    piece_end(piece,
              stpcpy(put_number(piece_begin(piece, NUMBER_TEXT_SIZE), nodes[node].total_ns), "\n"));
    free(path);
}

static void write_and_free(struct output *output, struct folding *folding)
{
    struct piece piece = {.output = output};
    bool *matches = allocate(folding->tree.count, sizeof *matches);
    for (uint32_t i = 0; i < folding->tree.count && !output->failure; i++) {
        const struct profile_node *node = &folding->tree.nodes[i];
        matches[i] = (node->parent != PROFILE_NO_NODE && matches[node->parent]) ||
                     selection_has_name(&folding->options->selection,
                                        keys_get(&folding->names, node->region));
        if (matches[i] && node->total_ns)
            write_stack(&piece, folding, i);
    }
    piece_finish(&piece);
    free(matches);
    keys_free(&folding->names);
    call_tree_free(&folding->tree);
}

static const char *name_in_profile(const void *profile, uint32_t region)
{
    return ((const struct profile *)profile)->regions[region].name;
}

bool export_folded_profile(struct output *output, const struct profile *profile,
                           const struct export_options *options, struct error *error)
{
    struct folding folding = {.options = options};
    bool any = false;
    for (uint32_t i = 0; i < profile->process_count; i++) {
        const struct profile_process *process = &profile->processes[i];
        for (uint32_t j = 0; j < process->thread_count; j++) {
            const struct profile_thread *thread = &process->threads[j];
            if (!selection_has_thread(&options->selection, process->number, thread->number))
                continue;
            any = true;
            add_calls(&folding, add_thread_frames(&folding, process->number, thread->number),
                      thread->nodes, thread->node_count, name_in_profile, profile);
        }
    }
    if (any)
        write_and_free(output, &folding);
    return any || fail(error, NOTHING_SELECTED);
}

/* One location's calls, with time standing still outside the window. */
struct window {
    struct reading *reading;
    struct call_tree tree;
    uint32_t open;
    uint64_t ns;
};

static void close_call(struct window *window)
{
    window->tree.nodes[window->open].total_ns += window->ns;
    window->open = window->tree.nodes[window->open].parent;
}

static bool on_event(void *data, const struct event *event)
{
    struct window *window = data;
    const struct export_options *options = window->reading->options;
    window->ns = MIN(MAX(event->ns, options->from_ns), options->to_ns);
    if (event->kind == EVENT_ENTER) {
        window->open = call_tree_child(&window->tree, window->open, (uint32_t)event->fields[0]);
        window->tree.nodes[window->open].total_ns -= window->ns;
    } else if (event->kind == EVENT_LEAVE && window->open != PROFILE_NO_NODE) {
        close_call(window);
    }
    return event->ns <= options->to_ns;
}

static void read_window(void *data, uint32_t index)
{
    /* Worked on as a copy: neighbours in the array would share cache lines between threads. */
    struct window *result = (struct window *)data + index, window = *result;
    if (reading_selects(window.reading, index))
        trace_read_what_is_there(&window.reading->trace, index, on_event, &window,
                                 &window.reading->damage);
    while (window.open != PROFILE_NO_NODE)
        close_call(&window);
    *result = window;
}

static const char *name_in_trace(const void *trace, uint32_t id)
{
    const struct definition *region = trace_find(trace, DEF_REGION, id);
    return region ? region->name : "(undefined region)";
}

bool export_folded_trace(struct output *output, const char *anchor_path,
                         const struct export_options *options, struct error *error)
{
    struct reading reading;
    if (!reading_open(&reading, anchor_path, options, output, error))
        return false;
    const struct trace *trace = &reading.trace;
    struct window *windows = allocate(trace->location_count, sizeof *windows);
    for (uint32_t i = 0; i < trace->location_count; i++)
        windows[i] = (struct window){&reading, .open = PROFILE_NO_NODE};
    trace_each_location(trace, read_window, windows);
    struct folding folding = {.options = options};
    for (uint32_t i = 0; i < trace->location_count; i++) {
        const struct location *location = &trace->locations[i];
        add_calls(&folding, add_thread_frames(&folding, location->process, location->thread),
                  windows[i].tree.nodes, windows[i].tree.count, name_in_trace, trace);
        call_tree_free(&windows[i].tree);
    }
    free(windows);
    write_and_free(output, &folding);
    return reading_close(&reading, error);
}
