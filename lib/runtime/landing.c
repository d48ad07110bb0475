#include "runtime/landing.h"

#include "runtime/stack.h"

static const struct frame *function_at_or_below(const struct frame *frame)
{
    while (frame->subject && frame_is_region(frame))
        frame--;
    return frame;
}

static bool is_skipped(const struct frame *function, uintptr_t sp, bool (*may_land_in)(uintptr_t))
{
    if (function->sp > sp)
        return false;
    const struct frame *caller = function_at_or_below(function - 1);
    bool is_inlined = caller->return_address == function->return_address &&
                      caller->sp + caller->size == function->sp + function->size;
    return is_inlined && function->sp + function->size > sp ? !may_land_in(function->subject)
                                                            : function->sp < sp;
}

void land_at(uintptr_t sp, bool (*may_land_in)(uintptr_t function))
{
    struct thread *thread = thread_claim_existing(CALLERS_SP());
    if (!thread)
        return;
    /* Above the base lie other stacks: a jump there skips nothing, and one from there all of it. */
    const struct frame *survivor = thread->top;
    for (const struct frame *function; sp <= thread->stack_base; survivor = function - 1) {
        function = function_at_or_below(survivor);
        if (!function->subject ||
            (function->sp <= thread->stack_base && !is_skipped(function, sp, may_land_in)))
            break;
    }
    /* A signal handler has jumped out of a blocked read() or the like. */
    while (role_is_io(frame_role(survivor)))
        survivor--;
    stack_close_down_to(thread, survivor, clock_now());
    thread_release(thread);
}
