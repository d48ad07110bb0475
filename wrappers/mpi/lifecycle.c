/* The start and the end of MPI, and MPI_Pcontrol. */
#include "clocks.h"
#include "communicators.h"
#include "entry.h"
#include "journal/facts.h"
#include "requests.h"
#include "runtime/wrapper_heap.h"
#include "team.h"

#include <sys/param.h>

const struct meaning meaning_only_timed = {};

static unsigned users; /* of the group of all ranks: MPI_Init, and each session */

/* What follows the version is the story of its build, with paths and options. */
static void note_version(void)
{
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    struct fact_mpi fact = {.kind = FACT_MPI};
    int length = 0;
    PMPI(Get_library_version)(version, &length);
    memcpy(fact.version, version, MIN(strcspn(version, ",\n"), LONGEST_FACT_TEXT));
    furrow_wrapper_define(DEFINITION_FACT, &fact, sizeof fact);
}

/* Takes over the group. A rank that could not join the others has no peers in its trace. */
static void join(const struct furrow_job *job, MPI_Group world)
{
    int rank, ranks;
    PMPI(Group_rank)(world, &rank);
    PMPI(Group_size)(world, &ranks);
    users++;
    note_version();
    if (furrow_wrapper_join_job(job, rank, ranks) && !groups_are_started())
        groups_start(world);
    else
        PMPI(Group_free)(&world);
}

static void leave(void)
{
    if (users && --users == 0)
        groups_stop();
}

/* The runtime finishes after all destructors. */
__attribute__((destructor)) static void count_unfinished(void)
{
    if (requests_are_active())
        count_loss();
}

/* Under a launcher that the runtime does not know, each rank has made a directory of its own.
 * The shortest name is the one that was asked for, and its rank makes room there first.
 * False if no rank records. */
static bool share_directory(void)
{
    static struct furrow_job job;
    furrow_wrapper_describe_job(&job);
    int64_t length = (int64_t)strlen(job.directory);
    int64_t shortest = team_least(length ? length << 32 | team.rank : INT64_MAX);
    if (shortest == INT64_MAX)
        return false;
    if ((uint32_t)shortest == team.rank)
        furrow_wrapper_join_job(&job, team.rank, team.ranks);
    team_broadcast((uint32_t)shortest, &job, sizeof job);
    MPI_Group world;
    PMPI(Comm_group)(MPI_COMM_WORLD, &world);
    join(&job, world);
    return true;
}

static int finalize(MPI_Comm, int, void *, void *)
{
    furrow_wrapper_heap_hide(true);
    clocks_align();
    furrow_wrapper_merge(&team);
    team_close();
    bool is_locked = take_lock();
    leave();
    release_lock(is_locked);
    furrow_wrapper_heap_hide(false);
    return MPI_SUCCESS;
}

static int copy_nothing(MPI_Comm, int, void *, void *, void *, int *is_copied)
{
    *is_copied = 0;
    return MPI_SUCCESS;
}

/* MPI_Finalize first deletes the attributes of MPI_COMM_SELF, the oldest last. The program's
 * callbacks may communicate there with ranks that have not come so far, so waiting for all ranks
 * any earlier could hang it. */
static void finalize_last(void)
{
    int key = MPI_KEYVAL_INVALID;
    PMPI(Comm_create_keyval)(copy_nothing, finalize, &key, NULL);
    PMPI(Comm_set_attr)(MPI_COMM_SELF, key, NULL);
    PMPI(Comm_free_keyval)(&key);
}

static void initialized(struct call *call)
{
    int level;
    PMPI(Query_thread)(&level);
    if (level == MPI_THREAD_MULTIPLE)
        PUBLISH(is_threaded, true);
    furrow_wrapper_heap_hide(true);
    team_open();
    if (share_directory()) {
        clocks_plan();
        communicators_start(team_least(level != MPI_THREAD_MULTIPLE) == 0);
        finalize_last();
        clocks_align();
        call->now = furrow_wrapper_now();
    } else {
        team_close();
    }
    furrow_wrapper_heap_hide(false);
}

const struct meaning meaning_init = {.after = initialized, .is_for_all_ranks = true};

#if MPI_VERSION >= 4
/* Ranks open sessions when they like, so nothing here may wait for another. */
static void session_opened(struct call *call)
{
    static const struct furrow_job launchers_job;
    MPI_Group world;
    PUBLISH(is_threaded, true);
    if (PMPI(Group_from_session_pset)(session_at(call, ARG_SESSION, 0), "mpi://WORLD", &world) ==
        MPI_SUCCESS)
        join(&launchers_job, world);
}

const struct meaning meaning_session_init = {.after = session_opened};

static bool close_session(struct call *)
{
    leave();
    return true;
}

const struct meaning meaning_session_finalize = {.before = close_session};
#endif

/* The standard gives level 2 to flushing, which the journal never needs. */
static void controlled(struct call *call)
{
    if (int_of(call, ARG_MODE) == 0)
        furrow_pause();
    else if (int_of(call, ARG_MODE) == 1)
        furrow_resume();
}

const struct meaning meaning_control = {.after = controlled};
