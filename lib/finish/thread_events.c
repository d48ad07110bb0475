/* From the records of threads, teams and tasks to OTF2's events. */
#include "base/memory.h"
#include "finish/threads.h"

struct bracket {
    enum thread_record type;
    size_t depth;
    OTF2_CommRef team;       /* that holds from here on, or OTF2_UNDEFINED_COMM */
    struct record_task task; /* that runs from here on */
    bool is_suspended;
};

static const struct bracket *innermost(const struct brackets *brackets)
{
    static const struct bracket none = {.team = OTF2_UNDEFINED_COMM};
    return brackets->count ? &brackets->list[brackets->count - 1] : &none;
}

static void open_bracket(struct brackets *brackets, struct bracket bracket)
{
    if (brackets->count == brackets->capacity)
        (void)APPEND(brackets->list, brackets->capacity);
    brackets->list[brackets->count++] = bracket;
    brackets->floor = bracket.depth + 1;
}

static void switch_task(struct record_writer *writer, const struct bracket *to)
{
    WRITE(ThreadTaskSwitch, to->team, to->task.creator, to->task.generation);
}

void close_brackets(struct record_writer *writer, struct brackets *brackets, size_t depth)
{
    while (brackets->count && innermost(brackets)->depth >= depth) {
        const struct bracket *it = &brackets->list[--brackets->count];
        if (it->type == RECORD_FORK)
            WRITE(ThreadJoin, OTF2_PARADIGM_OPENMP);
        if (it->type == RECORD_TEAM)
            WRITE(ThreadTeamEnd, it->team);
        if (it->type == RECORD_TASK && !it->is_suspended)
            WRITE(ThreadTaskComplete, it->team, it->task.creator, it->task.generation);
        if (it->type == RECORD_TASK)
            switch_task(writer, innermost(brackets));
    }
    brackets->floor = brackets->count ? innermost(brackets)->depth + 1 : 0;
}

static bool write_fork(struct record_writer *writer, struct brackets *brackets, size_t depth,
                       const struct event *event)
{
    uint32_t requested;
    if (!event_payload(event, &requested, sizeof requested))
        return false;
    WRITE(ThreadFork, OTF2_PARADIGM_OPENMP, requested);
    open_bracket(brackets, (struct bracket){RECORD_FORK, depth, .team = OTF2_UNDEFINED_COMM});
    return true;
}

static bool write_team(struct record_writer *writer, struct brackets *brackets, size_t depth,
                       const struct event *event)
{
    struct record_team record;
    if (!event_payload(event, &record, sizeof record))
        return false;
    uint32_t entry = roster_of(&writer->conversion->rosters, record.team, record.use);
    if (entry == NO_ID)
        return true;
    WRITE(ThreadTeamBegin, FIRST_TEAM_IN_EVENTS + entry);
    open_bracket(brackets, (struct bracket){RECORD_TEAM, depth, FIRST_TEAM_IN_EVENTS + entry,
                                            .task.creator = record.index});
    return true;
}

/* OTF2 knows a task only within a team. */
static bool write_task(struct record_writer *writer, struct brackets *brackets, size_t depth,
                       const struct event *event)
{
    struct bracket task = {RECORD_TASK, depth, .team = innermost(brackets)->team};
    if (!event_payload(event, &task.task, sizeof task.task))
        return false;
    if (task.team == OTF2_UNDEFINED_COMM)
        return true;
    if ((enum thread_record)event->type == RECORD_TASK_CREATED) {
        WRITE(ThreadTaskCreate, task.team, task.task.creator, task.task.generation);
    } else {
        switch_task(writer, &task);
        open_bracket(brackets, task);
    }
    return true;
}

static bool write_lock(struct record_writer *writer, const struct event *event)
{
    struct record_lock lock;
    if (!event_payload(event, &lock, sizeof lock))
        return false;
    if ((enum thread_record)event->type == RECORD_OMP_LOCK)
        WRITE(ThreadAcquireLock, OTF2_PARADIGM_OPENMP, lock.lock, lock.acquisition);
    else
        WRITE(ThreadReleaseLock, OTF2_PARADIGM_OPENMP, lock.lock, lock.acquisition);
    return true;
}

static OTF2_CommRef all_threads(const struct record_writer *writer)
{
    return FIRST_TEAM_IN_EVENTS + writer->conversion->rosters.all_threads;
}

static void end_thread(struct record_writer *writer, struct brackets *brackets, uint64_t number)
{
    if (brackets->thread_number)
        WRITE(ThreadEnd, all_threads(writer), number);
    brackets->thread_number = 0;
}

/* A thread that nobody waits for ends without a number. */
void close_thread(struct record_writer *writer, struct brackets *brackets)
{
    close_brackets(writer, brackets, 0);
    end_thread(writer, brackets, OTF2_UNDEFINED_UINT64);
}

static bool write_life(struct record_writer *writer, struct brackets *brackets,
                       const struct event *event)
{
    enum thread_record type = (enum thread_record)event->type;
    uint64_t number;
    if (!event_payload(event, &number, sizeof number) ||
        writer->conversion->rosters.all_threads == NO_ID)
        return false;
    if (type == RECORD_THREAD_CREATED)
        WRITE(ThreadCreate, all_threads(writer), number);
    if (type == RECORD_THREAD_BEGIN)
        WRITE(ThreadBegin, all_threads(writer), brackets->thread_number = number);
    if (type == RECORD_THREAD_END)
        end_thread(writer, brackets, number);
    if (type == RECORD_THREAD_JOINED)
        WRITE(ThreadWait, all_threads(writer), number);
    return type <= RECORD_THREAD_JOINED;
}

bool write_thread_record(struct record_writer *writer, struct brackets *brackets, size_t depth,
                         const struct event *event)
{
    switch ((enum thread_record)event->type) {
    case RECORD_TASK:
    case RECORD_TASK_CREATED:
        return write_task(writer, brackets, depth, event);
    case RECORD_TASK_SUSPENDED:
        if (brackets->count)
            brackets->list[brackets->count - 1].is_suspended = true;
        return true;
    case RECORD_FORK:
        return write_fork(writer, brackets, depth, event);
    case RECORD_TEAM:
        return write_team(writer, brackets, depth, event);
    case RECORD_OMP_LOCK:
    case RECORD_OMP_UNLOCK:
        return write_lock(writer, event);
    default:
        return write_life(writer, brackets, event);
    }
}
