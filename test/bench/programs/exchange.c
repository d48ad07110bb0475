/* exchange ROUNDS: two ranks that compute, swap halos and reduce, in 100 events a round each.
 * Rank 0 has the longer loops, so there is something to find. */
#include "measure.h"

#include <mpi.h>
#include <stdlib.h>

enum { CELLS = 20 };

CALLED static void flux(int rank)
{
    for (int i = 0; i < (rank ? 1 : 100); i++)
        KEEP_CALL();
}

CALLED static void update(int rank)
{
    flux(rank);
    KEEP_CALL();
}

CALLED static void swap_halos(int rank)
{
    double out = 0, in;
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(&in, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Isend(&out, 1, MPI_DOUBLE, 1 - rank, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Waitall(2, requests, statuses);
}

CALLED static void step(int rank)
{
    for (int cell = 0; cell < CELLS; cell++)
        update(rank);
    swap_halos(rank);
}

CALLED static void converge(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &(double){0}, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (long rounds = strtol(argv[argc - 1], NULL, 10); rounds > 0; rounds--) {
        step(rank);
        converge();
    }
    MPI_Finalize();
}
