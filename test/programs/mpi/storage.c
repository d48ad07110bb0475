/* One-sided communication and MPI-IO on two ranks. */
#include "cases.h"

static int data[16], *exposed;
static MPI_Win window;

static void fenced(void)
{
    data[0] = 10 + rank;
    MPI_Win_fence(0, window);
    MPI_Put(data, 2, MPI_INT, !rank, 0, 2, MPI_INT, window);
    MPI_Get(data + 4, 3, MPI_INT, !rank, 4, 3, MPI_INT, window);
    MPI_Put(data, 2, MPI_INT, MPI_PROC_NULL, 0, 2, MPI_INT, window);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, window);
    EXPECT(exposed[0] == 10 + !rank);
    MPI_Barrier(WORLD);
}

static void locked(void)
{
    MPI_Request request;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, !rank, 0, window);
    MPI_Accumulate(data, 4, MPI_INT, !rank, 0, 4, MPI_INT, MPI_SUM, window);
    MPI_Win_flush(!rank, window);
    MPI_Fetch_and_op(NULL, data + 8, MPI_INT, !rank, 0, MPI_NO_OP, window);
    MPI_Win_unlock(!rank, window);
    MPI_Barrier(WORLD);
    MPI_Win_lock_all(0, window);
    MPI_Rget(data, 5, MPI_INT, !rank, 0, 5, MPI_INT, window, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Compare_and_swap(data, data + 1, data + 2, MPI_INT, !rank, 8, window);
    MPI_Win_sync(window);
    MPI_Win_unlock_all(window);
    MPI_Barrier(WORLD);
}

static void in_epochs(void)
{
    MPI_Group world, other;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_excl(world, 1, &rank, &other);
    MPI_Win_post(other, 0, window);
    MPI_Win_start(other, 0, window);
    MPI_Put(data, 1, MPI_INT, !rank, 0, 1, MPI_INT, window);
    MPI_Win_complete(window);
    for (int done = 0; !done;)
        MPI_Win_test(window, &done);
}

static void one_sided(void)
{
    MPI_Win_allocate(sizeof data, sizeof *data, MPI_INFO_NULL, WORLD, &exposed, &window);
    MPI_Win_set_name(window, "halo");
    fenced();
    locked();
    in_epochs();
    MPI_Win_free(&window);
}

static void shared_file(void)
{
    MPI_File file;
    MPI_Request request;
    MPI_File_open(WORLD, "both.dat", MPI_MODE_RDWR | MPI_MODE_CREATE, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, 16 * rank, data, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_iwrite_at(file, 32 + 8 * rank, data, 2, MPI_INT, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_read_at(file, 36, data, 16, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_read_at_all_begin(file, 4 * rank, data, 1, MPI_INT);
    MPI_File_read_at_all_end(file, data, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void own_file(void)
{
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, rank ? "one.dat" : "zero.dat", MPI_MODE_WRONLY | MPI_MODE_CREATE,
                  MPI_INFO_NULL, &file);
    MPI_File_write(file, data, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_seek(file, -3, MPI_SEEK_END);
    MPI_File_seek(file, 2, MPI_SEEK_CUR);
    MPI_File_seek_shared(file, 5, MPI_SEEK_SET);
    MPI_File_close(&file);
    EXPECT(!rank || MPI_File_delete("one.dat", MPI_INFO_NULL) == MPI_SUCCESS);
    EXPECT(MPI_File_delete("absent.dat", MPI_INFO_NULL) != MPI_SUCCESS);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    learn_rank();
    one_sided();
    shared_file();
    own_file();
    return MPI_Finalize();
}
