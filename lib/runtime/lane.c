/* The lanes of wrapper.h. A lane is a thread's state with no thread behind it. */
#include "runtime/wrapper.h"

#include "runtime/stack.h"
#include "runtime/tree.h"

struct furrow_lane *furrow_wrapper_lane(uint32_t device, const char *name)
{
    if (!process_is_recording())
        return NULL;
    struct shield shield;
    shield_raise(&shield);
    struct thread *lane = thread_create_lane(device, name);
    shield_lower(&shield);
    return (struct furrow_lane *)lane;
}

/* A forked child must not write to its parent's lanes. */
static struct thread *usable(struct furrow_lane *lane)
{
    struct thread *thread = (struct thread *)lane;
    return thread && OBSERVE(process.phase) == PHASE_RECORDING &&
                   thread->generation == process.generation
               ? thread
               : NULL;
}

void furrow_wrapper_lane_begin(struct furrow_lane *lane, uint32_t work, uint64_t ticks)
{
    struct thread *thread = usable(lane);
    if (!thread || thread->top != thread->frames)
        return;
    thread->top[1].region = work;
    if (work == WRAPPER_NO_DEFINITION)
        process_count_loss(LOSS_NO_MEMORY);
    else
        stack_open_frame(thread, ticks);
}

void furrow_wrapper_lane_record(struct furrow_lane *lane, uint64_t ticks, enum record_type type,
                                const void *payload, size_t size)
{
    struct thread *thread = usable(lane);
    if (thread)
        timeline_put_record(thread, type, ticks, payload, size);
}

void furrow_wrapper_lane_end(struct furrow_lane *lane, uint64_t ticks, uint64_t bytes)
{
    struct thread *thread = usable(lane);
    if (!thread || thread->top == thread->frames)
        return;
    if (bytes)
        tree_tally(thread, NO_RECEIVER, bytes);
    stack_close_down_to(thread, thread->frames, ticks);
}

void furrow_wrapper_lane_add(struct furrow_lane *lane, uint32_t definition, uint64_t amount)
{
    struct thread *thread = usable(lane);
    uint32_t node = thread && definition != WRAPPER_NO_DEFINITION
                        ? tree_child(thread, NODE_ROOT, definition, 0)
                        : NODE_ROOT;
    if (node != NODE_ROOT)
        thread->nodes[node].ticks += 2 * amount;
}
