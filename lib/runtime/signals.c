/* Programs install handlers that end in "restore the default and raise again" (every gfortran
 * program does), or act on the handler they find. So Furrow stands behind sigaction() and its
 * kin: the kernel has Furrow's handler, and the program sees its own. */
#include "runtime/signals.h"

#include "base/kernel.h"
#include "runtime/process.h"
#include "runtime/system.h"
#include "runtime/unwind.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program's own handler of a fault runs on it too. */
#define SIGNAL_STACK_BYTES (512U << 10)
#define GUARD_BYTES (64U << 10)

#define STAT_FIELD_BLOCKED 32
#define HALT_SIGNAL SIGURG /* which debuggers let pass */

/* The C library's sigaction(), under the name that is not replaced below. */
int __sigaction(int signal, const struct sigaction *action, struct sigaction *old); // NOLINT

/* Each signal has two, so that a handler never reads one that is half written. */
static struct sigaction program_actions[NSIG][2];
static unsigned char current_action[NSIG];
static bool is_watching;
static pid_t halting_process, halting_thread;
static uint64_t halt_ends_ns = UINT64_MAX;
static uint64_t interrupting_signals; /* by siginterrupt() */

static bool is_watched(int signal)
{
    switch (signal) {
    case SIGKILL:
    case SIGSTOP:
    case SIGTSTP:
    case SIGTTIN:
    case SIGTTOU:
    case SIGCHLD:
    case SIGCONT:
    case SIGURG:
    case SIGWINCH:
        return false;
    default:
        return OBSERVE(is_watching) && signal > 0 && signal < NSIG &&
               (signal <= SIGSYS || signal >= SIGRTMIN);
    }
}

static struct sigaction program_action(int signal)
{
    return program_actions[signal][OBSERVE(current_action[signal])];
}

static void on_signal(int signal, siginfo_t *info, void *context);

static int install(int signal, const struct sigaction *wanted)
{
    unsigned char spare = !OBSERVE(current_action[signal]);
    program_actions[signal][spare] = *wanted;
    PUBLISH(current_action[signal], spare);

    struct sigaction ours = *wanted;
    ours.sa_sigaction = on_signal;
    ours.sa_flags = (wanted->sa_flags & (int)~SA_RESETHAND) | SA_SIGINFO;
    if (wanted->sa_handler == SIG_DFL) {
        sigfillset(&ours.sa_mask);
        ours.sa_flags = SA_SIGINFO | SA_RESTART;
    }
    if (signal == SIGSEGV)
        ours.sa_flags |= SA_ONSTACK;
    /* The first process of a container is immune to signals that it does not handle. */
    bool is_harmless = wanted->sa_handler == SIG_IGN ||
                       (wanted->sa_handler == SIG_DFL && getpid() == 1 && !is_fault_signal(signal));
    return __sigaction(signal, is_harmless ? wanted : &ours, NULL);
}

/* The signal comes again once the handler has returned, so a core dump has the registers and the
 * details of the first time. */
static void die_of(int signal, siginfo_t *info, ucontext_t *context)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    process_finish(JOURNAL_SIGNALLED, signal);
    __sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    sigdelset(&context->uc_sigmask, signal);
    if (syscall(SYS_rt_tgsigqueueinfo, getpid(), gettid(), signal, info) != 0)
        raise(signal);
}

static uintptr_t stack_pointer(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RSP];
#elif defined(__aarch64__)
    return context->uc_mcontext.sp;
#else
#error "Furrow knows the stack pointer only of x86-64 and AArch64"
#endif
}

static THREAD_LOCAL void *own_signal_stack;

/* Without Furrow's stack, the kernel would have found no room for the program's handler. */
static bool handler_had_no_room(const struct sigaction *action, const ucontext_t *context)
{
    if (action->sa_flags & SA_ONSTACK && context->uc_stack.ss_sp != own_signal_stack)
        return false;
    return !is_readable((void *)(stack_pointer(context) - 1024));
}

static void stand_still_if_halted(int)
{
    int saved_errno = errno;
    while (OBSERVE(halting_process) && OBSERVE(halting_process) == getpid() &&
           OBSERVE(halting_thread) != gettid() && clock_ns(CLOCK_MONOTONIC) < OBSERVE(halt_ends_ns))
        syscall(SYS_nanosleep, &(struct timespec){.tv_nsec = NS_PER_SECOND / 10}, NULL);
    errno = saved_errno;
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    stand_still_if_halted(signal);
    if (is_fault_signal(signal) && info->si_code > 0)
        unwind_escape_from_fault();

    struct sigaction action = program_action(signal);
    if (action.sa_handler == SIG_IGN)
        return;
    if (action.sa_handler == SIG_DFL ||
        (signal == SIGSEGV && handler_had_no_room(&action, context))) {
        die_of(signal, info, context);
        return;
    }
    if (action.sa_flags & SA_RESETHAND)
        install(signal, &(struct sigaction){.sa_handler = SIG_DFL});
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
    /* abort() goes on to restore the default behind Furrow's back. */
    if (signal == SIGABRT && unwind_finds_function((uintptr_t)abort))
        die_of(signal, info, context);
}

void signals_watch(void)
{
    PUBLISH(is_watching, true);
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction found;
        if (is_watched(signal) && __sigaction(signal, NULL, &found) == 0)
            install(signal, &found);
    }
}

void *signals_provide_stack(void)
{
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || !(present.ss_flags & SS_DISABLE))
        return NULL;
    char *pages = pages_take(GUARD_BYTES + SIGNAL_STACK_BYTES);
    if (pages) {
        mprotect(pages, GUARD_BYTES, PROT_NONE);
        own_signal_stack = pages + GUARD_BYTES;
        sigaltstack(&(stack_t){.ss_sp = own_signal_stack, .ss_size = SIGNAL_STACK_BYTES}, NULL);
    }
    return pages;
}

void signals_free_stack(void *stack)
{
    pages_give_back(stack, GUARD_BYTES + SIGNAL_STACK_BYTES);
}

/* A thread in sigwait(), or asleep on a signalfd, would take the signal for the program's own. */
static bool may_read_signals(pid_t tid)
{
    char path[64], text[512];
    format_into(path, sizeof path, "/proc/self/task/%d/syscall", tid);
    if (!read_small_file(path, text, sizeof text) || *text == 'r') /* "running" */
        return false;
    if (strtol(text, NULL, 10) == SYS_rt_sigtimedwait)
        return true;
    format_into(path, sizeof path, "/proc/self/task/%d/stat", tid);
    read_small_file(path, text, sizeof text);
    const char *field = strrchr(text, ')');
    for (int number = 2; field && number < STAT_FIELD_BLOCKED; number++)
        field = strchr(field + 1, ' ');
    return field && strtoull(field, NULL, 10) >> (HALT_SIGNAL - 1) & 1;
}

void signals_halt_other_threads(void)
{
    PUBLISH(halting_thread, gettid());
    PUBLISH(halting_process, getpid());
    struct sigaction halt = {.sa_handler = stand_still_if_halted, .sa_flags = SA_RESTART};
    sigfillset(&halt.sa_mask);
    __sigaction(HALT_SIGNAL, &halt, NULL);
    alignas(struct dirent64) char entries[1024];
    int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (ssize_t size; (size = getdents64(tasks, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
            if (tid > 0 && tid != gettid() && !may_read_signals(tid))
                tgkill(getpid(), tid, HALT_SIGNAL);
            at += entry->d_reclen;
        }
    }
    close(tasks);
}

void signals_end_halt_soon(void)
{
    PUBLISH(halt_ends_ns, clock_ns(CLOCK_MONOTONIC) + NS_PER_SECOND);
}

/* A vfork child has handlers of its own, but its parent's memory. */
static bool may_change_table(void)
{
    return OBSERVE(process.phase) == PHASE_UNSTARTED || process.pid == getpid();
}

static int change_action(int signal, const struct sigaction *action, struct sigaction *old)
{
    if (!is_watched(signal))
        return __sigaction(signal, action, old);
    struct sigaction before;
    if (__sigaction(signal, NULL, &before) != 0)
        return -1;
    if (before.sa_sigaction == on_signal)
        before = program_action(signal);
    /* Whoever asked the kernel directly may hand Furrow's own handler back. */
    struct sigaction wanted =
        !action || action->sa_sigaction == on_signal ? program_action(signal) : *action;
    if (action &&
        (may_change_table() ? install(signal, &wanted) : __sigaction(signal, &wanted, NULL)))
        return -1;
    if (old)
        *old = before;
    return 0;
}

static sighandler_t change_handler(int signal, sighandler_t handler, int flags)
{
    struct sigaction old;
    if (handler == SIG_ERR) {
        errno = EINVAL;
        return SIG_ERR;
    }
    return change_action(signal, &(struct sigaction){.sa_handler = handler, .sa_flags = flags},
                         &old)
               ? SIG_ERR
               : old.sa_handler;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl*)
/* ThreadSanitizer calls this before it can run instrumented code. */
EXPORT __attribute__((no_sanitize("thread"))) int
sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    return (is_watching ? change_action : __sigaction)(signal, action, old);
}

EXPORT __attribute__((weak)) sighandler_t signal(int number, sighandler_t handler)
{
    bool interrupts = number > 0 && number < NSIG && interrupting_signals >> (number - 1) & 1;
    return change_handler(number, handler, interrupts ? 0 : SA_RESTART);
}

EXPORT __attribute__((weak)) int siginterrupt(int number, int interrupts)
{
    struct sigaction action;
    if (change_action(number, NULL, &action) != 0)
        return -1;
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): the C library has accepted the number
    uint64_t bit = (uint64_t)1 << (number - 1);
    interrupting_signals = interrupts ? interrupting_signals | bit : interrupting_signals & ~bit;
    action.sa_flags = interrupts ? action.sa_flags & ~SA_RESTART : action.sa_flags | SA_RESTART;
    return change_action(number, &action, NULL);
}

/* What signal() means in a program that is compiled as strict ISO C. */
EXPORT __attribute__((weak)) sighandler_t __sysv_signal(int number, sighandler_t handler)
{
    return change_handler(number, handler, (int)(SA_RESETHAND | SA_NODEFER));
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name,bugprone-reserved-identifier,cert-dcl*)
