/* Stands for the reader's program in the manual's examples. It uses MPI and OpenMP if it is built
 * with them, and is C++ too. */
#include <stdio.h>
#include <stdlib.h>

#if __has_include(<mpi.h>)
#include <mpi.h>
#endif

enum { CELLS = 100000, STEPS = 20 };

__attribute__((noinline)) static double solve(double *cells)
{
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < CELLS; i++)
        sum += cells[i] += i;
#ifdef MPI_VERSION
    double own = sum;
    MPI_Allreduce(&own, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
#endif
    return sum;
}

int main(void)
{
#ifdef MPI_VERSION
    MPI_Init(NULL, NULL);
#endif
    double *cells = (double *)calloc(CELLS, sizeof *cells);
    for (int step = 0; cells && step < STEPS; step++)
        printf("%g\n", solve(cells));
    free(cells);
#ifdef MPI_VERSION
    MPI_Finalize();
#endif
    return 0;
}
