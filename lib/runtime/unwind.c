#include "runtime/unwind.h"

#include "runtime/muting.h"
#include "runtime/stack.h"

#include <setjmp.h>
#include <unwind.h>

#define SMALLEST_FRAME 16U
#define HANDLER_REACH (64U << 10)
#define HANDLER_TRUST 256U

struct walk {
    visitor *visit;
    void *state;
};

static THREAD_LOCAL sigjmp_buf *escape;

static _Unwind_Reason_Code take_step(struct _Unwind_Context *context, void *argument)
{
    const struct walk *walk = argument;
    int was_interrupted;
    struct step step = {_Unwind_GetIPInfo(context, &was_interrupted), _Unwind_GetCFA(context),
                        _Unwind_GetRegionStart(context), false};
    step.was_interrupted = was_interrupted;
    return walk->visit(&step, walk->state) ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void unwind_walk(visitor *visit, void *state)
{
    sigjmp_buf on_fault;
    struct shield shield;
    shield_raise(&shield);
    if (sigsetjmp(on_fault, 0) == 0) {
        escape = &on_fault;
        _Unwind_Backtrace(take_step, &(struct walk){visit, state});
    }
    escape = NULL;
    shield_lower(&shield);
}

void unwind_escape_from_fault(void)
{
    if (escape)
        siglongjmp(*escape, 1);
}

struct search {
    const struct thread *thread;
    const struct call *call;
    unsigned steps; /* since the caller of the hook */
    struct step callee;
    struct unwinding result;
};

/* By containment if the frame varies in size; by its size if arguments lay pushed at its hook. */
static bool frame_is(const struct frame *frame, const struct step *function,
                     const struct step *caller)
{
    return frame->return_address == caller->pc && frame->sp < caller->sp &&
           (frame->sp >= function->sp || frame->sp + frame->size == caller->sp);
}

/* Frames that share the new call's real frame are functions it was inlined into, or skipped
 * calls from the same place: earlier ones of itself, or of another through the same pointer. */
static const struct frame *enclosing_frame(const struct search *search,
                                           const struct frame *innermost, const struct step *caller)
{
    const struct frame *enclosing = innermost;
    const struct frame *outermost = innermost;
    for (const struct frame *frame = innermost; frame->subject; frame--) {
        if (frame_is_region(frame))
            continue;
        if (!frame_is(frame, &search->callee, caller))
            break;
        outermost = frame;
        if (frame->site == site_of(search->call))
            enclosing = frame - 1;
    }
    bool is_real_function = search->callee.function == search->call->subject;
    if (search->call->subject == search->call->pc)
        return outermost - 1;
    return is_real_function && outermost->subject != search->call->subject ? outermost - 1
                                                                           : enclosing;
}

static const struct frame *live_frame_at(const struct search *search, const struct step *caller)
{
    const struct frame *top = search->thread->top;
    const struct frame *frame = top;
    while (frame->subject && (frame_is_region(frame) || !frame_is(frame, &search->callee, caller)))
        frame--;
    if (!frame->subject)
        return NULL;
    if (search->steps == 1 && search->call->return_address)
        frame = enclosing_frame(search, frame, caller);
    while (frame < top && frame_is_region(frame + 1))
        frame++;
    return frame;
}

static bool look_for_live_frame(const struct step *step, void *state)
{
    struct search *search = state;
    if (search->steps == 0 && step->sp != search->call->sp)
        return true;
    if (search->steps == 1)
        search->result.frame_size = (uint32_t)(step->sp - search->call->sp);
    if (search->steps > 0)
        search->result.live = live_frame_at(search, step);
    /* A muted function has no frame, and so only this shows that it holds a region. */
    if (search->steps > 0 && !search->call->return_address && muting_count())
        muting_protect_address(search->callee.function);
    search->callee = *step;
    search->steps++;
    return !search->result.live;
}

static const struct frame *last_outer_region(const struct thread *thread)
{
    const struct frame *frame = thread->frames;
    while (frame < thread->top && frame_is_region(frame + 1))
        frame++;
    return frame;
}

struct unwinding unwind_to_live_frame(struct thread *thread, const struct call *call)
{
    struct search search = {thread, call, .result.frame_size = SMALLEST_FRAME};
    unwind_walk(look_for_live_frame, &search);
    if (search.result.live)
        return search.result;
    /* None of the frames is on this stack. If it is the one they were on, they are dead. If not,
     * this is a coroutine, or code without unwind tables, and it nests in what is open. */
    bool is_whole_stack = search.steps > 2;
    if (!thread->top->sp)
        thread->stack_base = search.callee.sp;
    search.result.live = is_whole_stack && search.callee.sp == thread->stack_base
                             ? last_outer_region(thread)
                             : thread->top;
    if (search.steps < 2 && thread->top->site == site_of(call) && thread->top->sp == call->sp)
        search.result.live = thread->top - 1;
    return search.result;
}

struct hook_search {
    uintptr_t hook_sp, last_sp, handler_sp;
    bool found;
};

static bool look_for_hook(const struct step *step, void *state)
{
    struct hook_search *search = state;
    if (step->was_interrupted)
        search->handler_sp = search->last_sp;
    search->last_sp = step->sp;
    search->found = search->handler_sp && step->sp == search->hook_sp;
    return !search->found;
}

/* Unwinding for every call of a busy handler could starve the program, so an answer holds for a
 * while, as long as the calls stay near the handler's frame and its signals stay blocked. */
bool unwind_finds_interrupted_hook(struct thread *thread, uintptr_t sp)
{
    sigset_t blocked;
    uint64_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    memcpy(&mask, &blocked, sizeof mask);
    if (thread->handler_trust && thread->handler_sp - sp < HANDLER_REACH &&
        thread->handler_mask == mask) {
        thread->handler_trust--;
        return true;
    }
    struct hook_search search = {.hook_sp = thread->gate};
    unwind_walk(look_for_hook, &search);
    thread->handler_mask = mask;
    thread->handler_sp = search.handler_sp;
    thread->handler_trust = search.found ? HANDLER_TRUST : 0;
    return search.found || (search.last_sp != thread->stack_base && sp < thread->gate);
}

static bool look_for_function(const struct step *step, void *state)
{
    uintptr_t *wanted = state;
    if (step->function == *wanted)
        *wanted = 0;
    return *wanted;
}

bool unwind_finds_function(uintptr_t address)
{
    unwind_walk(look_for_function, &address);
    return !address;
}

struct bases {
    uintptr_t text, data, function;
};

const unsigned char *_Unwind_Find_FDE(uintptr_t pc, struct bases *bases);

const unsigned char *unwind_entry_of(uintptr_t function)
{
    struct bases bases;
    const unsigned char *entry = _Unwind_Find_FDE(function, &bases);
    return entry && bases.function == function ? entry : NULL;
}

size_t unwind_size_of_function(uintptr_t function)
{
    enum { ENTRY_START = 8, ENTRY_SIZE = 12 };
    const unsigned char *entry = unwind_entry_of(function);
    int32_t start = 0;
    uint32_t size = 0;
    if (entry) {
        memcpy(&start, entry + ENTRY_START, sizeof start);
        memcpy(&size, entry + ENTRY_SIZE, sizeof size);
    }
    /* The start shows whether the entry has the usual encoding, of four bytes for each. */
    return entry && (uintptr_t)(entry + ENTRY_START + start) == function ? size : 0;
}
