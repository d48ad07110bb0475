#include "runtime/hooks.h"

#include <dlfcn.h>

/* Where the CPU's counter is no use, the gate stays shut: a call of clock_gettime() on the fast
 * path would make it save registers on every machine. The same shortcut is taken here instead. */
static bool takes_shortcut(struct thread *thread, const struct call *call, bool is_enter,
                           uint64_t ticks)
{
    if (thread->is_paused || process.clock_kind == CLOCK_KIND_CPU)
        return false;
    return is_enter ? try_enter(thread, call, ticks_or_now(ticks))
                    : try_leave(thread, call, ticks_or_now(ticks));
}

void enter_slowly(uintptr_t subject, uintptr_t pc, uintptr_t sp, uintptr_t return_address,
                  uint64_t ticks)
{
    struct call call = {subject, pc, sp, return_address};
    struct thread *thread = thread_claim(sp, true);
    if (!thread)
        return;
    if (!takes_shortcut(thread, &call, true, ticks))
        stack_enter(thread, &call, ticks);
    thread_release(thread);
}

void leave_slowly(uintptr_t subject, uintptr_t pc, uintptr_t sp, uintptr_t return_address,
                  uint64_t ticks)
{
    /* A forked child that only returns from its parent's functions has nothing to record. */
    if (current_thread->generation != process.generation && return_address)
        return;
    struct call call = {subject, pc, sp, return_address};
    struct thread *thread = thread_claim(sp, false);
    if (!thread)
        return;
    if (!takes_shortcut(thread, &call, false, ticks))
        (return_address ? stack_leave_function : stack_leave_region)(thread, &call,
                                                                     ticks_or_now(ticks));
    thread_release(thread);
}

/* The low bit marks a function whose return address is 0, at the base of a hand-made stack. */
ALWAYS_INLINE uintptr_t never_zero(const void *return_address)
{
    return return_address ? (uintptr_t)return_address : 1;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compilers' names
EXPORT void __cyg_profile_func_enter(void *function, void *return_address)
{
    record_call(THIS_CALL(function, never_zero(return_address)), true);
}

EXPORT void __cyg_profile_func_exit(void *function, void *return_address)
{
    record_call(THIS_CALL(function, never_zero(return_address)), false);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void own_enter_hook(void *function, void *return_address)
    __attribute__((alias("__cyg_profile_func_enter")));

bool hooks_are_bound(void)
{
    void *bound = dlsym(RTLD_DEFAULT, "__cyg_profile_func_enter");
    return !bound || bound == (void *)own_enter_hook;
}
