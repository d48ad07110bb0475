#include "scenario.h"

#include <pthread.h>
#include <unistd.h>

static long count;
static pthread_barrier_t barrier;

NOINLINE static void leaf(void)
{
    KEEP(0);
}

UNSEEN static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 17);
    CHECK(pthread_create(&thread, &small, function, NULL) == 0);
    return thread;
}

NOINLINE static void quits(void)
{
    pthread_exit(NULL);
}

static void *quitter(void *unused)
{
    quits();
    return unused;
}

NOINLINE static void sleeps(void)
{
    pthread_barrier_wait(&barrier);
    pause();
}

static void *sleeper(void *unused)
{
    sleeps();
    return unused;
}

static void ends_early(void)
{
    pthread_barrier_init(&barrier, NULL, 2);
    pthread_join(start(quitter), NULL);
    pthread_t cancelled = start(sleeper);
    pthread_barrier_wait(&barrier);
    pthread_cancel(cancelled);
    pthread_join(cancelled, NULL);
    pthread_detach(start(sleeper));
    pthread_barrier_wait(&barrier);
}

static void *spinner(void *unused)
{
    leaf();
    pthread_barrier_wait(&barrier);
    for (;;) {
        leaf();
        usleep(10);
    }
    return unused;
}

static void still_running(void)
{
    pthread_barrier_init(&barrier, NULL, 3);
    pthread_detach(start(spinner));
    pthread_detach(start(spinner));
    pthread_barrier_wait(&barrier);
}

static void *brief(void *unused)
{
    leaf();
    return unused;
}

static void main_leaves_first(void)
{
    start(brief);
    quits();
}

static void *waiter(void *unused)
{
    leaf();
    pthread_barrier_wait(&barrier);
    return unused;
}

UNSEEN static void print_resident_kib(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "r");
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmRSS:", 6) == 0)
            printf("%ld\n", strtol(line + 6, NULL, 10));
    fclose(status);
}

static void at_once(void)
{
    static pthread_t threads[10000];
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (long i = 0; i < count; i++)
        threads[i] = start(waiter);
    pthread_barrier_wait(&barrier);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void in_turn(void)
{
    for (long i = 0; i < count; i++) {
        pthread_join(start(brief), NULL);
        if (i == 10 || i == count - 1)
            print_resident_kib();
    }
}

static void *worker(void *unused)
{
    pthread_setname_np(pthread_self(), "worker");
    for (long i = 0; i < count; i++)
        leaf();
    return unused;
}

static void busy(void)
{
    pthread_t threads[] = {start(worker), start(worker), start(worker)};
    for (int i = 0; i < 3; i++)
        pthread_join(threads[i], NULL);
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 0);
    SCENARIO(ends_early);
    SCENARIO(still_running);
    SCENARIO(main_leaves_first);
    SCENARIO(at_once);
    SCENARIO(in_turn);
    SCENARIO(busy);
    return 0;
}
