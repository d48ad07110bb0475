#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <sys/param.h>

/* Each holds megabytes of libotf2's buffers, and more would only wait for the disk. */
#define MOST_WORKERS 16U

struct queue {
    size_t next, count;
    void (*work)(void *argument, size_t index);
    void *argument;
};

static void *work_off(void *argument)
{
    struct queue *queue = argument;
    for (size_t i; (i = __atomic_fetch_add(&queue->next, 1, __ATOMIC_RELAXED)) < queue->count;)
        queue->work(queue->argument, i);
    return NULL;
}

size_t count_cores(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? (size_t)CPU_COUNT(&allowed)
                                                               : MOST_WORKERS;
}

void run_in_parallel(size_t count, void (*work)(void *argument, size_t index), void *argument)
{
    size_t workers = MIN(MIN(count_cores(), count), MOST_WORKERS);
    struct queue queue = {0, count, work, argument};
    pthread_t threads[MOST_WORKERS];
    size_t started = 0;
    while (started + 1 < workers && pthread_create(&threads[started], NULL, work_off, &queue) == 0)
        started++;
    work_off(&queue);
    while (started)
        pthread_join(threads[--started], NULL);
}
