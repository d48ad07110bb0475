/* The comments name the lines that the tests look for. */
#include "runtime/scenario.h"

#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static long count;

NOINLINE static void nap(int ms)
{
    usleep(1000 * ms);
}

NOINLINE static void leaf(void)
{
    KEEP(0);
}

NOINLINE static void region(int threads)
{
#pragma omp parallel num_threads(threads) /* region */
    {
        KEEP(threads);
        leaf();
    }
    KEEP(0);
}

NOINLINE static void first_caller(void)
{
    region(3);
    KEEP(0);
}

NOINLINE static void paths(void)
{
    first_caller();
    region(3);
    region(3);
}

NOINLINE static void sizes(void)
{
    for (long i = 0; i < count; i++)
        region(1 + (int)(i % 4));
}

NOINLINE static void repeats(void)
{
    for (long i = 0; i < count; i++)
        region(2);
}

NOINLINE static void uneven(void)
{
    int ms = 100;
#pragma omp parallel num_threads(2) /* uneven */
    nap(omp_get_thread_num() ? ms : 3 * ms);
    nap(400);
}

NOINLINE static void uneven_then_killed(void)
{
    uneven();
    leaf();
    raise(SIGKILL);
}

NOINLINE static void uneven_then_crashes(void)
{
    uneven();
    abort();
}

NOINLINE static void constructs(void)
{
    omp_lock_t lock;
    omp_init_lock(&lock);
    int sum = 0, turns = 0, locked = 0;
#pragma omp parallel num_threads(2) /* constructs */
    {
#pragma omp for schedule(dynamic) ordered
        for (int i = 0; i < 6; i++) {
#pragma omp ordered
            CHECK(turns++ == i);
        }
#pragma omp critical
        sum++;
#pragma omp barrier
#pragma omp sections
        {
#pragma omp section
            leaf();
#pragma omp section
            leaf();
        }
        omp_set_lock(&lock);
        locked++;
        CHECK(!omp_test_lock(&lock));
        omp_unset_lock(&lock);
#pragma omp master
        leaf();
#pragma omp single
        leaf();
    }
    CHECK(sum == 2 && locked == 2);
}

NOINLINE static void combined(void)
{
    long sum = 0, tasked = 0;
#pragma omp parallel for schedule(dynamic, 3) num_threads(2)
    for (long i = 0; i < 100; i++) {
#pragma omp atomic
        sum += i;
    }
#pragma omp parallel reduction(task, + : tasked) num_threads(2)
    {
#pragma omp task in_reduction(+ : tasked)
        tasked += 21;
    }
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop num_tasks(5)
    for (long i = 0; i < 100; i++) {
#pragma omp atomic
        sum += i;
    }
    CHECK(sum == 9900 && tasked == 42);
}

NOINLINE static long fibonacci(int n)
{
    long left = n, right = 0;
    if (n < 2)
        return n;
#pragma omp task shared(left) untied
    left = fibonacci(n - 1);
#pragma omp task shared(right)
    right = fibonacci(n - 2);
#pragma omp taskwait
    return left + right;
}

NOINLINE static void tasks(void)
{
    int n = (int)count;
#pragma omp parallel num_threads(2)
#pragma omp single
    printf("%ld\n", fibonacci(n));
}

NOINLINE static void tasks_in_the_last_barrier(void)
{
    int ms = 50;
#pragma omp parallel num_threads(2)
#pragma omp master
    for (int i = 0; i < 6; i++) {
#pragma omp task
        nap(ms);
    }
}

NOINLINE static void nested(void)
{
    omp_set_max_active_levels(2);
    for (int i = 0; i < 3; i++) {
#pragma omp parallel num_threads(2) /* nested */
        {
            KEEP(i);
            region(2);
        }
    }
}

NOINLINE static void league(void)
{
    int threads = 2;
#pragma omp teams num_teams(2) thread_limit(2) /* league */
    region(threads);
}

static void *run_region(void *unused)
{
    region(2);
    return unused;
}

NOINLINE static void masters(void)
{
    for (long i = 0; i < count; i++) {
        pthread_t pair[2];
        for (int t = 0; t < 2; t++)
            CHECK(pthread_create(&pair[t], NULL, run_region, NULL) == 0);
        for (int t = 0; t < 2; t++)
            CHECK(pthread_join(pair[t], NULL) == 0);
    }
}

static void *increment(void *total)
{
    for (long i = 0; i < 3000000; i++)
        __atomic_add_fetch((long *)total, 1, __ATOMIC_RELAXED);
    return total;
}

/* A wrapper that passed on more arguments than it got would write stale values into this frame. */
NOINLINE static void shares_its_frame(void)
{
    long total = 0;
    pthread_t other;
    CHECK(pthread_create(&other, NULL, increment, &total) == 0);
    while (pthread_tryjoin_np(other, NULL) != 0) {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 2; i++)
            KEEP(i);
    }
    CHECK(total == 3000000);
}

NOINLINE static void exits_inside(void)
{
    int status = 3;
#pragma omp parallel num_threads(2)
    {
#pragma omp barrier
        if (omp_get_thread_num() == 0)
            exit(status);
        nap(60000);
    }
}

/* libgomp ends the threads that the smaller team leaves over, and starts new ones. */
NOINLINE static void alternates(void)
{
    for (volatile int i = 0; i < 12; i++) {
#pragma omp parallel num_threads(i % 2 ? 2 : 4)
        nap(20);
    }
}

NOINLINE static void waits_for_a_taskloop(void)
{
#pragma omp parallel num_threads(2)
#pragma omp single
    {
        int creator = omp_get_thread_num(), has_begun = 0;
#pragma omp taskloop num_tasks(2) shared(has_begun)
        for (int i = 0; i < 2; i++) {
            if (omp_get_thread_num() != creator) {
                __atomic_store_n(&has_begun, 1, __ATOMIC_RELAXED);
                nap(200);
            }
            while (!__atomic_load_n(&has_begun, __ATOMIC_RELAXED))
                nap(1);
        }
    }
}

NOINLINE static void paused(void)
{
    void (*control)(void) = (void (*)(void))dlsym(RTLD_DEFAULT, "furrow_pause");
    control();
    region(2);
    control = (void (*)(void))dlsym(RTLD_DEFAULT, "furrow_resume");
    control();
    region(2);
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 8);
    SCENARIO(paths);
    SCENARIO(sizes);
    SCENARIO(repeats);
    SCENARIO(uneven);
    SCENARIO(uneven_then_killed);
    SCENARIO(uneven_then_crashes);
    SCENARIO(constructs);
    SCENARIO(combined);
    SCENARIO(tasks);
    SCENARIO(tasks_in_the_last_barrier);
    SCENARIO(nested);
    SCENARIO(league);
    SCENARIO(masters);
    SCENARIO(shares_its_frame);
    SCENARIO(exits_inside);
    SCENARIO(alternates);
    SCENARIO(waits_for_a_taskloop);
    SCENARIO(paused);
    return 0;
}
