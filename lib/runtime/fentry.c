/* The C half of fentry.S. It is compiled without vector registers, and the quick functions call
 * nothing. These hooks are not told their function: an enter's site stands for it. */
#include "runtime/hooks.h"

#include <cpuid.h>

/* 0 for fxsave, 1 for xsave, and 2 for xsavec, which skips the registers that are not in use. */
int fentry_way_to_save(void)
{
    static int known; /* 1 more than the answer, as asking traps in a virtual machine */
    unsigned eax, ebx, ecx, edx;
    if (!OBSERVE(known)) {
        __cpuid(1, eax, ebx, ecx, edx);
        bool has_xsave = ecx & bit_OSXSAVE;
        __cpuid_count(0xd, 1, eax, ebx, ecx, edx);
        PUBLISH(known, 1 + has_xsave + (has_xsave && eax & bit_XSAVEC));
    }
    return OBSERVE(known) - 1;
}

/* As with the option `off`: no reason to save the vector registers. */
ALWAYS_INLINE bool is_over(void)
{
    return OBSERVE(process.phase) == PHASE_OVER;
}

/* A nested function pushes its static chain before the hook, and pops it right after. */
ALWAYS_INLINE struct call describe_enter(uintptr_t pc, uintptr_t sp, uintptr_t return_address)
{
    // NOLINTBEGIN(performance-no-int-to-ptr)
    const uint8_t *code = (const uint8_t *)pc;
    if (UNLIKELY(code[0] == 0x41 && code[1] == 0x5a /* pop %r10 */)) {
        sp += sizeof sp;
        return_address = *(const uintptr_t *)sp;
    }
    // NOLINTEND(performance-no-int-to-ptr)
    return (struct call){pc, pc, sp, never_zero(return_address)};
}

bool fentry_enter_quickly(uintptr_t pc, uintptr_t sp, uintptr_t return_address)
{
    struct call call = describe_enter(pc, sp, return_address);
    return try_call(&call, true, TICKS_NOW, false) || is_muted_site(&call) || is_over();
}

bool fentry_leave_quickly(uintptr_t pc, uintptr_t sp, uintptr_t return_address)
{
    struct call call = {0, pc, sp, never_zero(return_address)};
    return try_call(&call, false, TICKS_NOW, false) || is_muted_site(&call) || is_over();
}

void fentry_enter_slowly(uintptr_t pc, uintptr_t sp, uintptr_t return_address)
{
    struct call call = describe_enter(pc, sp, return_address);
    enter_slowly(pc, pc, call.sp, call.return_address, TICKS_NOW);
}

void fentry_leave_slowly(uintptr_t pc, uintptr_t sp, uintptr_t return_address)
{
    leave_slowly(0, pc, sp, never_zero(return_address), TICKS_NOW);
}
