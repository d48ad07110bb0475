/* A library's private communicator, kept in an attribute by callbacks that end in tail calls. */
#include <mpi.h>
#include <stddef.h>

static MPI_Comm inner = MPI_COMM_NULL;

static int on_copy(MPI_Comm comm, int key, void *state, void *value, void *copy, int *is_copied)
{
    (void)comm, (void)key, (void)state;
    *(void **)copy = value;
    *is_copied = 1;
    return MPI_Comm_dup(MPI_COMM_SELF, &inner);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return inner == MPI_COMM_NULL ? MPI_SUCCESS : MPI_Comm_free(&inner);
}

int main(int argc, char **argv)
{
    int key, number = 0;
    MPI_Comm outer;
    MPI_Init(&argc, &argv);
    MPI_Comm_create_keyval(on_copy, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &outer);
    MPI_Sendrecv_replace(&number, 1, MPI_INT, 0, 0, 0, 0, inner, MPI_STATUS_IGNORE);
    MPI_Comm_free(&outer);
    return MPI_Finalize();
}
