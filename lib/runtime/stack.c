#include "runtime/stack.h"

#include "runtime/links.h"
#include "runtime/misuse.h"
#include "runtime/muting.h"
#include "runtime/throttle.h"

#include <sys/param.h>

#define FIRST_FRAMES 256U

static size_t frame_capacity(const struct thread *thread)
{
    return thread->frames ? (size_t)(thread->last_frame - thread->frames) + 2 : 0;
}

/* One frame beyond the last stays spare, for stack_repair() to look at. */
static bool grow_frames(struct thread *thread)
{
    size_t capacity = frame_capacity(thread);
    size_t larger = MAX(2 * capacity, FIRST_FRAMES);
    size_t depth = thread->frames ? (size_t)(thread->top - thread->frames) : 0;
    struct shield shield;
    shield_raise(&shield);
    struct frame *frames =
        pages_grow(thread->frames, capacity * sizeof *frames, larger * sizeof *frames);
    if (frames) {
        thread->frames = frames;
        thread->top = frames + depth;
        thread->last_frame = frames + larger - 2;
    }
    shield_lower(&shield);
    return frames;
}

bool stack_create(struct thread *thread)
{
    return grow_frames(thread);
}

void stack_free(struct thread *thread)
{
    pages_give_back(thread->frames, frame_capacity(thread) * sizeof *thread->frames);
}

static const char *region_name(uintptr_t subject)
{
    return definition_name((const struct definition *)subject);
}

static bool is_users(uintptr_t region)
{
    return ((const struct definition *)region)->head.kind == DEFINITION_REGION;
}

/* Kokkos begins its regions in functions of its headers, which are instrumented with the program.
 */
static bool may_outlive_function(uintptr_t region)
{
    return is_users(region) || role_is_kokkos(((const struct definition *)region)->role);
}

static void warn_never_ended(const struct frame *region)
{
    if (is_users(region->subject))
        warn_of_misuse("region \"%.200s\" was never ended", region_name(region->subject));
}

void stack_warn_of_open_region(const struct thread *thread)
{
    if (thread->top > thread->frames && frame_is_region(thread->top))
        warn_never_ended(thread->top);
}

void stack_close_down_to(struct thread *thread, const struct frame *survivor, uint64_t ticks)
{
    while (thread->top > survivor) {
        if (thread->top->node == NODE_HIDDEN)
            thread->top--;
        else
            stack_pop(thread, thread->top, timeline_prepare(thread, ticks), true);
    }
}

void stack_close_all(struct thread *thread)
{
    /* The caller of a thread that is long dead must not lend it its own time. */
    stack_close_down_to(thread, thread->frames,
                        thread == current_thread ? clock_now() : thread->slot->last_ticks);
}

bool stack_open_frame(struct thread *thread, uint64_t ticks)
{
    struct frame *frame = thread->top + 1;
    if (thread->is_paused) {
        frame->node = NODE_HIDDEN;
        SIGNAL_FENCE();
        thread->top = frame;
        return true;
    }
    frame->node =
        tree_child(thread, thread->top->node, frame->region, (size_t)(frame - thread->frames));
    if (frame->node == NODE_ROOT) {
        process_count_loss(LOSS_NO_MEMORY);
        return false;
    }
    stack_push(thread, frame, timeline_prepare(thread, ticks), true);
    return true;
}

/* Opens closed frames again, on the present top. Each call is counted with its last piece. */
static void reopen(struct thread *thread, const struct frame *first, const struct frame *last,
                   uint64_t ticks)
{
    for (const struct frame *old = first; old <= last; old++) {
        struct frame moved = *old;
        if (is_silenced(definition_numbered(moved.region)))
            continue;
        if (frame_is_region(&moved)) {
            moved.sp = thread->top->sp;
            moved.site = thread->top->site;
        }
        thread->top[1] = moved;
        if (stack_open_frame(thread, ticks) && !thread->is_paused && moved.node != NODE_HIDDEN)
            thread->nodes[moved.node].calls--;
    }
}

void stack_reveal(struct thread *thread, uint64_t ticks)
{
    struct frame *last = thread->top;
    while (thread->top->node == NODE_HIDDEN)
        thread->top--;
    reopen(thread, thread->top + 1, last, ticks);
}

/* Ends a frame in the middle of the stack. Those above it go on under its parent, as new pieces. */
static void lift_out(struct thread *thread, struct frame *frame, uint64_t ticks)
{
    const struct frame *last = thread->top;
    stack_close_down_to(thread, frame - 1, ticks);
    reopen(thread, frame + 1, last, ticks);
}

void stack_drop_muted(struct thread *thread)
{
    struct frame *frame = thread->frames + 1;
    while (frame <= thread->top && !is_silenced(definition_numbered(frame->region)))
        frame++;
    if (frame <= thread->top)
        lift_out(thread, frame, clock_now());
}

void stack_repair(struct thread *thread)
{
    uint32_t half_done = thread->top[1].node;
    if (half_done != NODE_HIDDEN && stopwatch_runs(thread->nodes[half_done].ticks))
        thread->nodes[half_done].ticks =
            stopwatch_stopped(thread->nodes[half_done].ticks, thread->slot->last_ticks);
    measures_repair(thread, half_done);
    timeline_put_sync(thread);
    stack_reveal(thread, thread->slot->last_ticks);
}

void stack_close_skipped(struct thread *thread, const struct call *call)
{
    struct edge link;
    if (thread->top->sp)
        find_link(thread, call, TICKS_NOW, &link);
}

void stack_enter(struct thread *thread, const struct call *call, uint64_t ticks)
{
    struct edge edge;
    if (call->return_address && muting_swallows_enter(thread, call))
        return;
    if (!find_link(thread, call, ticks, &edge) ||
        (thread->top == thread->last_frame && !grow_frames(thread))) {
        process_count_loss(LOSS_NO_MEMORY);
        return;
    }
    struct frame *frame = thread->top + 1;
    edge.site = site_of(call);
    edge.parent = thread->top->node;
    frame_describe(frame, call, edge.site);
    frame->region = edge.target;
    frame->size = edge.frame_size;
    if (thread->is_paused && call->return_address)
        throttle_paused_call(thread, definition_numbered(frame->region));
    if (stack_open_frame(thread, thread->is_paused ? ticks : ticks_or_now(ticks)) &&
        !thread->is_paused) {
        edge.target = frame->node;
        tree_cache_edge(thread, &edge);
    }
}

void stack_count_call(struct thread *thread, const struct call *call, uint64_t start, uint64_t end)
{
    struct edge link;
    if (thread->is_paused || !find_link(thread, call, start, &link))
        return;
    uint32_t node = tree_child(thread, thread->top->node, link.target,
                               (size_t)(thread->top - thread->frames) + 1);
    /* Calls that it made back into the program have been given their time already. */
    start = MAX(start, thread->slot->last_ticks);
    node_open(&thread->nodes[node], start);
    thread->nodes[node].ticks = stopwatch_stopped(thread->nodes[node].ticks, MAX(start, end));
}

/* A realigned frame varies in size, so a tail jump is also known by what it has popped. */
static struct frame *frame_left_by(const struct thread *thread, const struct call *call)
{
    struct frame *popped = NULL;
    for (struct frame *frame = thread->top; frame > thread->frames; frame--) {
        if (popped && frame->sp >= call->sp)
            break;
        if (frame_is_left_by(frame, call))
            return frame;
        if (is_tail_jump(call) && frame->subject == call->subject &&
            frame->return_address == call->return_address)
            popped = frame;
    }
    return popped;
}

static bool is_open_directly_below(const struct frame *region, const struct frame *function)
{
    for (const struct frame *below = function - 1; below->subject && frame_is_region(below);
         below--)
        if (below->subject == region->subject)
            return true;
    return false;
}

/* Regions that the function itself began go on in its caller, as a start_timer() would want.
 * One that is open there already lacks an end, and would pile up. */
void stack_leave_function(struct thread *thread, const struct call *call, uint64_t ticks)
{
    struct frame *function = frame_left_by(thread, call);
    if (!function) {
        muting_swallow_leave(thread, call);
        return;
    }
    struct frame *kept = function;
    for (; kept < thread->top && frame_is_region(kept + 1) && may_outlive_function(kept[1].subject);
         kept++) {
        if (is_open_directly_below(kept + 1, function)) {
            warn_never_ended(kept + 1);
            break;
        }
    }
    stack_close_down_to(thread, kept, ticks);
    lift_out(thread, function, ticks);
}

void stack_leave_region(struct thread *thread, const struct call *call, uint64_t ticks)
{
    if (thread->top->subject != call->subject)
        stack_close_skipped(thread, call);
    const struct frame *inner_region = NULL;
    struct frame *region = thread->top;
    for (; region > thread->frames && region->subject != call->subject; region--)
        if (frame_is_region(region) && is_users(region->subject))
            inner_region = region;
    if (region == thread->frames) {
        /* A forked child starts with an empty stack, and may end its parent's regions. */
        if (process.generation == 1 && is_users(call->subject))
            warn_of_misuse("region \"%.200s\" was ended, but is not open on this thread",
                           region_name(call->subject));
        return;
    }
    if (inner_region && is_users(call->subject))
        warn_of_misuse("region \"%.200s\" was ended before \"%.200s\", which began inside it",
                       region_name(call->subject), region_name(inner_region->subject));
    lift_out(thread, region, ticks);
}
