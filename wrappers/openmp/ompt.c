/* The OMPT tool, for LLVM's and Intel's runtimes. It has no state to tear down, so a callback may
 * come at any time, also after the result is written. */
#include "constructs.h"

#include "base/compiler.h"

#include <dlfcn.h>
#include <omp-tools.h>
#include <stdlib.h>

/* By number, as headers differ in which they have and which they deprecate. */
enum { BARRIER = 1, BARRIER_IMPLICIT = 2, BARRIER_OF_PARALLEL = 9, BARRIER_OF_TEAMS = 10 };
enum { TASK_IS_TASKWAIT = 0x10, TASKWAIT_COMPLETE = 8 };
enum { WORK_LOOP_STATIC = 10, WORK_LOOP_OTHER = 13, CALLBACK_MASKED = 21 };

/* Implicit tasks have one of these for their data; an explicit task's is far larger. */
enum { TASK_OF_MASTER = 1, TASK_OF_WORKER };

static thread_local uint64_t lock_wait_began;

static void on_parallel_begin(ompt_data_t *, const ompt_frame_t *, ompt_data_t *parallel,
                              unsigned requested, int flags, const void *place)
{
    /* LLVM's runtime starts a region that the program does not have for each team of a league. */
    bool is_league = flags & ompt_parallel_league;
    parallel->ptr = place || is_league || furrow_wrapper_role_here() != ROLE_OMP_PARALLEL
                        ? construct_fork(is_league ? CONSTRUCT_TEAMS : CONSTRUCT_PARALLEL, place,
                                         NULL, requested)
                        : NULL;
    if (parallel->ptr)
        ((struct furrow_team *)parallel->ptr)->words[0] = (uintptr_t)place;
}

static void on_parallel_end(ompt_data_t *parallel, ompt_data_t *, int, const void *)
{
    furrow_wrapper_join(parallel->ptr);
}

static void on_implicit_task(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                             ompt_data_t *task, unsigned size, unsigned index, int)
{
    if (endpoint == ompt_scope_begin) {
        bool has_team = parallel && parallel->ptr;
        task->value = !has_team ? 0 : index ? TASK_OF_WORKER : TASK_OF_MASTER;
        if (has_team)
            furrow_wrapper_team_begin(parallel->ptr, index, size);
    } else if (task->value == TASK_OF_WORKER) {
        furrow_wrapper_worker_end();
    }
}

/* For code from gcc, the end of a `single` is never told. */
static void leave_single(uint64_t ticks)
{
    if (furrow_wrapper_role_here() == ROLE_OMP_SINGLE)
        construct_leave(CONSTRUCT_SINGLE, ticks);
}

static void enter_or_leave(enum construct construct, ompt_scope_endpoint_t endpoint,
                           const void *place, uint64_t ticks)
{
    if (endpoint != ompt_scope_end)
        construct_enter(construct, place, ticks);
    if (endpoint != ompt_scope_begin)
        construct_leave(construct, ticks);
}

static enum construct construct_of_work(int kind)
{
    switch (kind) {
    case ompt_work_sections:
        return CONSTRUCT_SECTIONS;
    case ompt_work_single_executor:
        return CONSTRUCT_SINGLE;
    case ompt_work_workshare:
        return CONSTRUCT_WORKSHARE;
    case ompt_work_distribute:
        return CONSTRUCT_DISTRIBUTE;
    default:
        return kind == ompt_work_loop || (kind >= WORK_LOOP_STATIC && kind <= WORK_LOOP_OTHER)
                   ? CONSTRUCT_FOR
                   : CONSTRUCT_COUNT;
    }
}

static void on_work(ompt_work_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *, ompt_data_t *,
                    uint64_t, const void *place)
{
    enum construct construct = construct_of_work(kind);
    if (construct == CONSTRUCT_COUNT)
        return;
    uint64_t now = furrow_wrapper_now();
    if (endpoint == ompt_scope_begin)
        leave_single(now);
    enter_or_leave(construct, endpoint, place, now);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *, ompt_data_t *,
                      const void *place)
{
    enter_or_leave(CONSTRUCT_MASTER, endpoint, place, furrow_wrapper_now());
}

/* Older runtimes have one kind for all implicit barriers. That of the region has no place of its
 * own. */
static bool ends_region(int kind, const ompt_data_t *parallel, const void *place)
{
    const struct furrow_team *team = parallel ? parallel->ptr : NULL;
    return kind == BARRIER_OF_PARALLEL || kind == BARRIER_OF_TEAMS ||
           (kind == BARRIER_IMPLICIT && (!place || (team && (uintptr_t)place == team->words[0])));
}

static uint64_t explicit_task(const ompt_data_t *task)
{
    return task && task->value > TASK_OF_WORKER ? task->value : 0;
}

static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *place)
{
    if (kind == ompt_sync_region_reduction)
        return;
    bool is_explicit = kind == ompt_sync_region_barrier_explicit || (int)kind == BARRIER;
    enum construct construct = kind == ompt_sync_region_taskwait    ? CONSTRUCT_TASKWAIT
                               : kind == ompt_sync_region_taskgroup ? CONSTRUCT_TASKGROUP
                               : is_explicit                        ? CONSTRUCT_BARRIER
                                                                    : CONSTRUCT_IMPLICIT_BARRIER;
    /* The end of an untied task may have been told to another thread. */
    if (endpoint == ompt_scope_end)
        furrow_wrapper_task_return(explicit_task(task));
    /* A worker is told of the end of a region's last barrier only when it is next woken. */
    uint64_t ticks = furrow_wrapper_team_time();
    if (endpoint == ompt_scope_begin &&
        (construct == CONSTRUCT_BARRIER || construct == CONSTRUCT_IMPLICIT_BARRIER))
        leave_single(ticks);
    if (endpoint != ompt_scope_begin || !ends_region(kind, parallel, place))
        enter_or_leave(construct, endpoint, place, ticks);
    else if (task->value)
        furrow_wrapper_team_arrive(ticks);
}

static void on_task_create(ompt_data_t *, const ompt_frame_t *, ompt_data_t *task, int flags, int,
                           const void *place)
{
    if (flags & TASK_IS_TASKWAIT)
        construct_enter(CONSTRUCT_TASKWAIT, place, furrow_wrapper_now());
    task->value = flags & ompt_task_explicit
                      ? furrow_wrapper_task_create(construct_at(CONSTRUCT_TASK, place, NULL))
                      : 0;
}

static void on_task_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next)
{
    if (status == ompt_task_switch || status == ompt_task_yield)
        furrow_wrapper_task_switch(explicit_task(prior), explicit_task(next));
    else if (status == ompt_task_complete || status == ompt_task_cancel ||
             status == ompt_task_detach)
        furrow_wrapper_task_return(explicit_task(next));
    else if ((int)status == TASKWAIT_COMPLETE)
        construct_leave(CONSTRUCT_TASKWAIT, furrow_wrapper_now());
}

static enum construct construct_of_mutex(ompt_mutex_t kind)
{
    switch (kind) {
    case ompt_mutex_critical:
        return CONSTRUCT_CRITICAL;
    case ompt_mutex_ordered:
        return CONSTRUCT_ORDERED;
    case ompt_mutex_nest_lock:
    case ompt_mutex_test_nest_lock:
        return CONSTRUCT_NEST_LOCK;
    default:
        return kind == ompt_mutex_atomic ? CONSTRUCT_COUNT : CONSTRUCT_LOCK;
    }
}

/* A test of a lock may be told as a wait that never ends, so a lock's is entered afterwards. */
static void on_acquire(ompt_mutex_t kind, unsigned, unsigned, ompt_wait_id_t, const void *place)
{
    enum construct construct = construct_of_mutex(kind);
    if (construct < CONSTRUCT_LOCK)
        construct_enter(construct, place, furrow_wrapper_now());
    else if (construct != CONSTRUCT_COUNT)
        lock_wait_began = furrow_wrapper_now();
}

static void on_acquired(ompt_mutex_t kind, ompt_wait_id_t lock, const void *place)
{
    enum construct construct = construct_of_mutex(kind);
    if (construct < CONSTRUCT_LOCK) {
        guarded_block_enter(construct, place, kind == ompt_mutex_critical ? (void *)lock : NULL);
    } else if (construct != CONSTRUCT_COUNT) {
        uint64_t now = furrow_wrapper_now();
        construct_enter(construct, place, lock_wait_began);
        lock_note_acquired((void *)lock, now);
        construct_leave(construct, now);
    }
}

static void on_released(ompt_mutex_t kind, ompt_wait_id_t lock, const void *)
{
    enum construct construct = construct_of_mutex(kind);
    if (construct < CONSTRUCT_LOCK)
        guarded_block_leave(construct, (void *)lock);
    else if (construct != CONSTRUCT_COUNT)
        lock_note_released((void *)lock, furrow_wrapper_now());
}

static int initialize(ompt_function_lookup_t look_up, int, ompt_data_t *)
{
    static const struct {
        int event;
        ompt_callback_t callback;
    } callbacks[] = {
        {ompt_callback_parallel_begin, (ompt_callback_t)on_parallel_begin},
        {ompt_callback_parallel_end, (ompt_callback_t)on_parallel_end},
        {ompt_callback_implicit_task, (ompt_callback_t)on_implicit_task},
        {ompt_callback_work, (ompt_callback_t)on_work},
        {CALLBACK_MASKED, (ompt_callback_t)on_masked},
        {ompt_callback_sync_region_wait, (ompt_callback_t)on_wait},
        {ompt_callback_task_create, (ompt_callback_t)on_task_create},
        {ompt_callback_task_schedule, (ompt_callback_t)on_task_schedule},
        {ompt_callback_mutex_acquire, (ompt_callback_t)on_acquire},
        {ompt_callback_mutex_acquired, (ompt_callback_t)on_acquired},
        {ompt_callback_mutex_released, (ompt_callback_t)on_released},
    };
    ompt_set_callback_t set = (ompt_set_callback_t)look_up("ompt_set_callback");
    for (size_t i = 0; set && i < sizeof callbacks / sizeof *callbacks; i++)
        set((ompt_callbacks_t)callbacks[i].event, callbacks[i].callback);
    return set != NULL;
}

static void finalize(ompt_data_t *)
{
}

/* A runtime takes one tool, so one that the user has chosen comes first. */
EXPORT ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime)
{
    static ompt_start_tool_result_t tool = {initialize, finalize, {}};
    typeof(ompt_start_tool) *next = (typeof(next))dlsym(RTLD_NEXT, "ompt_start_tool");
    ompt_start_tool_result_t *other = next ? next(version, runtime) : NULL;
    const char *chosen = getenv("OMP_TOOL_LIBRARIES");
    bool is_taken = other || (chosen && *chosen);
    if (!openmp_is_on())
        return other;
    if (is_taken)
        furrow_wrapper_say(
            "OpenMP is not recorded: the runtime takes one OMPT tool, and has another");
    return is_taken ? other : &tool;
}
