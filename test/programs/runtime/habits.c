/* What ordinary programs do that a preloaded library could upset. */
#include "scenario.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SMALL_STACK = 8192 };

#ifdef WEAKLY
int MPI_Init(int *argc, char ***argv) __attribute__((weak));
#endif

static sigset_t all;

static void probes_for_mpi(void)
{
    int (*initialized)(int *) = (int (*)(int *))dlsym(RTLD_DEFAULT, "MPI_Initialized"), flag = 1;
    CHECK(!initialized || (initialized(&flag) == 0 && !flag));
#ifdef WEAKLY
    CHECK(!MPI_Init);
#endif
}

static void *wait_for_signal(void *argument)
{
    int number;
    sigwait(&all, &number);
    _exit(128 + number);
    return argument;
}

static void *read_signal(void *argument)
{
    struct signalfd_siginfo info;
    CHECK(read(signalfd(-1, &all, 0), &info, sizeof info) > 0);
    _exit(128 + (int)info.ssi_signo);
    return argument;
}

static void watches_signals(void)
{
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    pthread_create(&thread, NULL, wait_for_signal, NULL);
    pthread_create(&thread, NULL, read_signal, NULL);
    usleep(200000);
}

static void write_log(int number)
{
    int file = open("/dev/null", O_WRONLY);
    CHECK(write(file, &number, 1) == 1 && close(file) == 0);
}

static void logs_on_a_small_stack(void)
{
    char *pages = mmap(NULL, 9 * SMALL_STACK, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    stack_t stack = {.ss_sp = pages + 8 * SMALL_STACK, .ss_size = SMALL_STACK};
    mprotect(stack.ss_sp, SMALL_STACK, PROT_READ | PROT_WRITE);
    /* A processor with matrix registers refuses so small a one. */
    if (sigaltstack(&stack, NULL) != 0)
        return;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = write_log, .sa_flags = SA_ONSTACK}, NULL);
    raise(SIGUSR1);
}

static void *idle(void *argument)
{
    return argument;
}

static void start_and_join(void)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, idle, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

static void has_threads_before_and_after_a_fork(void)
{
    int status;
    start_and_join();
    if (fork() == 0) {
        start_and_join();
        exit(0);
    }
    CHECK(wait(&status) > 0 && status == 0);
}

int main(int argc, char **argv)
{
    CHECK(argc > 1);
    SCENARIO(probes_for_mpi);
    SCENARIO(watches_signals);
    SCENARIO(logs_on_a_small_stack);
    SCENARIO(has_threads_before_and_after_a_fork);
    return 0;
}
