/* lives NAME: one way for an MPI program to begin, go on and end. */
#include "cases.h"

#include <pthread.h>
#include <signal.h>
#include <unistd.h>

enum { THREADS = 3, ROUNDS = 200 };

static void pass_round(MPI_Comm comm)
{
    int token = rank;
    MPI_Sendrecv_replace(&token, 1, MPI_INT, (rank + 1) % ranks, 0, (rank + ranks - 1) % ranks, 0,
                         comm, MPI_STATUS_IGNORE);
    EXPECT(token == (rank + ranks - 1) % ranks);
}

static void begin(void)
{
    MPI_Init(NULL, NULL);
    learn_rank();
    pass_round(WORLD);
}

static void ask_if_finalized(void)
{
    int is_finalized;
    MPI_Finalized(&is_finalized);
    EXPECT(is_finalized);
}

static void ring(void)
{
    int is_initialized;
    MPI_Initialized(&is_initialized);
    begin();
    MPI_Finalize();
    ask_if_finalized();
}

static void slow_ring(void)
{
    begin();
    for (int round = 0; round < 20; round++) {
        usleep(20000);
        pass_round(WORLD);
    }
    MPI_Finalize();
}

/* Enough kinds of message to make the call tree grow while they are counted. */
static void send_all_sizes(int depth)
{
    static char bytes[1 << 15];
    for (int size = 1; size <= (int)sizeof bytes; size *= 2)
        MPI_Sendrecv_replace(bytes, size, MPI_CHAR, !rank, 1, !rank, 1, WORLD, MPI_STATUS_IGNORE);
    if (depth > 1)
        send_all_sizes(depth - 1);
}

static void sizes(void)
{
    begin();
    send_all_sizes(60);
    MPI_Finalize();
}

static void finalize(void)
{
    MPI_Finalize();
}

static void at_exit(void)
{
    atexit(finalize);
    begin();
}

static void children(void)
{
    EXPECT(system("true") == 0);
    begin();
    EXPECT(system("sh -c 'ls / >/dev/null; exit 0'") == 0);
    MPI_Finalize();
}

static void paused(void)
{
    begin();
    MPI_Pcontrol(0);
    pass_round(WORLD);
    MPI_Pcontrol(1);
    pass_round(WORLD);
    MPI_Finalize();
}

static void freed_receive(void)
{
    static int got;
    MPI_Request request;
    begin();
    MPI_Irecv(&got, 1, MPI_INT, !rank, 1, WORLD, &request);
    MPI_Request_free(&request);
    MPI_Ssend(&rank, 1, MPI_INT, !rank, 1, WORLD);
    MPI_Barrier(WORLD);
    MPI_Finalize();
}

/* The message with tag 2 does not fit. */
static void truncated(void)
{
    int got[2], class;
    MPI_Request requests[2];
    begin();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    for (int i = 0; i < 2; i++)
        MPI_Irecv(&got[i], 1, MPI_INT, !rank, i + 1, WORLD, &requests[i]);
    for (int i = 0; i < 2; i++)
        MPI_Send((int[]){1, 2}, i + 1, MPI_INT, !rank, i + 1, WORLD);
    MPI_Barrier(WORLD);
    MPI_Status statuses[2];
    MPI_Error_class(MPI_Waitall(2, requests, statuses), &class);
    EXPECT(class == MPI_ERR_IN_STATUS && statuses[0].MPI_ERROR == MPI_SUCCESS);
    MPI_Irecv(got, 1, MPI_INT, !rank, 3, WORLD, requests);
    MPI_Send(&rank, 1, MPI_INT, !rank, 3, WORLD);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    MPI_Finalize();
}

static MPI_Request posted_by_main[THREADS];

static void *exchange(void *argument)
{
    int tag = (int)((MPI_Request *)argument - posted_by_main), got[THREADS], sent[THREADS] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[2];
        MPI_Irecv(got, THREADS, MPI_INT, 0, tag, WORLD, &requests[0]);
        MPI_Isend(sent, tag + 1, MPI_INT, 0, tag, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    MPI_Send(sent, 1, MPI_INT, 0, 100 + tag, WORLD);
    MPI_Wait(argument, MPI_STATUS_IGNORE);
    return NULL;
}

static void threads(void)
{
    int level, got[THREADS];
    pthread_t workers[THREADS];
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    EXPECT(level == MPI_THREAD_MULTIPLE);
    for (int i = 0; i < THREADS; i++) {
        MPI_Irecv(&got[i], 1, MPI_INT, 0, 100 + i, WORLD, &posted_by_main[i]);
        pthread_create(&workers[i], NULL, exchange, &posted_by_main[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(workers[i], NULL);
    MPI_Finalize();
}

static void session(void)
{
#if MPI_VERSION >= 4
    MPI_Session handle;
    MPI_Group all;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &handle);
    MPI_Group_from_session_pset(handle, "mpi://WORLD", &all);
    MPI_Comm_create_from_group(all, "ring", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &ranks);
    pass_round(comm);
    MPI_Group_free(&all);
    MPI_Comm_free(&comm);
    MPI_Session_finalize(&handle);
#endif
}

/* Rank 0 returns once the others are about to wait for ever. */
static void strand_others(void)
{
    int nothing = 0;
    begin();
    if (rank != 0)
        MPI_Sendrecv_replace(&nothing, 1, MPI_INT, 0, 1, 0, 2, WORLD, MPI_STATUS_IGNORE);
    for (int other = 1; other < ranks; other++)
        MPI_Recv(&nothing, 1, MPI_INT, other, 1, WORLD, MPI_STATUS_IGNORE);
}

static void aborted(void)
{
    strand_others();
    MPI_Abort(WORLD, 7);
}

static void crashed(void)
{
    strand_others();
    raise(SIGSEGV);
}

static void killed(void)
{
    strand_others();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } lives[] = {
        {"ring", ring},           {"sizes", sizes},
        {"slow_ring", slow_ring}, {"unfinalized", begin},
        {"at_exit", at_exit},     {"children", children},
        {"paused", paused},       {"freed_receive", freed_receive},
        {"truncated", truncated}, {"threads", threads},
        {"session", session},     {"aborted", aborted},
        {"crashed", crashed},     {"killed", killed},
    };
    char *variable = getenv("RESTORE");
    if (variable)
        putenv(variable);
    for (size_t i = 0; argc == 2 && i < sizeof lives / sizeof *lives; i++) {
        if (strcmp(argv[1], lives[i].name) == 0) {
            lives[i].run();
            return 0;
        }
    }
    return 2;
}
