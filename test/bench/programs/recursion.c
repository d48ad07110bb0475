/* recursion N THREADS ROUNDS: each thread computes fib(N) that many times. */
#include "measure.h"

#include <pthread.h>
#include <stdlib.h>

enum { MOST_THREADS = 64 };

static long depth, rounds;

/* Returns the number of calls that it took. */
CALLED static long fib(long n)
{
    KEEP_CALL();
    return n < 2 ? 1 : 1 + fib(n - 1) + fib(n - 2);
}

static void *work(void *calls)
{
    for (long round = 0; round < rounds; round++)
        *(long *)calls += fib(depth);
    return NULL;
}

UNTRACED int main(int argc, char **argv)
{
    long count = argc == 4 ? strtol(argv[2], NULL, 10) : 0;
    if (count < 1 || count > MOST_THREADS)
        return 2;
    depth = strtol(argv[1], NULL, 10);
    rounds = strtol(argv[3], NULL, 10);
    pthread_t threads[MOST_THREADS];
    long calls[MOST_THREADS] = {0};
    double start = now_ns();
    for (long i = 1; i < count; i++)
        if (pthread_create(&threads[i], NULL, work, &calls[i]) != 0)
            return 2;
    work(&calls[0]);
    for (long i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
    print_measurements(start, calls[0]);
    return 0;
}
