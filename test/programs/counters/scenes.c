/* scenes SCENE [COUNT]: known amounts of work and page faults, in the ways that programs run. */
#include "work.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MOST_THREADS = 512 };

static pthread_barrier_t all_started;

static void leaf(long long amount)
{
    add_work(amount);
}

static void branch(void)
{
    add_work(100);
    leaf(10);
    leaf(10);
}

static void touch(void)
{
    touch_pages(300);
}

static void idle(void)
{
    usleep(1000);
}

UNTRACED static void run_tree(void)
{
    add_work(1);
    errno = EDOM;
    branch();
    leaf(1000);
    printf("errno %s\n", errno == EDOM ? "kept" : "changed");
    touch();
    idle();
}

static void *worker(void *number)
{
    pthread_barrier_wait(&all_started);
    leaf((long long)number);
    touch();
    pthread_barrier_wait(&all_started);
    return NULL;
}

UNTRACED static void run_threads(long count)
{
    static pthread_t threads[MOST_THREADS];
    pthread_barrier_init(&all_started, NULL, (unsigned)count + 1);
    add_work(5000);
    for (long i = 0; i < count; i++)
        pthread_create(&threads[i], NULL, worker, (void *)(i + 1));
    pthread_barrier_wait(&all_started);
    int opened = 0;
    while (opened < 40 && open("/dev/null", O_RDONLY) >= 0)
        opened++;
    printf("opened %d\n", opened);
    pthread_barrier_wait(&all_started);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void *brief_worker(void *unused)
{
    leaf(1);
    return unused;
}

UNTRACED static void run_threads_in_turn(long count)
{
    for (long i = 0; i < count; i++) {
        pthread_t thread;
        pthread_create(&thread, NULL, brief_worker, NULL);
        pthread_join(thread, NULL);
    }
}

static void in_child(void)
{
    add_work(7);
    touch_pages(500);
}

UNTRACED static void run_fork(void)
{
    if (fork() == 0) {
        in_child();
        exit(0);
    }
    wait(NULL);
    leaf(3);
    touch();
}

/* As a daemon does. Nothing may be read from the pipe that then takes the lowest numbers. */
UNTRACED static void run_closing(void)
{
    closefrom(3);
    int ends[2];
    char text[16] = "";
    if (pipe2(ends, O_NONBLOCK) != 0 || write(ends[1], "untouched", 9) != 9)
        exit(1);
    touch();
    printf("%s\n", read(ends[0], text, sizeof text - 1) > 0 ? text : "robbed");
}

static void counts_late(long long *late)
{
    *late += 42;
}

UNTRACED static void run_late(void)
{
    static long long late;
    leaf(1);
    papi_sde_register_counter(papi_sde_init("lab"), "late", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &late);
    counts_late(&late);
}

int main(int argc, char **argv)
{
    const char *scene = argc > 1 ? argv[1] : "tree";
    long count = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
    if (strcmp(scene, "threads") == 0) {
        run_threads(count);
    } else if (strcmp(scene, "turns") == 0) {
        run_threads_in_turn(count);
    } else if (strcmp(scene, "fork") == 0) {
        run_fork();
    } else if (strcmp(scene, "closing") == 0) {
        run_closing();
    } else if (strcmp(scene, "late") == 0) {
        run_late();
    } else if (strcmp(scene, "falling") == 0) {
        leaf(5);
        work -= 3;
        leaf(0);
        leaf(7);
    } else {
        run_tree();
    }
    return 0;
}
