/* Collectives and communicators on three ranks. Arguments that MPI ignores are unreadable. */
#include "cases.h"

#ifdef OPEN_MPI
#include <mpi-ext.h>
#define MPI_Allreduce_init MPIX_Allreduce_init
#endif

#define WILD ((void *)8)
#define WILD_TYPE ((MPI_Datatype)8)

static int in[64], out[64];
static const int counts[] = {1, 2, 3}, places[] = {0, 8, 16};

static void rooted(void)
{
    MPI_Bcast(in, 2, MPI_INT, 1, WORLD);
    MPI_Reduce(rank == 1 ? MPI_IN_PLACE : in, out, 3, MPI_INT, MPI_SUM, 1, WORLD);
    if (rank == 1) {
        MPI_Gather(MPI_IN_PLACE, 99, WILD_TYPE, out, 2, MPI_INT, 1, WORLD);
        MPI_Gatherv(in, 2, MPI_INT, out, counts, places, MPI_INT, 1, WORLD);
        MPI_Scatter(in, 2, MPI_INT, out, 2, MPI_INT, 1, WORLD);
        MPI_Scatterv(in, counts, places, MPI_INT, MPI_IN_PLACE, 99, WILD_TYPE, 1, WORLD);
    } else {
        MPI_Gather(in, 2, MPI_INT, WILD, 99, WILD_TYPE, 1, WORLD);
        MPI_Gatherv(in, counts[rank], MPI_INT, WILD, WILD, WILD, WILD_TYPE, 1, WORLD);
        MPI_Scatter(WILD, 99, WILD_TYPE, out, 2, MPI_INT, 1, WORLD);
        MPI_Scatterv(WILD, WILD, WILD, WILD_TYPE, out, counts[rank], MPI_INT, 1, WORLD);
    }
}

static void everyone(void)
{
    const int ones[] = {1, 1, 1}, mine[] = {rank + 1, rank + 1, rank + 1};
    const MPI_Datatype types[] = {MPI_CHAR, MPI_SHORT, MPI_INT};
    const MPI_Datatype own_type[] = {types[rank], types[rank], types[rank]};
    in[0] = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, in, 1, MPI_INT, MPI_SUM, WORLD);
    EXPECT(in[0] == 6);
    MPI_Allgather(in, 2, MPI_INT, out, 2, MPI_INT, WORLD);
    MPI_Allgatherv(MPI_IN_PLACE, 99, WILD_TYPE, out, counts, places, MPI_INT, WORLD);
    MPI_Alltoall(MPI_IN_PLACE, 99, WILD_TYPE, out, 2, MPI_INT, WORLD);
    MPI_Alltoallv(in, counts, places, MPI_INT, out, mine, places, MPI_INT, WORLD);
    MPI_Alltoallw(in, ones, places, types, out, ones, places, own_type, WORLD);
    MPI_Reduce_scatter(in, out, counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Reduce_scatter_block(in, out, 2, MPI_INT, MPI_SUM, WORLD);
    MPI_Scan(in, out, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Exscan(in, out, 1, MPI_INT, MPI_SUM, WORLD);
    MPI_Barrier(WORLD);
}

static void later(void)
{
    MPI_Request requests[2];
    MPI_Ibarrier(WORLD, &requests[0]);
    MPI_Ibcast(in, 5, MPI_INT, 2, WORLD, &requests[1]);
    MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    MPI_Allreduce_init(in, out, 2, MPI_INT, MPI_SUM, WORLD, MPI_INFO_NULL, requests);
    for (int round = 0; round < 2; round++) {
        MPI_Start(requests);
        MPI_Wait(requests, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(requests);
}

static void neighbours(void)
{
    MPI_Comm line, star;
    MPI_Cart_create(WORLD, 1, &ranks, (int[]){0}, 0, &line);
    MPI_Neighbor_alltoall(in, 1, MPI_INT, out, 1, MPI_INT, line);
    MPI_Dist_graph_create_adjacent(WORLD, rank ? 1 : 0, (int[]){0}, counts, rank ? 0 : 2,
                                   (int[]){1, 2}, counts, MPI_INFO_NULL, 0, &star);
    MPI_Neighbor_allgather(in, 2, MPI_INT, out, 2, MPI_INT, star);
}

UNTRACED static void pass_round(MPI_Comm comm, int tag)
{
    int own, size;
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    MPI_Sendrecv_replace(in, 1, MPI_INT, (own + 1) % size, tag, MPI_ANY_SOURCE, tag, comm,
                         MPI_STATUS_IGNORE);
}

/* Each is freed before the next is made, which may so get its handle. */
static void reused(void)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Comm_split(WORLD, 0, -rank, &comm);
    MPI_Comm_set_name(comm, "backwards");
    pass_round(comm, 1);
    MPI_Comm_free(&comm);
    MPI_Comm_idup(WORLD, &comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_set_name(comm, "twin");
    pass_round(comm, 2);
    MPI_Comm_free(&comm);
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    pass_round(comm, 3);
    MPI_Comm_free(&comm);
}

static void some_ranks(void)
{
    MPI_Group world, ends;
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_group(WORLD, &world);
    MPI_Group_incl(world, 2, (int[]){2, 0}, &ends);
    if (rank != 1) {
        MPI_Comm_create_group(WORLD, ends, 5, &comm);
        MPI_Comm_set_name(comm, "ends");
        pass_round(comm, 4);
    }
    MPI_Comm_create(WORLD, ends, &comm);
    if (comm != MPI_COMM_NULL)
        pass_round(comm, 4);
}

/* Ranks 0 and 1 face rank 2. The tag matters only to the leaders. */
static void between(void)
{
    MPI_Comm side, bridge, merged;
    MPI_Comm_split(WORLD, rank / 2, 0, &side);
    MPI_Intercomm_create(side, 0, WORLD, rank < 2 ? 2 : 0, rank == 1 ? 0 : 7, &bridge);
    MPI_Comm_set_name(bridge, "bridge");
    if (rank == 2)
        MPI_Send(in, 3, MPI_INT, 1, 5, bridge);
    if (rank == 1)
        MPI_Recv(in, 3, MPI_INT, MPI_ANY_SOURCE, 5, bridge, MPI_STATUS_IGNORE);
    MPI_Bcast(in, 2, MPI_INT, (int[]){MPI_PROC_NULL, MPI_ROOT, 1}[rank], bridge);
    MPI_Intercomm_merge(bridge, rank < 2, &merged);
    MPI_Comm_set_name(merged, "merged");
    pass_round(merged, 6);
}

static MPI_Datatype doomed;

UNTRACED static void free_type(void *from, void *to, int *count, MPI_Datatype *type)
{
    (void)from, (void)to, (void)count, (void)type;
    if (doomed != MPI_DATATYPE_NULL)
        MPI_Type_free(&doomed);
}

/* A datatype is freed during its collective, and one of another size gets its handle. */
static void freed_meanwhile(void)
{
    MPI_Op op;
    MPI_Datatype holder, heir;
    MPI_Op_create(free_type, 1, &op);
    MPI_Type_contiguous(5, MPI_INT, &doomed);
    MPI_Type_commit(&doomed);
    MPI_Type_dup(doomed, &holder);
    MPI_Allreduce(in, out, 1, doomed, op, WORLD);
    MPI_Type_free(&holder);
    MPI_Type_dup(MPI_SHORT, &holder);
    MPI_Type_dup(MPI_SHORT, &heir);
    MPI_Bcast(in, 1, holder, 0, WORLD);
    MPI_Bcast(in, 1, heir, 0, WORLD);
}

static int say_goodbye(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Send(in, 1, MPI_INT, 0, 8, WORLD);
}

/* Rank 0 reaches MPI_Finalize only after the others have sent it something from inside theirs. */
static void goodbyes(void)
{
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, say_goodbye, &key, NULL);
    if (rank)
        MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    for (int other = 1; rank == 0 && other < ranks; other++)
        MPI_Recv(in, 1, MPI_INT, other, 8, WORLD, MPI_STATUS_IGNORE);
}

static int on_delete(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    return MPI_Barrier(WORLD);
}

static void called_back(void)
{
    int key;
    MPI_Comm comm;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    learn_rank();
    rooted();
    everyone();
    later();
    neighbours();
    reused();
    some_ranks();
    between();
    freed_meanwhile();
    called_back();
    goodbyes();
    return MPI_Finalize();
}
