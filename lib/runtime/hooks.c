#include "runtime/hooks.h"

#include <dlfcn.h>

void enter_slowly(uintptr_t subject, uintptr_t pc, uintptr_t sp, uintptr_t return_address,
                  uint64_t ticks)
{
    struct call call = {subject, pc, sp, return_address};
    struct thread *thread =
        try_call(&call, true, ticks, true) || is_muted_site(&call) ? NULL : thread_claim(sp, true);
    if (thread) {
        stack_enter(thread, &call, ticks);
        thread_release(thread);
    }
}

void leave_slowly(uintptr_t subject, uintptr_t pc, uintptr_t sp, uintptr_t return_address,
                  uint64_t ticks)
{
    struct call call = {subject, pc, sp, return_address};
    if (try_call(&call, false, ticks, true) || is_muted_site(&call))
        return;
    /* A forked child that only returns from its parent's functions has nothing to record. */
    struct thread *thread = return_address ? thread_claim_existing(sp) : thread_claim(sp, false);
    if (thread) {
        (return_address ? stack_leave_function : stack_leave_region)(thread, &call,
                                                                     ticks_or_now(ticks));
        thread_release(thread);
    }
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compilers' names
EXPORT void __cyg_profile_func_enter(void *function, void *return_address)
{
    record_call(THIS_CALL(function, never_zero((uintptr_t)return_address)), true);
}

EXPORT void __cyg_profile_func_exit(void *function, void *return_address)
{
    record_call(THIS_CALL(function, never_zero((uintptr_t)return_address)), false);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void own_enter_hook(void *function, void *return_address)
    __attribute__((alias("__cyg_profile_func_enter")));
static void own_exit_hook(void *function, void *return_address)
    __attribute__((alias("__cyg_profile_func_exit")));

bool is_hook(uintptr_t address)
{
#if defined(__x86_64__)
    extern const char own_fentry[], own_return[];
    if (address == (uintptr_t)own_fentry || address == (uintptr_t)own_return)
        return true;
#endif
    return address == (uintptr_t)own_enter_hook || address == (uintptr_t)own_exit_hook;
}

bool hooks_are_bound(void)
{
    void *bound = dlsym(RTLD_DEFAULT, "__cyg_profile_func_enter");
    return !bound || bound == (void *)own_enter_hook;
}
