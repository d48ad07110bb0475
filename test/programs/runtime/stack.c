#include "scenario.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

static long count;
static jmp_buf target;

NOINLINE static void leaf(void)
{
    KEEP(0);
}

NOINLINE static void large(void)
{
    char frame[20000];
    KEEP(frame);
    leaf();
}

NOINLINE static void inner(void)
{
    longjmp(target, 1);
}

NOINLINE static void outer(void)
{
    large();
    inner();
}

static void jumps(void)
{
    for (volatile int i = 0; i < 3; i++) {
        if (!setjmp(target))
            outer();
        large();
    }
}

static void jumps_through_pointer(void)
{
    static void (*const volatile steps[])(void) = {outer, large, outer, outer, leaf};
    for (volatile int i = 0; i < 5; i++)
        if (!setjmp(target))
            steps[i]();
}

NOINLINE static void descend(int depth)
{
    if (depth == 1) {
        if (setjmp(target))
            return;
    }
    if (depth == 3)
        inner();
    descend(depth + 1);
    KEEP(0);
}

static void jumps_within_recursion(void)
{
    descend(0);
    leaf();
}

static void sleeps_after_jump(void)
{
    if (!setjmp(target))
        inner();
    usleep(200000);
}

static int compare(const void *left, const void *right)
{
    return *(const int *)left - *(const int *)right;
}

static void calls_back_after_jump(void)
{
    int pair[] = {2, 1};
    if (!setjmp(target))
        inner();
    qsort(pair, 2, sizeof *pair, compare);
}

static inline __attribute__((always_inline)) void inlined(void)
{
    leaf();
}

static inline __attribute__((always_inline)) void inlined_jumper(void)
{
    inner();
}

static void jumps_out_of_inlined(void)
{
    if (!setjmp(target))
        inlined_jumper();
    large();
}

NOINLINE static void with_array(int size)
{
    char array[size];
    KEEP(array);
    inlined();
}

NOINLINE static void realigned(void)
{
    _Alignas(256) char array[64];
    KEEP(array);
    inlined();
}

NOINLINE long many_arguments(long a, long b, long c, long d, long e, long f, long g, long h)
{
    KEEP(a + b + c + d + e + f + g + h);
    return a;
}

static void varying_frames(void)
{
    for (int i = 1; i <= 100; i++) {
        with_array(i * 37 % 5000 + 1);
        realigned();
        many_arguments(i, i, i, i, i, i, i, i);
        inlined();
    }
}

static ucontext_t scheduler, coroutines[2];

NOINLINE static void yield(int self)
{
    swapcontext(&coroutines[self], &scheduler);
}

static void coroutine(int self)
{
    for (int i = 0; i < 2; i++) {
        leaf();
        yield(self);
    }
}

NOINLINE static void resume(int which)
{
    swapcontext(&scheduler, &coroutines[which]);
}

/* One stack lies on the heap, the other within this frame. */
static void switches_stacks(void)
{
    char local[1 << 17];
    char *stacks[] = {malloc(sizeof local), local};
    for (int i = 0; i < 2; i++) {
        getcontext(&coroutines[i]);
        coroutines[i].uc_stack = (stack_t){.ss_sp = stacks[i], .ss_size = sizeof local};
        coroutines[i].uc_link = &scheduler;
        makecontext(&coroutines[i], (void (*)(void))coroutine, 1, i);
    }
    for (int i = 0; i < 6; i++)
        resume(i % 2);
    large();
    free(stacks[0]);
}

static void on_bare_stack(void)
{
    leaf();
    longjmp(target, 1);
}

#ifdef __x86_64__
#define SWITCH_STACKS "mov %0, %%rsp; push $0x1234; jmp *%1"
#else
#define SWITCH_STACKS "mov sp, %0; mov x16, %1; mov x30, #0x1234; br x16"
#endif

/* As a hand-made coroutine library may leave it: the last return address is garbage. */
static void garbage_return_address(void)
{
    static _Alignas(16) char stack[1 << 16];
    if (!setjmp(target))
        __asm__ volatile(SWITCH_STACKS : : "r"(stack + sizeof stack), "r"(on_bare_stack));
    large();
}

#ifndef TIMER_MICROSECONDS
#define TIMER_MICROSECONDS 100
#endif

static volatile long handled;
static sigjmp_buf from_handler;

static void handler(int signal)
{
    KEEP(signal);
    large();
    handled++;
}

static void jumping_handler(int signal)
{
    KEEP(signal);
    handled++;
    siglongjmp(from_handler, 1);
}

UNSEEN static void start_timer(void (*function)(int), int flags, long microseconds)
{
    static char stack[1 << 17];
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = function, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, microseconds}, {0, microseconds}}, NULL);
}

static void raises(void)
{
    start_timer(handler, SA_ONSTACK, 0);
    raise(SIGALRM);
    start_timer(handler, 0, 0);
    raise(SIGALRM);
    leaf();
}

NOINLINE static void busy(void)
{
    KEEP(0);
}

static void interrupted(void)
{
    long calls = 0;
    start_timer(handler, count ? SA_ONSTACK : 0, TIMER_MICROSECONDS);
    for (; handled < 40; calls++)
        busy();
    start_timer(SIG_IGN, 0, 0);
    printf("%ld %ld\n", calls, handled);
}

static void interrupted_and_left(void)
{
    if (!sigsetjmp(from_handler, 1))
        start_timer(jumping_handler, count ? SA_ONSTACK : 0, TIMER_MICROSECONDS);
    while (handled < 40)
        busy();
    start_timer(SIG_IGN, 0, 0);
    large();
}

NOINLINE static void odd(long depth);

NOINLINE static void even(long depth)
{
    if (depth > 0)
        odd(depth - 1);
    KEEP(0);
}

NOINLINE static void odd(long depth)
{
    even(depth - 1);
    KEEP(0);
}

static void recurses(void)
{
    even(count);
    leaf();
}

NOINLINE static void right(int depth);

NOINLINE static void left(int depth)
{
    if (depth > 0) {
        left(depth - 1);
        right(depth - 1);
    }
}

NOINLINE static void right(int depth)
{
    if (depth > 0) {
        right(depth - 1);
        left(depth - 1);
    }
}

static void branches(void)
{
    left((int)count);
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 0);
    SCENARIO(jumps);
    SCENARIO(jumps_through_pointer);
    SCENARIO(jumps_within_recursion);
    SCENARIO(jumps_out_of_inlined);
    SCENARIO(sleeps_after_jump);
    SCENARIO(calls_back_after_jump);
    SCENARIO(varying_frames);
    SCENARIO(switches_stacks);
    SCENARIO(garbage_return_address);
    SCENARIO(raises);
    SCENARIO(interrupted);
    SCENARIO(interrupted_and_left);
    SCENARIO(recurses);
    SCENARIO(branches);
    return 0;
}
