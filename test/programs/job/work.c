/* Does what the job summary and the monitor should see, or must not disturb. */
#include "runtime/scenario.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define MIB (1 << 20)
#define BUSY_MS 60

static long argument;

UNSEEN static long cpu_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

NOINLINE static void spin(void)
{
    for (long end = cpu_ms() + BUSY_MS; cpu_ms() < end;)
        continue;
}

NOINLINE static char *hold(size_t size)
{
    char *memory = malloc(size);
    CHECK(memory);
    KEEP(memset(memory, 1, size));
    return memory;
}

static void idle(void)
{
}

/* The memory is gone by the end. */
static void peak(void)
{
    free(hold(64 * MIB));
    spin();
}

static void waits(void)
{
    spin();
    wait_for_test();
}

UNSEEN static void pin(long core)
{
    cpu_set_t cores;
    CPU_ZERO(&cores);
    CPU_SET(core, &cores);
    CHECK(sched_setaffinity(0, sizeof cores, &cores) == 0);
}

static void *worker(void *core)
{
    if ((long)core >= 0)
        pin((long)core);
    spin();
    return NULL;
}

static void *poller(void *core)
{
    pin((long)core);
    for (;;)
        usleep(5000);
    return NULL;
}

static pthread_barrier_t done;

/* Like a pool's thread in a library that was not instrumented. */
UNSEEN static void *lingerer(void *core)
{
    pin((long)core);
    for (long end = cpu_ms() + BUSY_MS; cpu_ms() < end;)
        continue;
    pthread_barrier_wait(&done);
    for (;;)
        pause();
    return NULL;
}

static pthread_t start(void *(*work)(void *), long core)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, work, (void *)core) == 0);
    return thread;
}

/* With -1 they are not pinned. */
static void together(void)
{
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        threads[i] = start(worker, argument);
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

static void in_turn(void)
{
    for (int i = 0; i < 3; i++)
        pthread_join(start(worker, argument), NULL);
}

static void with_poller(void)
{
    start(poller, argument);
    worker((void *)argument);
}

static void lingering(void)
{
    pthread_barrier_init(&done, NULL, 3);
    start(lingerer, argument);
    start(lingerer, argument);
    pthread_barrier_wait(&done);
}

static void forks(void)
{
    spin();
    CHECK(setenv("OMP_NUM_THREADS", "7", 1) == 0);
    if (fork() == 0) {
        idle();
        exit(0);
    }
    CHECK(wait(NULL) > 0);
    CHECK(wait(NULL) < 0 && errno == ECHILD);
}

static void loads(void)
{
    char *memory = hold(32 * MIB);
    int file = open("written", O_WRONLY | O_CREAT, 0600);
    CHECK(write(file, memory, 8 * MIB) == 8 * MIB && close(file) == 0);
    spin();
    wait_for_test();
    free(memory);
}

NOINLINE static void leaf(void)
{
    KEEP(0);
}

static void calls(void)
{
    for (long i = 0; i < argument; i++)
        leaf();
}

static int count_entries(const char *path)
{
    DIR *directory = opendir(path);
    CHECK(directory);
    int count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static void complain(int signal)
{
    printf("signal %d\n", signal); // NOLINT(bugprone-signal-handler): it must never come
}

/* Prints all that a sampler could have changed. */
static void looks_around(void)
{
    for (int signal = 1; signal < SIGSYS; signal++)
        sigaction(signal, &(struct sigaction){.sa_handler = complain}, NULL);
    printf("slept %d\n", usleep(50000));
    printf("threads %d\n", count_entries("/proc/self/task"));
    printf("descriptors %d\n", count_entries("/proc/self/fd"));
    printf("next descriptor %d\n", dup(0));
    printf("children %d\n", waitpid(-1, NULL, WNOHANG | __WALL));
}

static void *outlive_main(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    char *memory = hold(32 * MIB);
    wait_for_test();
    free(memory);
    return NULL;
}

static void main_exits(void)
{
    start(outlive_main, (long)pthread_self());
    pthread_exit(NULL);
}

int main(int argc, char **argv)
{
    argument = number_argument(argc, argv, 0);
    if (strcmp(argv[1], "adopts") == 0) {
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        execl(argv[0], argv[0], "looks_around", NULL);
    }
    SCENARIO(idle);
    SCENARIO(peak);
    SCENARIO(waits);
    SCENARIO(together);
    SCENARIO(in_turn);
    SCENARIO(with_poller);
    SCENARIO(lingering);
    SCENARIO(forks);
    SCENARIO(loads);
    SCENARIO(calls);
    SCENARIO(looks_around);
    SCENARIO(main_exits);
    return 0;
}
