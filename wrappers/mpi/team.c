#include "team.h"

#include "base/error.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static MPI_Comm comm;

static void wait_for(MPI_Request request)
{
    int is_done = 0;
    while (PMPI(Test)(&request, &is_done, MPI_STATUS_IGNORE) == MPI_SUCCESS && !is_done)
        sched_yield();
}

static void send_bytes(uint32_t to, const void *bytes, size_t size)
{
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI(Isend)(bytes, (int)size, MPI_BYTE, (int)to, 0, comm, &request);
    wait_for(request);
}

static size_t next_size(uint32_t from)
{
    int has_come = 0, size = 0;
    MPI_Status status;
    while (PMPI(Iprobe)((int)from, 0, comm, &has_come, &status) == MPI_SUCCESS && !has_come)
        sched_yield();
    if (has_come)
        PMPI(Get_count)(&status, MPI_BYTE, &size);
    return (size_t)size;
}

/* A message is discarded by truncating it, which is an error that this communicator ignores. */
static void receive_bytes(uint32_t from, void *bytes, size_t size)
{
    char nothing;
    next_size(from);
    PMPI(Recv)(bytes ? bytes : &nothing, bytes ? (int)size : 0, MPI_BYTE, (int)from, 0, comm,
               MPI_STATUS_IGNORE);
}

struct furrow_exchange team = {
    .send = send_bytes, .next_size = next_size, .receive = receive_bytes};

void team_open(void)
{
    int rank, ranks;
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI(Comm_idup)(MPI_COMM_WORLD, &comm, &request);
    wait_for(request);
    PMPI(Comm_set_errhandler)(comm, MPI_ERRORS_RETURN);
    PMPI(Comm_rank)(comm, &rank);
    PMPI(Comm_size)(comm, &ranks);
    team.rank = rank;
    team.ranks = ranks;
}

void team_close(void)
{
    PMPI(Comm_free)(&comm);
    team.ranks = 0;
}

void team_broadcast(uint32_t root, void *bytes, size_t size)
{
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI(Ibcast)(bytes, (int)size, MPI_BYTE, (int)root, comm, &request);
    wait_for(request);
}

int64_t team_least(int64_t own)
{
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI(Iallreduce)(MPI_IN_PLACE, &own, 1, MPI_INT64_T, MPI_MIN, comm, &request);
    wait_for(request);
    return own;
}

uint64_t *team_gather(uint64_t own)
{
    uint64_t *all = calloc(team.ranks, sizeof *all);
    if (!all) {
        dprintf(STDERR_FILENO, "furrow: out of memory in MPI_Init; the other ranks would hang\n");
        PMPI(Abort)(comm, EXIT_CANNOT);
    }
    MPI_Request request = MPI_REQUEST_NULL;
    PMPI(Iallgather)(&own, 1, MPI_UINT64_T, all, 1, MPI_UINT64_T, comm, &request);
    wait_for(request);
    return all;
}
