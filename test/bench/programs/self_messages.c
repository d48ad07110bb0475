/* self_messages COUNT OUTSTANDING: that many rounds of Irecv, Isend and Waitall to oneself, while
 * OUTSTANDING receives are not waited for. They are matched, so MPI need not search them. */
#include "measure.h"

#include <mpi.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[1], NULL, 10), outstanding = strtol(argv[2], NULL, 10);
    int sent = 0, got;
    MPI_Request pair[2], *waiting = calloc(outstanding + 1, sizeof *waiting);
    MPI_Status statuses[2];
    MPI_Init(&argc, &argv);
    for (long i = 0; i < outstanding; i++) {
        MPI_Irecv(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD, &waiting[i]);
        MPI_Send(NULL, 0, MPI_INT, 0, 1, MPI_COMM_WORLD);
    }
    double start = now_ns();
    for (long i = 0; i < count; i++) {
        MPI_Irecv(&got, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &pair[0]);
        MPI_Isend(&sent, 1, MPI_INT, 0, 0, MPI_COMM_WORLD, &pair[1]);
        MPI_Waitall(2, pair, statuses);
    }
    print_measurements(start, count);
    for (long i = 0; i < outstanding; i++)
        MPI_Wait(&waiting[i], statuses);
    free(waiting);
    return MPI_Finalize();
}
