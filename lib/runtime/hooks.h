/* The hot path: one clock read, one step in the call tree, one word in the buffer. */
#ifndef FURROW_RUNTIME_HOOKS_H
#define FURROW_RUNTIME_HOOKS_H

#include "base/compiler.h"
#include "runtime/muting.h"
#include "runtime/stack.h"

/* A macro, as it describes the function that it stands in. */
#define THIS_CALL(subject, return_address)                                                     \
    ((struct call){(uintptr_t)(subject), (uintptr_t)__builtin_return_address(0), CALLERS_SP(), \
                   (uintptr_t)(return_address)})

/* False if the program's calls go to another library's hooks, such as the C library's stubs. */
bool hooks_are_bound(void);

bool is_hook(uintptr_t address);

/* 0 stands for a region, but is also the return address at the base of a hand-made stack. */
ALWAYS_INLINE uintptr_t never_zero(uintptr_t return_address)
{
    return return_address ? return_address : 1;
}

/* These take a struct call apart, which keeps it out of memory on the fast path. */
void enter_slowly(uintptr_t subject, uintptr_t pc, uintptr_t sp, uintptr_t return_address,
                  uint64_t ticks);
void leave_slowly(uintptr_t subject, uintptr_t pc, uintptr_t sp, uintptr_t return_address,
                  uint64_t ticks);

/* One comparison rules out a new thread, a forked child, a pause, the end of the run, an unloaded
 * library, and a signal handler on top of a hook. Returns what to restore the gate to, or 0. */
ALWAYS_INLINE uintptr_t gate_pass(struct thread *thread, uintptr_t sp, bool calls_out)
{
    uintptr_t open =
        __atomic_load_n(&process.epoch, __ATOMIC_RELAXED) + (calls_out ? GATE_CALLS_OUT : 0);
    if (UNLIKELY(thread->gate != open))
        return 0;
    thread->gate = sp;
    SIGNAL_FENCE();
    return open;
}

/* The gate, for what needs no edge. NULL if nothing can be recorded. */
ALWAYS_INLINE struct thread *gate_claim(uintptr_t *epoch)
{
    uintptr_t sp = CALLERS_SP();
    *epoch = gate_pass(current_thread, sp, false);
    return LIKELY(*epoch) ? current_thread : thread_claim(sp, false);
}

ALWAYS_INLINE void gate_release(struct thread *thread, uintptr_t epoch)
{
    if (LIKELY(epoch))
        PUBLISH(thread->gate, epoch);
    else
        thread_release(thread);
}

/* Read only once the call is known to be recorded: a muted function's hook must not pay for it. */
ALWAYS_INLINE uint64_t read_clock(uint64_t given_ticks, bool calls_out)
{
    if (given_ticks != TICKS_NOW)
        return given_ticks;
    return calls_out ? clock_now() : clock_cpu_ticks();
}

ALWAYS_INLINE bool try_enter(struct thread *thread, const struct call *call, uint64_t ticks,
                             bool calls_out)
{
    struct frame *top = thread->top;
    uint64_t site = site_of(call);
    const struct edge *edge = tree_edge(thread, site, top->node);
    if (UNLIKELY(!edge_fits(edge, top->sp - call->sp) || top == thread->last_frame))
        return false;
    struct frame *frame = top + 1;
    frame_describe(frame, call, site);
    frame->size = edge->frame_size;
    frame->node = edge->target;
    frame->region = thread->nodes[frame->node].region;
    ticks = read_clock(ticks, calls_out);
    if (UNLIKELY(!timeline_is_ready(thread, ticks)))
        return false;
    stack_push(thread, frame, ticks, calls_out);
    return true;
}

ALWAYS_INLINE bool try_leave(struct thread *thread, const struct call *call, uint64_t ticks,
                             bool calls_out)
{
    struct frame *top = thread->top;
    if (UNLIKELY(call->return_address ? !frame_is_left_by(top, call)
                                      : top->subject != call->subject))
        return false;
    ticks = read_clock(ticks, calls_out);
    if (UNLIKELY(!timeline_is_ready(thread, ticks)))
        return false;
    stack_pop(thread, top, ticks, calls_out);
    return true;
}

ALWAYS_INLINE bool try_call(const struct call *call, bool is_enter, uint64_t ticks, bool calls_out)
{
    struct thread *thread = current_thread;
    /* The loader calls ifunc resolvers before it gives thread-local variables their values. */
    if (UNLIKELY(!thread))
        return true;
    uintptr_t open = gate_pass(thread, call->sp, calls_out);
    if (UNLIKELY(!open))
        return false;
    bool done = is_enter ? try_enter(thread, call, ticks, calls_out)
                         : try_leave(thread, call, ticks, calls_out);
    PUBLISH(thread->gate, open);
    return done;
}

ALWAYS_INLINE bool is_muted_site(const struct call *call)
{
    struct thread *thread = current_thread;
    uintptr_t open = gate_pass(thread, call->sp, thread->gate & GATE_CALLS_OUT);
    if (!open)
        return false;
    bool is_muted = muting_has_nothing_to_do(thread, call);
    PUBLISH(thread->gate, open);
    return is_muted;
}

ALWAYS_INLINE void record_call_at(struct call call, bool is_enter, uint64_t ticks)
{
    if (UNLIKELY(!try_call(&call, is_enter, ticks, false)))
        (is_enter ? enter_slowly : leave_slowly)(call.subject, call.pc, call.sp,
                                                 call.return_address, ticks);
}

ALWAYS_INLINE void record_call(struct call call, bool is_enter)
{
    record_call_at(call, is_enter, TICKS_NOW);
}

#endif
