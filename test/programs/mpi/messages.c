/* Point-to-point on two ranks. Rank 0 sends, unless both do. */
#include "cases.h"

#include <unistd.h>

static int data[64];

UNTRACED static void send_ints(int count, int tag)
{
    if (rank == 0)
        MPI_Send(data, count, MPI_INT, 1, tag, WORLD);
}

static void wildcards(void)
{
    MPI_Request request;
    send_ints(3, 7);
    send_ints(5, 8);
    if (rank == 1) {
        MPI_Recv(data, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, MPI_STATUS_IGNORE);
        MPI_Irecv(data, 64, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Waitall(1, &request, MPI_STATUSES_IGNORE);
    }
}

static void modes(void)
{
    static char buffer[4096];
    void *detached;
    int size;
    MPI_Status status;
    MPI_Buffer_attach(buffer, sizeof buffer);
    if (rank == 0) {
        MPI_Bsend(data, 1, MPI_INT, 1, 1, WORLD);
        MPI_Ssend(data, 2, MPI_INT, 1, 2, WORLD);
    }
    for (int tag = 1; rank == 1 && tag <= 2; tag++)
        MPI_Recv(data, 64, MPI_INT, 0, tag, WORLD, &status);
    MPI_Buffer_detach(&detached, &size);
    MPI_Sendrecv(data, 3, MPI_INT, !rank, 3, data + 8, 8, MPI_INT, !rank, 3, WORLD, &status);
    MPI_Sendrecv_replace(data, 4, MPI_INT, !rank, 4, !rank, 4, WORLD, &status);
    EXPECT(status.MPI_SOURCE == !rank && status.MPI_TAG == 4);
}

static void nobody(void)
{
    MPI_Request requests[2];
    MPI_Message message;
    MPI_Send(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD);
    MPI_Recv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[0]);
    MPI_Irecv(data, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Mprobe(MPI_PROC_NULL, 0, WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(data, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
}

static void cancelled(void)
{
    MPI_Request request;
    MPI_Irecv(data, 1, MPI_INT, !rank, 999, WORLD, &request);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/* The first message is received last. */
static void matched(void)
{
    MPI_Message first, third;
    MPI_Request request;
    for (int count = 1; count <= 3; count++)
        send_ints(count, 5);
    if (rank == 0)
        return;
    MPI_Mprobe(MPI_ANY_SOURCE, 5, WORLD, &first, MPI_STATUS_IGNORE);
    MPI_Recv(data, 64, MPI_INT, 0, 5, WORLD, MPI_STATUS_IGNORE);
    for (int found = 0; !found;)
        MPI_Improbe(0, 5, WORLD, &found, &third, MPI_STATUS_IGNORE);
    MPI_Imrecv(data, 64, MPI_INT, &third, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Mrecv(data, 64, MPI_INT, &first, MPI_STATUS_IGNORE);
}

static void persistent(void)
{
    MPI_Request requests[2];
    MPI_Send_init(data, 2, MPI_INT, !rank, 6, WORLD, &requests[0]);
    MPI_Recv_init(data + 8, 8, MPI_INT, !rank, 6, WORLD, &requests[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
}

/* The second type is likely to get the handle of the first. */
static void freed_early(void)
{
    for (int count = 3; count <= 5; count += 2) {
        MPI_Datatype type;
        MPI_Request request;
        MPI_Type_contiguous(count, MPI_INT, &type);
        MPI_Type_commit(&type);
        if (rank == 0)
            MPI_Isend(data, 1, type, 1, 9, WORLD, &request);
        else
            MPI_Irecv(data, 2, type, 0, 9, WORLD, &request);
        MPI_Type_free(&type);
        if (rank == 0)
            MPI_Request_free(&request);
        else
            MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
}

/* Small sends are complete at once, and share a handle. */
static void many(void)
{
    enum { COUNT = 40 };
    MPI_Request requests[COUNT];
    int indices[COUNT], done = 0;
    for (int i = 0; i < COUNT; i++) {
        if (rank == 0)
            MPI_Isend(data + i, 1, MPI_INT, 1, i, WORLD, &requests[i]);
        else
            MPI_Irecv(data + i, 1, MPI_INT, 0, i, WORLD, &requests[i]);
    }
    MPI_Waitany(COUNT, requests, indices, MPI_STATUS_IGNORE);
    while (!done)
        MPI_Testany(COUNT, requests, indices, &done, MPI_STATUS_IGNORE);
    MPI_Testsome(COUNT / 2, requests, &done, indices, MPI_STATUSES_IGNORE);
    while (done != MPI_UNDEFINED)
        MPI_Waitsome(COUNT, requests, &done, indices, MPI_STATUSES_IGNORE);
    MPI_Waitsome(COUNT, requests, &done, indices, MPI_STATUSES_IGNORE);
    MPI_Waitany(COUNT, requests, indices, MPI_STATUS_IGNORE);
    EXPECT(indices[0] == MPI_UNDEFINED && requests[COUNT - 1] == MPI_REQUEST_NULL);
}

static void peeked(void)
{
    MPI_Request request;
    send_ints(1, 10);
    if (rank == 0)
        return;
    MPI_Irecv(data, 1, MPI_INT, 0, 10, WORLD, &request);
    for (int done = 0; !done;)
        MPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void polling(void)
{
    MPI_Request request, none = MPI_REQUEST_NULL;
    int done;
    MPI_Irecv(data, 1, MPI_INT, 0, 11, MPI_COMM_SELF, &request);
    for (int i = 0; i < 1000; i++) {
        MPI_Test(&request, &done, MPI_STATUS_IGNORE);
        MPI_Iprobe(0, 12, MPI_COMM_SELF, &done, MPI_STATUS_IGNORE);
    }
    for (int i = 0; i < 1000000; i++)
        MPI_Test(&none, &done, MPI_STATUS_IGNORE);
    MPI_Send(data + 1, 1, MPI_INT, 0, 11, MPI_COMM_SELF);
    for (done = 0; !done;)
        MPI_Testall(1, &request, &done, MPI_STATUSES_IGNORE);
}

static void refused(void)
{
    MPI_Request request;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    EXPECT(MPI_Send(data, 1, MPI_INT, 99, 0, WORLD) != MPI_SUCCESS);
    EXPECT(MPI_Isend(data, -1, MPI_INT, 0, 0, WORLD, &request) != MPI_SUCCESS);
    EXPECT(MPI_Bcast(data, 1, MPI_DATATYPE_NULL, 0, WORLD) != MPI_SUCCESS);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_ARE_FATAL);
}

/* All blocks lie on the same mebibyte, so that this needs little memory. */
static void huge(void)
{
    enum { BLOCK = 1 << 20, BLOCKS = 2049 };
    char *buffer = calloc(1, BLOCK);
    MPI_Datatype whole;
    MPI_Type_create_hvector(BLOCKS, BLOCK, 0, MPI_BYTE, &whole);
    MPI_Type_commit(&whole);
    if (rank == 0)
        MPI_Send(buffer, 1, whole, 1, 13, WORLD);
    else
        MPI_Recv(buffer, 1, whole, 0, 13, WORLD, MPI_STATUS_IGNORE);
    free(buffer);
}

#if MPI_VERSION >= 4
static void large_counts(void)
{
    MPI_Count counts[] = {1, 2};
    MPI_Aint places[] = {0, 1};
    if (rank == 0)
        MPI_Send_c(data, 6, MPI_INT, 1, 14, WORLD);
    else
        MPI_Recv_c(data, (MPI_Count)1 << 32, MPI_INT, 0, 14, WORLD, MPI_STATUS_IGNORE);
    MPI_Allgatherv_c(data, counts[rank], MPI_INT, data + 8, counts, places, MPI_INT, WORLD);
}

static void both_ways(void)
{
    MPI_Request request;
    MPI_Isendrecv(data, 2, MPI_INT, !rank, 15, data + 8, 2, MPI_INT, !rank, 15, WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void partitioned(void)
{
    MPI_Request request;
    if (rank == 0)
        MPI_Psend_init(data, 4, 2, MPI_INT, 1, 16, WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(data, 4, 2, MPI_INT, 0, 16, WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        if (rank == 0)
            MPI_Pready_range(0, 3, request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&request);
}
#endif

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    learn_rank();
    void (*const cases[])(void) = {
        wildcards,    modes,     nobody,      cancelled, matched, persistent,
        freed_early,  many,      peeked,      polling,   refused, huge,
#if MPI_VERSION >= 4
        large_counts, both_ways, partitioned,
#endif
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        cases[i]();
        MPI_Barrier(WORLD);
    }
    double before = MPI_Wtime();
    usleep(1000);
    EXPECT(MPI_Wtime() >= before + 0.001 && MPI_Wtime() < before + 100);
    return MPI_Finalize();
}
