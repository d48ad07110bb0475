#include "runtime/waker.h"

#include "runtime/patch.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SHORTEST_SLEEP_NS 200000000U
/* Removing the sites again costs as much as restoring them; this holds both to half a percent. */
#define SLEEP_TO_WORK_RATIO 400U

#define STACK_BYTES (256U << 10)

static uint64_t own_cpu_ns(void)
{
    struct timespec used = {};
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * NS_PER_SECOND + (uint64_t)used.tv_nsec;
}

static int wake_muted_functions(void *)
{
    syscall(SYS_prctl, PR_SET_NAME, "furrow");
    for (uint64_t work_ns = 0; OBSERVE(process.phase) == PHASE_RECORDING;) {
        uint64_t ns = MAX(SHORTEST_SLEEP_NS, work_ns * SLEEP_TO_WORK_RATIO);
        syscall(SYS_nanosleep,
                &(struct timespec){(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)}, NULL);
        uint64_t start = own_cpu_ns();
        patch_restore_muted();
        work_ns = own_cpu_ns() - start;
    }
    return 0;
}

/* Not a pthread: that would call the program's malloc, keep the process alive after the last
 * pthread_exit(), and make a serial program pay for locks in malloc and stdio from then on. */
void waker_start(void)
{
    if (!process_is_ours() || __atomic_test_and_set(&process.has_waker, __ATOMIC_ACQ_REL))
        return;
    /* It needs an errno of its own, at the usual distance from its thread pointer. */
    size_t reach =
        roundup((size_t)labs((char *)&errno - (char *)__builtin_thread_pointer()), STACK_BYTES) +
        STACK_BYTES;
    char *pages = pages_take(STACK_BYTES + 2 * reach);
    if (!pages)
        return;
    void **thread_pointer = (void **)(pages + STACK_BYTES + reach);
    *thread_pointer = (void *)thread_pointer;
    uint64_t all = UINT64_MAX;
    uint64_t before;
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
    __clone(wake_muted_functions, pages + STACK_BYTES,
            CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM |
                CLONE_SETTLS,
            NULL, NULL, thread_pointer, NULL);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
}
