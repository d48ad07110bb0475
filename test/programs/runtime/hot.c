#include "scenario.h"

#include <dlfcn.h>
#include <furrow.h>
#include <pthread.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static long count;

UNSEEN static void spin(long microseconds)
{
    struct timespec start;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &start);
    do
        clock_gettime(CLOCK_MONOTONIC, &now);
    while ((now.tv_sec - start.tv_sec) * 1000000 + (now.tv_nsec - start.tv_nsec) / 1000 <
           microseconds);
}

NOINLINE static void rare(void)
{
    KEEP(0);
}

NOINLINE static long tiny(long value)
{
    if (value % 5000000 == 0)
        rare();
    KEEP(value);
    return value % 7;
}

NOINLINE static void slow(void)
{
    spin(3);
}

NOINLINE static void with_region(void)
{
    furrow_region_begin("region");
    furrow_region_end("region");
    KEEP(0);
}

NOINLINE static void loop(void)
{
    long sum = 0;
    for (long i = 1; i <= count; i++)
        sum += tiny(i);
    printf("%ld\n", sum);
}

static void mixed(void)
{
    for (int i = 0; i < 20000; i++) {
        slow();
        with_region();
    }
    loop();
    for (int i = 0; i < 50000; i++) {
        slow();
        with_region();
    }
}

static void compares_code(void)
{
    unsigned char before[64];
    memcpy(before, (void *)tiny, sizeof before);
    loop();
    int has_changed = 0;
    for (int i = 0; i < 1000; i++) {
        KEEP(tiny(i + 1));
        has_changed |= memcmp(before, (void *)tiny, sizeof before) != 0;
    }
    puts(has_changed ? "changed" : "unchanged");
}

NOINLINE static void grows(long microseconds)
{
    if (microseconds)
        spin(microseconds);
    KEEP(0);
}

static void short_then_long(void)
{
    for (long i = 0; i < count; i++)
        grows(0);
    for (int i = 0; i < 1000; i++)
        grows(1000);
}

static void long_and_short_in_turn(void)
{
    for (long i = 0; i < count; i++)
        grows(0);
    for (int i = 0; i < 1000; i++) {
        grows(0);
        grows(1000);
    }
}

static void *long_elsewhere(void *unused)
{
    for (int i = 0; i < 3; i++)
        grows(100000);
    return unused;
}

static void long_on_another_thread(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, long_elsewhere, NULL);
    pthread_join(thread, NULL);
    for (long i = 0; i < count; i++)
        grows(0);
}

static void *brief_worker(void *unused)
{
    for (long i = 1; i <= 15000; i++)
        KEEP(tiny(i));
    return unused;
}

static void brief_threads(void)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief_worker, NULL);
        pthread_join(thread, NULL);
    }
}

static void paused(void)
{
    furrow_pause();
    loop();
    furrow_resume();
}

static volatile long sink;

static inline void usual_arm(void)
{
    sink++;
}

static inline void rare_arm(void)
{
    usleep(100);
}

/* clang gives both arms one call of the exit hook. */
NOINLINE static void shares_exit_hook(void)
{
    for (long i = 0, last = count; i < last; i++) {
        if (i % 1000000 == 5)
            rare_arm();
        else
            usual_arm();
    }
    slow();
}

NOINLINE static void gains_region(int has_region)
{
    if (has_region) {
        furrow_region_begin("late");
        furrow_region_end("late");
    }
    KEEP(0);
}

static void region_comes_late(void)
{
    for (long i = 0; i < count; i++)
        gains_region(0);
    for (int i = 0; i < 1000; i++) {
        gains_region(1);
        spin(1000);
    }
}

NOINLINE static long fib(int n)
{
    return n < 2 ? n : fib(n - 1) + fib(n - 2);
}

static void *worker(void *unused)
{
    for (int i = 0; i < count; i++) {
        CHECK(fib(27) == 196418);
        slow();
    }
    return unused;
}

static void threads(void)
{
    pthread_t started[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&started[i], NULL, worker, NULL);
    for (int i = 0; i < 4; i++)
        pthread_join(started[i], NULL);
}

static void forks_and_is_killed(void)
{
    loop();
    fflush(stdout);
    if (fork() == 0) {
        slow();
        loop();
        exit(0);
    }
    wait(NULL);
    _exit(0);
}

static void main_thread_leaves(void)
{
    loop();
    pthread_exit(NULL);
}

#ifdef LIBRARY
void run_library(long calls)
{
    count = calls;
    loop();
}
#else
/* The muted code is gone by the time its sites would be put back. */
static void unloads(void)
{
    void *library = dlopen(getenv("LIBRARY"), RTLD_NOW);
    CHECK(library);
    ((void (*)(long))dlsym(library, "run_library"))(count);
    dlclose(library);
    usleep(500000);
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 0);
    SCENARIO(loop);
    SCENARIO(mixed);
    SCENARIO(compares_code);
    SCENARIO(short_then_long);
    SCENARIO(region_comes_late);
    SCENARIO(long_and_short_in_turn);
    SCENARIO(long_on_another_thread);
    SCENARIO(brief_threads);
    SCENARIO(paused);
    SCENARIO(shares_exit_hook);
    SCENARIO(threads);
    SCENARIO(forks_and_is_killed);
    SCENARIO(main_thread_leaves);
    SCENARIO(unloads);
    return 0;
}
#endif
