/* Empty parallel regions of two threads. */
#include "measure.h"

#include <stdlib.h>

static void run(long count)
{
    for (long i = 0; i < count; i++) {
#pragma omp parallel num_threads(2)
        KEEP_CALL();
    }
}

int main(int argc, char **argv)
{
    long count = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    run(1000);
    double start = now_ns();
    run(count);
    print_measurements(start, count);
    return 0;
}
