/* allocations THREADS LIVE LEAST_BYTES ROUNDS oldest|random: each thread keeps LIVE blocks. In each
 * round it frees some and allocates them again. Prints the CPU time of one malloc and one free. */
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { BATCH = 1024, MOST_THREADS = 64 };

struct worker {
    pthread_t thread;
    double malloc_ns, free_ns;
};

static size_t live, least_bytes, rounds;
static bool is_random;

static double cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33);
}

/* A helper, as programs have: its two callers are told apart. */
__attribute__((noinline)) static char *take(size_t size)
{
    char *block = malloc(size);
    if (!block)
        exit(1);
    *block = 0;
    return block;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    char **blocks = (char **)calloc(live, sizeof *blocks);
    uint64_t state = 1;
    for (size_t i = 0; blocks && i < live; i++)
        blocks[i] = take(least_bytes + next_random(&state) % 112);
    size_t share = live / BATCH;
    for (size_t round = 0; blocks && share && round < rounds; round++) {
        size_t places[BATCH];
        for (size_t i = 0; i < BATCH; i++)
            places[i] =
                is_random ? i * share + next_random(&state) % share : round % share * BATCH + i;
        double start = cpu_ns();
        for (size_t i = 0; i < BATCH; i++)
            free(blocks[places[i]]);
        double middle = cpu_ns();
        for (size_t i = 0; i < BATCH; i++)
            blocks[places[i]] = take(least_bytes + next_random(&state) % 112);
        worker->malloc_ns += cpu_ns() - middle;
        worker->free_ns += middle - start;
    }
    return (void *)blocks;
}

int main(int argc, char **argv)
{
    static struct worker workers[MOST_THREADS];
    if (argc != 6)
        return 2;
    size_t threads = strtoul(argv[1], NULL, 10);
    live = strtoul(argv[2], NULL, 10);
    least_bytes = strtoul(argv[3], NULL, 10);
    rounds = strtoul(argv[4], NULL, 10);
    is_random = argv[5][0] == 'r';
    if (threads > MOST_THREADS || live < BATCH)
        return 2;
    /* Or the time would be the kernel's, taking pages back and handing them out again. */
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
    mallopt(M_TOP_PAD, 64 << 20);
    for (size_t i = 0; i < threads; i++)
        pthread_create(&workers[i].thread, NULL, work, &workers[i]);
    double malloc_ns = 0, free_ns = 0, calls = (double)(threads * rounds * BATCH);
    for (size_t i = 0; i < threads; i++) {
        pthread_join(workers[i].thread, NULL);
        malloc_ns += workers[i].malloc_ns;
        free_ns += workers[i].free_ns;
    }
    printf("malloc_ns %f\nfree_ns %f\n", malloc_ns / calls, free_ns / calls);
    return 0;
}
