#include "runtime/scenario.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t started;
static int is_ready;
static long count;

static pthread_t start(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, function, argument) == 0);
    return thread;
}

static void *returns(void *name)
{
    pthread_setname_np(pthread_self(), name);
    return name;
}

static void *exits(void *argument)
{
    pthread_exit(argument);
}

static void *stays(void *argument)
{
    sem_post(&started);
    pause();
    return argument;
}

static void lives(void)
{
    void *result;
    CHECK(pthread_join(start(returns, "first"), &result) == 0 && strcmp(result, "first") == 0);
    CHECK(pthread_join(start(exits, &count), &result) == 0 && result == &count);
    pthread_t thread = start(stays, NULL);
    sem_wait(&started);
    CHECK(pthread_cancel(thread) == 0);
    CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    thread = start(stays, NULL);
    sem_wait(&started);
    pthread_setname_np(thread, "named by main");
    CHECK(pthread_timedjoin_np(thread, NULL, &(struct timespec){0}) == ETIMEDOUT);

    pthread_attr_t too_large;
    pthread_attr_init(&too_large);
    pthread_attr_setstacksize(&too_large, (size_t)1 << 60);
    CHECK(pthread_create(&thread, &too_large, returns, NULL) != 0);
}

static void many(void)
{
    for (long i = 0; i < count; i++)
        CHECK(pthread_join(start(returns, "brief"), NULL) == 0);
}

static void *holds(void *argument)
{
    pthread_mutex_lock(&lock);
    sem_post(&started);
    usleep(200000);
    pthread_mutex_unlock(&lock);
    usleep(200000);
    pthread_mutex_lock(&lock);
    is_ready = 1;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
    return argument;
}

NOINLINE static void blocks(void)
{
    for (int i = 0; i < 1000; i++) {
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    pthread_t thread = start(holds, NULL);
    sem_wait(&started);
    errno = EDOM;
    CHECK(pthread_mutex_lock(&lock) == 0 && errno == EDOM);
    while (!is_ready)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    pthread_join(thread, NULL);

    pthread_mutex_t checked = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
    CHECK(pthread_mutex_lock(&checked) == 0);
    CHECK(pthread_mutex_lock(&checked) == EDEADLK);
}

int main(int argc, char **argv)
{
    count = number_argument(argc, argv, 0);
    sem_init(&started, 0, 0);
    SCENARIO(lives);
    SCENARIO(many);
    SCENARIO(blocks);
    return 0;
}
