/* shapes SHAPE SIZE: a run that is large in one direction. With KILL_AT_END in its environment it
 * leaves its journal for `furrow recover`. */
#include "measure.h"

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FAN = 10, HOT_CALLS = 50000 };

/* Generated: a unit calls each of its functions. */
typedef void unit(void);
unit *unit_numbered(long number) __attribute__((weak));

static pthread_barrier_t all_started;

static void fan_out(long paths);

#define BRANCHES(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9)
#define DEFINE(n)                             \
    CALLED static void branch_##n(long paths) \
    {                                         \
        fan_out(paths);                       \
        KEEP_CALL();                          \
    }
#define CALL(n) branch_##n(paths / FAN);

BRANCHES(DEFINE)

UNTRACED static void fan_out(long paths)
{
    if (paths >= FAN) {
        BRANCHES(CALL)
    }
}

CALLED static void descend(long depth)
{
    if (depth > 1)
        descend(depth - 1);
    branch_0(0);
    KEEP_CALL();
}

static void repeat(long events)
{
    for (long done = 0; done < events; done += 2L * (100 + FAN))
        fan_out(100);
}

/* Without units of their own, all threads and processes do the same. */
static void *work(void *number)
{
    if (unit_numbered)
        unit_numbered((long)number)();
    else
        fan_out(100);
    return NULL;
}

static void *work_and_wait(void *number)
{
    work(number);
    pthread_barrier_wait(&all_started);
    return NULL;
}

static pthread_t start_thread(void *(*routine)(void *), long number)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, routine, (void *)number) != 0)
        exit(2);
    return thread;
}

static void threads_at_once(long count)
{
    pthread_t threads[count];
    pthread_barrier_init(&all_started, NULL, (unsigned)count);
    for (long i = 0; i < count; i++)
        threads[i] = start_thread(work_and_wait, i);
    for (long i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

static void threads_in_turn(long count)
{
    while (count--)
        pthread_join(start_thread(work, count), NULL);
}

static void fork_children(long count)
{
    while (count--) {
        if (fork() == 0) {
            work((void *)count);
            exit(0);
        }
        wait(NULL);
    }
}

static void *call_library(long number)
{
    char path[32];
    snprintf(path, sizeof path, "./unit%04ld.so", number);
    void *library = dlopen(path, RTLD_NOW);
    if (!library)
        exit(2);
    ((unit * (*)(long)) dlsym(library, "unit_numbered"))(0)();
    return library;
}

static void load_libraries(long count)
{
    void *libraries[count];
    for (long i = 0; i < count; i++)
        libraries[i] = call_library(i);
    for (long i = 0; i < count; i++)
        dlclose(libraries[i]);
}

static void reload_libraries(long count)
{
    while (count--)
        dlclose(call_library(count % 2));
}

static void call_once(long count)
{
    while (count--)
        unit_numbered(count)();
}

static void call_often(long count)
{
    for (int round = 0; round < HOT_CALLS; round++)
        call_once(count);
}

static void be_rank(long number)
{
    work((void *)number);
}

static const struct {
    const char *name;
    void (*run)(long size);
} shapes[] = {
    {"paths", fan_out},
    {"depth", descend},
    {"events", repeat},
    {"threads", threads_at_once},
    {"turns", threads_in_turn},
    {"forks", fork_children},
    {"libraries", load_libraries},
    {"reloads", reload_libraries},
    {"functions", call_once},
    {"hot", call_often},
    {"rank", be_rank},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc == 3 && i < sizeof shapes / sizeof *shapes; i++) {
        if (strcmp(argv[1], shapes[i].name) != 0)
            continue;
        shapes[i].run(strtol(argv[2], NULL, 10));
        return getenv("KILL_AT_END") ? raise(SIGKILL) : 0;
    }
    return 2;
}
