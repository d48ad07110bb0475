/* A thread's open functions and regions: every case that the fast path leaves out. */
#ifndef FURROW_RUNTIME_STACK_H
#define FURROW_RUNTIME_STACK_H

#include "base/roles.h"
#include "runtime/definitions.h"
#include "runtime/measures.h"

bool stack_create(struct thread *thread);
void stack_free(struct thread *thread);

/* With TICKS_NOW, the time that it takes to learn a new call is kept out of that call. */
void stack_enter(struct thread *thread, const struct call *call, uint64_t ticks);
void stack_leave_function(struct thread *thread, const struct call *call, uint64_t ticks);
void stack_leave_region(struct thread *thread, const struct call *call, uint64_t ticks);

/* Opens the frame above the top, which is filled in but for its node. */
bool stack_open_frame(struct thread *thread, uint64_t ticks);

/* Adds a finished call to the tree, but not to the timeline. */
void stack_count_call(struct thread *thread, const struct call *call, uint64_t start, uint64_t end);

/* Closes the frames that a longjmp, an exception or a change of stacks has skipped. */
void stack_close_skipped(struct thread *thread, const struct call *call);
void stack_close_down_to(struct thread *thread, const struct frame *survivor, uint64_t ticks);
void stack_close_all(struct thread *thread);

/* After a pause: records the calls that began during it and are still open. */
void stack_reveal(struct thread *thread, uint64_t ticks);

/* The exit hooks of functions that have just been muted may never come. */
void stack_drop_muted(struct thread *thread);

/* After a signal handler has jumped out of a hook. */
void stack_repair(struct thread *thread);

void stack_warn_of_open_region(const struct thread *thread);

static inline bool frame_is_region(const struct frame *frame)
{
    return !frame->return_address;
}

static inline enum region_role frame_role(const struct frame *frame)
{
    return frame->subject && frame_is_region(frame)
               ? ((const struct definition *)frame->subject)->role
               : ROLE_FUNCTION;
}

/* Of an explicit task, or of the implicit one in a parallel region. */
static inline bool frame_is_task(const struct frame *frame)
{
    return frame_role(frame) == ROLE_OMP_TASK || frame_role(frame) == ROLE_OMP_PARALLEL;
}

/* An exit hook that is reached by a tail jump has the stack pointer of the function's caller. */
static inline bool is_tail_jump(const struct call *call)
{
    return call->pc == call->return_address;
}

/* The stack pointer tells the function's own frame from one of a deeper, skipped recursion.
 * An exit hook that is not told its function has the same one as the entry hook had. */
static inline bool frame_is_left_by(const struct frame *frame, const struct call *call)
{
    if (!call->subject)
        return frame->sp == call->sp && frame->return_address == call->return_address;
    return frame->subject == call->subject &&
           call->sp + !is_tail_jump(call) <= frame->sp + frame->size;
}

static inline void node_open(struct journal_node *node, uint64_t ticks)
{
    node->calls++;
    node->ticks = stopwatch_started(node->ticks, ticks);
}

/* In both directions the timeline is never shallower than the stack, and the frame above the top
 * names the only node that may be half done. stack_repair() relies on that. */
static inline void stack_push(struct thread *thread, struct frame *frame, uint64_t ticks,
                              bool may_measure)
{
    SIGNAL_FENCE();
    if (may_measure && thread->is_measuring)
        measures_put(thread, frame->node, ticks, true);
    timeline_put_enter(thread, frame->region, ticks);
    node_open(&thread->nodes[frame->node], ticks);
    SIGNAL_FENCE();
    thread->top = frame;
}

static inline void stack_pop(struct thread *thread, struct frame *frame, uint64_t ticks,
                             bool may_measure)
{
    if (may_measure && thread->is_measuring)
        measures_put(thread, frame->node, ticks, false);
    struct journal_node *node = &thread->nodes[frame->node];
    thread->top = frame - 1;
    SIGNAL_FENCE();
    timeline_put_leave(thread, ticks);
    node->ticks = stopwatch_stopped(node->ticks, ticks);
}

static inline void frame_describe(struct frame *frame, const struct call *call, uint64_t site)
{
    frame->subject = call->subject;
    frame->return_address = call->return_address;
    frame->sp = call->return_address ? call->sp : frame[-1].sp;
    frame->site = call->return_address ? site : frame[-1].site;
}

#endif
