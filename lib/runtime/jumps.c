/* Stands behind longjmp() and its kin. Only in the shared library: in a fully static program these
 * would displace the real ones. */
#include "runtime/landing.h"
#include "runtime/thread.h"

#include <dlfcn.h>

typedef void jump_function(uintptr_t *buffer, int value);

/* The C library stores the stack pointer in this word, xored with a secret and rotated. */
#if defined(__x86_64__)
enum { SP_WORD = 6, SP_ROTATION = 17 };
#else
enum { SP_WORD = 13, SP_ROTATION = 0 };
#endif

int _setjmp(uintptr_t *buffer) __attribute__((returns_twice));

static jump_function *real_jump, *real_checked_jump;
static uintptr_t secret;

static uintptr_t stored_sp(const uintptr_t *buffer)
{
    uintptr_t word = buffer[SP_WORD];
    return (word >> SP_ROTATION | word << (-SP_ROTATION & 63)) ^ secret;
}

__attribute__((noinline)) static uintptr_t callers_sp(void)
{
    __asm__ volatile("");
    return CALLERS_SP();
}

/* Early, as a jump often comes from a signal handler. The C library has one function behind
 * longjmp, _longjmp and siglongjmp. */
__attribute__((constructor(101))) static void prepare(void)
{
    uintptr_t buffer[64];
    _setjmp(buffer);
    secret ^= stored_sp(buffer) ^ callers_sp();
    real_jump = (jump_function *)dlsym(RTLD_NEXT, "siglongjmp");
    real_checked_jump = (jump_function *)dlsym(RTLD_NEXT, "__longjmp_chk");
}

/* Compilers never inline a function that calls setjmp(). */
static bool never(uintptr_t)
{
    return false;
}

static void note_jump(const uintptr_t *buffer)
{
    if (!real_checked_jump)
        prepare();
    land_at(stored_sp(buffer), never);
    /* In case this leaves a hook that a signal has interrupted. */
    if (thread_exists()) {
        current_thread->handler_trust = 0;
        current_thread->is_reading = false;
    }
}

static void jump(uintptr_t *buffer, int value)
{
    note_jump(buffer);
    real_jump(buffer, value);
}

static void checked_jump(uintptr_t *buffer, int value)
{
    note_jump(buffer);
    real_checked_jump(buffer, value);
}

EXPORT jump_function furrow_longjmp __asm__("longjmp") __attribute__((alias("jump")));
EXPORT jump_function furrow_bsd_longjmp __asm__("_longjmp") __attribute__((alias("jump")));
EXPORT jump_function furrow_siglongjmp __asm__("siglongjmp") __attribute__((alias("jump")));
EXPORT jump_function furrow_longjmp_chk __asm__("__longjmp_chk")
    __attribute__((alias("checked_jump")));
