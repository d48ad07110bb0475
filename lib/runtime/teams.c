#include "runtime/teams.h"

#include "runtime/hooks.h"
#include "runtime/wrapper_threads.h"

struct seat_holder {
    uint32_t thread, size;
};

/* A master uses one team again for all regions that ask for as many threads. Its members seldom
 * change then, and only the changes are stored. It is never freed, as idle workers look at it. */
struct team {
    /* Workers read this one cache line. */
    struct furrow_team wrappers;
    const struct definition *fork;
    uint32_t id, use, requested;
    uint32_t joined_use;
    uint64_t joined_ticks;

    alignas(64) struct team *next;
    furrow_handle region;
    struct frame_mark {
        size_t depth;
        uint32_t index;
    } outer;
    uint64_t forked_ticks;
    bool is_active;

    alignas(64) furrow_handle barrier;
    struct seat_holder holders[]; /* a size of 0 marks a seat that was never taken */
};

static struct team **find_idle(struct team **link, uint32_t requested)
{
    while (*link && ((*link)->is_active || (*link)->requested != requested))
        link = &(*link)->next;
    return link;
}

__attribute__((noinline)) static struct team *add_team(struct thread *thread, uint32_t requested)
{
    static uint32_t count;
    struct shield shield;
    shield_raise(&shield);
    pthread_mutex_lock(&process.lock);
    struct team **spare = find_idle(&process.spare_teams, requested);
    struct team *team = *spare;
    if (team)
        *spare = team->next;
    else if ((team = pages_take(sizeof *team + requested * sizeof *team->holders)))
        *team = (struct team){.id = count++, .requested = requested};
    pthread_mutex_unlock(&process.lock);
    if (team) {
        team->next = thread->own_teams;
        thread->own_teams = team;
    }
    shield_lower(&shield);
    return team;
}

static const struct definition *define_fork(const struct thread *thread,
                                            const struct definition *region)
{
    const struct frame *caller = thread->top;
    while (caller->node == NODE_HIDDEN)
        caller--;
    struct journal_fork fork = {region->id, {thread->slot->number, caller->node}};
    return define(DEFINITION_FORK, &fork, sizeof fork);
}

struct furrow_team *furrow_wrapper_fork(furrow_handle region, furrow_handle barrier,
                                        uint32_t requested)
{
    uintptr_t epoch;
    struct thread *thread = region ? gate_claim(&epoch) : NULL;
    if (!thread)
        return NULL;
    const struct definition *fork = define_fork(thread, (const struct definition *)region);
    struct team *team = fork ? *find_idle(&thread->own_teams, requested) : NULL;
    if (fork && (team || (team = add_team(thread, requested)))) {
        team->fork = fork;
        team->use++;
        team->region = region;
        if (team->barrier != barrier)
            team->barrier = barrier;
        team->outer =
            (struct frame_mark){(size_t)(thread->top - thread->frames), thread->membership.index};
        team->is_active = thread->membership.is_forking = true;
        team->forked_ticks = clock_now();
        timeline_record(thread, (enum record_type)RECORD_FORK, team->forked_ticks, &requested,
                        sizeof requested);
    }
    gate_release(thread, epoch);
    return team ? &team->wrappers : NULL;
}

static bool has_been_joined(const struct membership *membership)
{
    return membership->team &&
           (int32_t)(OBSERVE(membership->team->joined_use) - membership->use) >= 0;
}

static uint64_t team_time(const struct membership *membership)
{
    const struct team *team = membership->team;
    if (!has_been_joined(membership))
        return clock_now();
    /* If the team has been used without this worker since, its own last event is the best guess. */
    return OBSERVE(team->joined_use) == membership->use ? team->joined_ticks : 1;
}

uint64_t furrow_wrapper_team_time(void)
{
    return team_time(&current_thread->membership);
}

static bool is_fork(const struct frame *frame)
{
    return frame_is_region(frame) &&
           ((const struct definition *)frame->subject)->head.kind == DEFINITION_FORK;
}

static void end_work(struct thread *thread)
{
    if (!thread->membership.team)
        return;
    const struct frame *frame = thread->top;
    while (frame->subject && !is_fork(frame))
        frame--;
    if (frame->subject)
        stack_close_down_to(thread, frame - 1, team_time(&thread->membership));
    thread->membership.team = NULL;
}

void teams_catch_up(struct thread *thread)
{
    if (has_been_joined(&thread->membership))
        end_work(thread);
}

void furrow_wrapper_worker_end(void)
{
    uintptr_t epoch;
    struct thread *thread = thread_exists() ? gate_claim(&epoch) : NULL;
    if (thread) {
        end_work(thread);
        gate_release(thread, epoch);
    }
}

static void take_seat(const struct thread *thread, struct team *team, uint32_t index, uint32_t size)
{
    struct seat_holder own = {thread->slot->number, size};
    struct seat_holder *holder = index < team->requested ? &team->holders[index] : NULL;
    if (LIKELY(holder && holder->thread == own.thread && holder->size == size))
        return;
    if (holder)
        *holder = own;
    struct journal_seat seat = {team->id, team->use, index, size, own.thread};
    define(DEFINITION_SEAT, &seat, sizeof seat);
}

void furrow_wrapper_team_begin(struct furrow_team *start, uint32_t index, uint32_t size)
{
    struct team *team = (struct team *)start;
    uintptr_t epoch;
    struct thread *thread = gate_claim(&epoch);
    if (!thread)
        return;
    if (index) {
        end_work(thread);
        thread->membership.team = team;
        thread->membership.use = team->use;
    }
    thread->membership.index = index;
    thread->membership.is_forking = false;
    take_seat(thread, team, index, size);
    /* Waking the team belongs to the region: a master that loses its core there comes last. */
    uint64_t began = index ? clock_now() : team->forked_ticks;
    timeline_record(thread, (enum record_type)RECORD_TEAM, began,
                    &(struct record_team){team->id, team->use, index}, sizeof(struct record_team));
    gate_release(thread, epoch);
    furrow_wrapper_enter(index ? (furrow_handle)team->fork : team->region, NULL, began);
}

static const struct team *innermost_team(const struct thread *thread)
{
    const struct team *innermost = NULL;
    for (const struct team *team = thread->own_teams; team; team = team->next)
        if (team->is_active && (!innermost || team->outer.depth > innermost->outer.depth))
            innermost = team;
    return innermost ? innermost : thread->membership.team;
}

void furrow_wrapper_team_arrive(uint64_t ticks)
{
    const struct team *team = thread_exists() ? innermost_team(current_thread) : NULL;
    if (team)
        furrow_wrapper_enter(team->barrier, NULL, ticks);
}

static void note_join(struct thread *thread, const struct team *team)
{
    const struct definition *join = define(DEFINITION_JOIN, &(struct journal_join){team->fork->id},
                                           sizeof(struct journal_join));
    uint32_t node = join ? tree_child(thread, NODE_ROOT, join->id, 0) : NODE_ROOT;
    if (node != NODE_ROOT)
        thread->nodes[node].ticks = team->joined_ticks;
}

void furrow_wrapper_join(struct furrow_team *start)
{
    struct team *team = (struct team *)start;
    uintptr_t epoch;
    struct thread *thread = team && thread_exists() ? gate_claim(&epoch) : NULL;
    if (!thread)
        return;
    team->joined_ticks = clock_now();
    PUBLISH(team->joined_use, team->use);
    note_join(thread, team);
    const struct frame *frame = thread->top;
    while (frame->subject && frame->subject != (uintptr_t)team->region)
        frame--;
    if (frame->subject)
        stack_close_down_to(thread, frame - 1, team->joined_ticks);
    team->is_active = thread->membership.is_forking = false;
    thread->membership.index = team->outer.index;
    gate_release(thread, epoch);
}

void teams_end_thread(struct thread *thread)
{
    end_work(thread);
    pthread_mutex_lock(&process.lock);
    for (struct team *team; (team = thread->own_teams);) {
        thread->own_teams = team->next;
        team->next = process.spare_teams;
        process.spare_teams = team;
    }
    pthread_mutex_unlock(&process.lock);
}
