#include "runtime/scenario.h"

#include <mpi.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    void *block = malloc((size_t)(rank + 1) << 23); /* the rank's line */
    KEEP(block);
    MPI_Barrier(MPI_COMM_WORLD);
    free(block);
    return MPI_Finalize();
}
