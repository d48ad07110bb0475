/* delays SCENARIO: ranks that wait for one another in known ways. Sleeping needs no processor, so
 * the answers hold on a busy machine. Each rank prints when it reached the call under test, in
 * every round, and how long it worked in all. */
#include <mpi.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define ROUNDS 2
#define UNTRACED __attribute__((no_instrument_function))
#define TRACED __attribute__((noinline))

static int rank, ranks;
static double worked;

UNTRACED static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

UNTRACED static void work(long milliseconds)
{
    double start = now();
    nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL);
    worked += now() - start;
}

UNTRACED static void arrive(void)
{
    /* In one write, or the lines of two ranks may mix. */
    dprintf(STDOUT_FILENO, "arrives %d %.6f\n", rank, now());
}

TRACED static void extra_work(void)
{
    work(200);
}

TRACED static void common_work(void)
{
    work(250);
}

TRACED static void pass_on(void)
{
    int value = 0;
    if (rank > 0)
        MPI_Recv(&value, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank + 1 < ranks)
        MPI_Send(&value, 1, MPI_INT, rank + 1, 0, MPI_COMM_WORLD);
}

TRACED static void hand_over(void)
{
    int value = 0;
    if (rank == 0)
        MPI_Recv(&value, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Ssend(&value, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
}

TRACED static void swap_halos(void)
{
    int out = 0, in[2];
    MPI_Request requests[4];
    MPI_Status statuses[4];
    for (int tag = 0; tag < 2; tag++) {
        MPI_Irecv(&in[tag], 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[tag]);
        MPI_Isend(&out, 1, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, &requests[2 + tag]);
    }
    MPI_Waitall(4, requests, statuses);
}

TRACED static void add_up(void)
{
    MPI_Allreduce(MPI_IN_PLACE, &(int){1}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

/* The extra work comes first, so that it is not what rank 0 is doing while the others wait. */
UNTRACED static void play_round(const char *scenario)
{
    if (rank == 0 && strcmp(scenario, "balanced") != 0)
        extra_work();
    common_work();
    arrive();
    if (strcmp(scenario, "late_sender") == 0)
        pass_on();
    else if (strcmp(scenario, "late_receiver") == 0)
        hand_over();
    else if (strcmp(scenario, "waitall") == 0)
        swap_halos();
    else
        add_up();
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int round = 0; round < ROUNDS; round++)
        play_round(argv[argc - 1]);
    dprintf(STDOUT_FILENO, "worked %d %.6f\n", rank, worked);
    MPI_Finalize();
}
