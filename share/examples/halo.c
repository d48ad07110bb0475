/* Heat in a ring that is split among the ranks. Later ranks have more of it, so the others wait.
 *
 *   mpicc -O2 -g -finstrument-functions halo.c $(pkg-config --cflags --libs furrow-mpi)
 *   mpirun -np 4 ./a.out
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { STEPS = 100, CELLS = 20000 };

static void exchange(double *cells, int count, int left, int right)
{
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(&cells[0], 1, MPI_DOUBLE, left, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(&cells[count + 1], 1, MPI_DOUBLE, right, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(&cells[count], 1, MPI_DOUBLE, right, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(&cells[1], 1, MPI_DOUBLE, left, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, statuses);
}

static double relax(double *cells, int count)
{
    double heat = 0, before = cells[0];
    for (int i = 1; i <= count; i++) {
        double own = cells[i];
        heat += cells[i] = (before + 2 * own + cells[i + 1]) / 4;
        before = own;
    }
    return heat;
}

int main(int argc, char **argv)
{
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    int count = CELLS * (rank + 1);
    double heat = 0, total;
    double *cells = calloc(count + 2, sizeof *cells);
    if (!cells)
        return MPI_Abort(MPI_COMM_WORLD, 1);
    cells[1] = 1;
    for (int step = 0; step < STEPS; step++) {
        exchange(cells, count, (rank + ranks - 1) % ranks, (rank + 1) % ranks);
        heat = relax(cells, count);
    }
    MPI_Reduce(&heat, &total, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0)
        printf("total heat %.6f\n", total);
    free(cells);
    return MPI_Finalize();
}
