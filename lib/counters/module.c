/* counters.so: each thread's event sets, and the reading of them. */
#include "config/options.h"
#include "counters/plan.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define AWAITED LLONG_MAX /* the `latest` of a late event that has not been registered */

struct tap {
    long long latest, start;
    uint8_t from, to; /* in what the set gives, and in what the runtime gets */
    const struct event *event;
};

struct reader {
    struct event_set set;
    struct tap *taps, *end;
    const struct team *team;
};

struct counter_thread {
    int *error_number;
    struct reader *end;
    uint32_t lost; /* bits, by place */
    pid_t process;
    struct reader readers[]; /* room for one for each team, then the taps */
};

static struct plan plan;
static void (*say)(const char *sentence);

/* Around every use of PAPI but reading. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static struct {
    pid_t id;
    struct event_set shared_set;
    const struct counter_thread *sharer; /* PAPI frees the shared set with this thread */
    bool has_shared_set;
    _Atomic uint32_t explained; /* bits: the counters that some thread has lost */
} process;

static void explain(const char *name, const char *predicate, const char *cause)
{
    struct short_text shown;
    char sentence[sizeof(struct error) + 256];
    snprintf(sentence, sizeof sentence, "%s %s: %s", excerpt(name, &shown), predicate, cause);
    say(sentence);
}

static void lose(struct counter_thread *thread, const struct event *event, unsigned place,
                 const char *cause)
{
    uint32_t bit = UINT32_C(1) << place;
    bool is_news = !(thread->lost & bit) && !(atomic_fetch_or(&process.explained, bit) & bit);
    thread->lost |= bit;
    if (is_news)
        explain(event->name, "is missing on one thread or more", cause);
}

static void lose_team(struct counter_thread *thread, const struct team *team, const char *cause)
{
    for (unsigned i = 0; i < team->count; i++)
        lose(thread, team->events[i], team->places[i], cause);
}

static void take_lock(void)
{
    pthread_mutex_lock(&lock);
}

static void release_lock(void)
{
    pthread_mutex_unlock(&lock);
}

/* The runtime's own fork handler may come first, so whichever does starts the child afresh. */
static void notice_fork(void)
{
    if (process.id == getpid())
        return;
    pthread_mutex_init(&lock, NULL);
    papi_forget_parent();
    process.id = getpid();
    process.has_shared_set = false;
    process.sharer = NULL;
}

/* A child keeps its parent's plan, whose problems have been explained. */
static const struct counter_plan *make_plan(const struct settings *settings,
                                            void (*its_say)(const char *sentence))
{
    notice_fork();
    if (say)
        return &plan.summary;
    say = its_say;
    pthread_atfork(take_lock, release_lock, notice_fork);
    take_lock();
    plan_make(&plan, settings, &(struct complaints){.say = say});
    release_lock();
    for (unsigned i = 0; i < plan.summary.count; i++)
        if (plan.counters[i].missing)
            explain(plan.counters[i].name, "is missing", plan.counters[i].missing);
    return &plan.summary;
}

static void close_sets(struct counter_thread *thread)
{
    for (const struct reader *reader = thread->readers; reader < thread->end; reader++)
        if (!reader->taps->event->is_process_wide)
            team_close(reader->team, &reader->set);
    if (thread == process.sharer)
        process.sharer = NULL;
    else
        papi_leave_thread();
}

static bool open_set(struct counter_thread *thread, const struct team *team, struct error *why)
{
    if (!team->events[0]->is_process_wide)
        return team_open(team, &thread->end->set, why);
    if (!process.has_shared_set && team_open(team, &process.shared_set, why)) {
        process.has_shared_set = true;
        process.sharer = thread;
    }
    thread->end->set = process.shared_set;
    return process.has_shared_set;
}

/* getrusage and the shared set have counted since before the thread's first event. */
static void set_taps(struct reader *reader, const struct team *team, struct tap *taps)
{
    long long now[MOST_COUNTERS] = {};
    reader->set.read(reader->set.handle, now);
    reader->team = team;
    reader->taps = taps;
    reader->end = taps + team->count;
    for (unsigned i = 0; i < team->count; i++) {
        const struct event *event = team->events[i];
        uint8_t from = (uint8_t)(event->component == COMPONENT_RUSAGE ? event->code : (int)i);
        long long start = now[from] < 0 ? 0 : now[from];
        taps[i] =
            (struct tap){event->is_late ? AWAITED : start, start, from, team->places[i], event};
    }
}

static void open_sets(struct counter_thread *thread)
{
    struct tap *taps = (struct tap *)&thread->readers[plan.team_count];
    papi_enter_thread();
    for (const struct team *team = plan.teams; team < plan.teams + plan.team_count; team++) {
        struct error why;
        if (open_set(thread, team, &why))
            set_taps(thread->end++, team, taps);
        else
            lose_team(thread, team, why.text);
        taps += team->count;
    }
}

static struct counter_thread *start(void)
{
    struct counter_thread *thread =
        malloc(sizeof *thread + plan.team_count * sizeof(struct reader) +
               plan.working_count * sizeof(struct tap));
    if (!thread) {
        for (unsigned i = 0; i < plan.team_count; i++)
            lose_team(&(struct counter_thread){}, &plan.teams[i], "out of memory");
        return NULL;
    }
    *thread = (struct counter_thread){&errno, thread->readers, .process = process.id};
    take_lock();
    open_sets(thread);
    release_lock();
    return thread;
}

/* A late event comes here until it no longer reads -1. One that may dip keeps its highest value. */
__attribute__((cold, noinline)) static uint64_t take_lower(struct counter_thread *thread,
                                                           struct tap *tap, long long value)
{
    if (tap->latest == AWAITED && value >= tap->start)
        tap->latest = value;
    if (tap->latest == AWAITED)
        return 0;
    if (value < tap->latest && !tap->event->may_dip)
        lose(thread, tap->event, tap->to, "it went down, so it is no running count; leave it out");
    return (uint64_t)(tap->latest - tap->start);
}

static int read_nothing(int, long long *)
{
    return 0;
}

/* The set is left alone from now on: its descriptors may be the program's by now. */
__attribute__((cold, noinline)) static void give_up_reading(struct counter_thread *thread,
                                                            struct reader *reader, int status)
{
    lose_team(thread, reader->team, papi_read_failure(status));
    reader->set.read = read_nothing;
    reader->end = reader->taps;
}

/* PAPI has an errno of its own, but a software-defined event may call back into the program. */
static uint32_t read_counters(struct counter_thread *thread, uint64_t *values)
{
    int error_number = *thread->error_number;
    long long raw[MOST_COUNTERS];
    for (struct reader *reader = thread->readers; reader < thread->end; reader++) {
        int status = reader->set.read(reader->set.handle, raw);
        if (__builtin_expect(status != 0, 0))
            give_up_reading(thread, reader, status);
        for (struct tap *tap = reader->taps; tap < reader->end; tap++) {
            long long value = raw[tap->from];
            if (value >= tap->latest) {
                tap->latest = value;
                values[tap->to] = (uint64_t)(value - tap->start);
            } else {
                values[tap->to] = take_lower(thread, tap, value);
            }
        }
    }
    *thread->error_number = error_number;
    return thread->lost;
}

static void stop(struct counter_thread *thread)
{
    if (thread->process == process.id) {
        take_lock();
        close_sets(thread);
        release_lock();
    }
    free(thread);
}

const struct counter_module furrow_counters = {make_plan, start, read_counters, stop};
