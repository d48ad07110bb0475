#include "scenario.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

static long count;
static pthread_barrier_t barrier;

NOINLINE static void work(void)
{
    KEEP(0);
}

NOINLINE static void crash(void)
{
    static int *volatile nowhere;
    *nowhere = 1; // NOLINT(clang-analyzer-core.NullDereference)
}

NOINLINE static void exits(void)
{
    printf("buffered");
    exit(7);
}

NOINLINE static void exits_at_once(void)
{
    _exit(8);
}

NOINLINE static void aborts(void)
{
    abort();
}

NOINLINE static void raises(void)
{
    kill(getpid(), (int)count);
    sleep(5);
}

NOINLINE static void overflows(void)
{
    static volatile int forever = 1;
    char frame[512];
    KEEP(frame);
    if (forever)
        overflows();
    KEEP(frame);
}

UNSEEN static void announce(int number)
{
    KEEP(number);
    KEEP(write(STDOUT_FILENO, "handler\n", 8));
}

UNSEEN static void announce_and_raise(int number)
{
    announce(number);
    signal(number, SIG_DFL);
    raise(number);
}

static void handler_raises_again(void)
{
    CHECK(signal(SIGSEGV, announce_and_raise) == SIG_DFL);
    crash();
}

static void handler_runs_once(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = announce, .sa_flags = SA_RESETHAND}, NULL);
    crash();
}

static void handler_returns_to_abort(void)
{
    signal(SIGABRT, announce);
    raise(SIGABRT);
    work();
    abort();
}

static void handler_has_no_stack(void)
{
    signal(SIGSEGV, announce);
    overflows();
}

static sigjmp_buf recovered;

UNSEEN static void recover(int number, siginfo_t *info, void *context)
{
    CHECK(number == SIGSEGV && info->si_addr == NULL && context);
    siglongjmp(recovered, 1);
}

static void survives(void)
{
    struct sigaction old;
    signal(SIGTERM, announce);
    raise(SIGTERM);
    CHECK(signal(SIGTERM, SIG_IGN) == announce);
    raise(SIGTERM);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = recover, .sa_flags = SA_SIGINFO}, &old);
    CHECK(old.sa_handler == SIG_DFL);
    if (!sigsetjmp(recovered, 1))
        crash();
    work();
}

static void *bystander(void *unused)
{
    pthread_barrier_wait(&barrier);
    usleep(100000);
    _exit(0);
    return unused;
}

static void *crasher(void *unused)
{
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        work();
    pthread_barrier_wait(&barrier);
    if (count)
        crash();
    overflows();
    return unused;
}

/* A long finish gives the bystander time to end the process in its own way. */
static void thread_crashes(void)
{
    pthread_t thread;
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, crasher, NULL);
    pthread_barrier_wait(&barrier);
    if (count)
        pthread_create(&thread, NULL, bystander, NULL);
    else
        pthread_barrier_wait(&barrier);
    pause();
}

static void leaves_threads_and_a_timer(void)
{
    pthread_t thread;
    for (long i = 0; i < count; i++)
        work();
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_create(&thread, NULL, bystander, NULL);
    pthread_barrier_wait(&barrier);
    ualarm(100000, 0);
    exit(7);
}

static void is_interrupted(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0);
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    siginterrupt(SIGALRM, 1);
    signal(SIGALRM, announce);
    ualarm(10000, 10000);
    CHECK(read(ends[0], ends, 1) < 0);
}

NOINLINE static void waits(void)
{
    for (long i = 0; i < count; i++)
        work();
    wait_for_test();
    for (long i = 0; i < count; i++)
        work();
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 0);
    work();
    SCENARIO(exits);
    SCENARIO(exits_at_once);
    SCENARIO(crash);
    SCENARIO(aborts);
    SCENARIO(raises);
    SCENARIO(overflows);
    SCENARIO(handler_raises_again);
    SCENARIO(handler_runs_once);
    SCENARIO(handler_returns_to_abort);
    SCENARIO(handler_has_no_stack);
    SCENARIO(survives);
    SCENARIO(thread_crashes);
    SCENARIO(leaves_threads_and_a_timer);
    SCENARIO(is_interrupted);
    SCENARIO(waits);
    return 0;
}
