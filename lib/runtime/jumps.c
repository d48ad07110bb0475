/* Notes the moment of a longjmp, so that the skipped calls end then and not at the thread's next
 * event, and so that no cached edge is trusted for that event. Only in the shared library: in a
 * fully static program these would displace the real ones. */
#include "runtime/timeline.h"

#include <dlfcn.h>

typedef void jump_function(void *buffer, int value);

static jump_function *real_jump, *real_checked_jump;

/* Early, as a jump often comes from a signal handler. The C library has one function behind
 * longjmp, _longjmp and siglongjmp. */
__attribute__((constructor(101))) static void find_real_jumps(void)
{
    real_jump = (jump_function *)dlsym(RTLD_NEXT, "siglongjmp");
    real_checked_jump = (jump_function *)dlsym(RTLD_NEXT, "__longjmp_chk");
}

static void note_jump(void)
{
    struct thread *thread = current_thread;
    if (!real_checked_jump)
        find_real_jumps();
    if (!thread_exists() || shield_depth)
        return;
    if (!thread->jump_ticks)
        thread->jump_ticks = clock_now();
    thread->handler_trust = 0;
    if (thread->gate % 2)
        thread->gate = GATE_SHUT;
}

static void jump(void *buffer, int value)
{
    note_jump();
    real_jump(buffer, value);
}

static void checked_jump(void *buffer, int value)
{
    note_jump();
    real_checked_jump(buffer, value);
}

EXPORT jump_function furrow_longjmp __asm__("longjmp") __attribute__((alias("jump")));
EXPORT jump_function furrow_bsd_longjmp __asm__("_longjmp") __attribute__((alias("jump")));
EXPORT jump_function furrow_siglongjmp __asm__("siglongjmp") __attribute__((alias("jump")));
EXPORT jump_function furrow_longjmp_chk __asm__("__longjmp_chk")
    __attribute__((alias("checked_jump")));
