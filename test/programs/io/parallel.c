/* Each rank writes 1,000 bytes of a shared file through MPI, and a file of its own without. */
#include "runtime/scenario.h"

#include <mpi.h>
#include <pthread.h>
#include <unistd.h>

static void *open_own_file(void *result)
{
    FILE *file = fopen("of MPI's thread", "w");
    CHECK(file && fputs("text", file) >= 0 && fclose(file) == 0);
    return result;
}

/* Stands for a thread that MPI starts for itself, as Open MPI 5 does for PMIx. */
__attribute__((no_instrument_function)) static void start_thread(MPI_Comm *comm, int *code, ...)
{
    (void)comm, (void)code;
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, open_own_file, NULL) == 0);
    CHECK(pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    static char bytes[1000];
    int rank;
    MPI_File shared;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(start_thread, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER);
    MPI_File_open(MPI_COMM_WORLD, "shared", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL,
                  &shared);
    MPI_File_write_at(shared, rank * (MPI_Offset)sizeof bytes, bytes, sizeof bytes, MPI_BYTE,
                      MPI_STATUS_IGNORE);
    MPI_File_close(&shared);
    for (int i = 0; i < 20; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    FILE *own = fopen(rank ? "own1" : "own0", "w");
    CHECK(fwrite(bytes, 1, 10 + rank, own) && fclose(own) == 0);
    CHECK(unlink(rank ? "own1" : "own0") == 0);
    MPI_Finalize();
    return 0;
}
