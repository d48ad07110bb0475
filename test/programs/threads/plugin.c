/* A library that brings an OpenMP runtime into a program which has none. */
#include <omp.h>

int count_threads(void);

int count_threads(void)
{
    int count = 0;
#pragma omp parallel num_threads(3)
    {
#pragma omp critical
        count += omp_get_num_threads();
#pragma omp barrier
    }
    return count;
}
