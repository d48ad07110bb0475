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
};

struct counter_thread {
    int *error_number;
    struct reader *end;
    pid_t process;
    struct reader readers[]; /* one for each team, then the taps */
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
    atomic_bool has_explained_start, has_explained_read;
} process;

static void explain(const char *subject, const char *predicate, const char *cause)
{
    char sentence[sizeof(struct error) + 256];
    snprintf(sentence, sizeof sentence, "%s %s: %s", subject, predicate, cause);
    say(sentence);
}

static void explain_once(atomic_bool *has_explained, const char *cause)
{
    if (!atomic_exchange(has_explained, true))
        explain("counters", "are missing on one thread or more", cause);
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
    for (unsigned i = 0; i < plan.summary.count; i++) {
        struct short_text name;
        if (plan.counters[i].missing)
            explain(excerpt(plan.counters[i].name, &name), "is missing", plan.counters[i].missing);
    }
    return &plan.summary;
}

static void close_sets(struct counter_thread *thread)
{
    for (const struct reader *reader = thread->readers; reader < thread->end; reader++)
        if (!reader->taps->event->is_process_wide)
            team_close(&plan.teams[reader - thread->readers], &reader->set);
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
    long long now[MOST_COUNTERS] = {0};
    reader->set.read(reader->set.handle, now);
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

static bool open_sets(struct counter_thread *thread, struct error *why)
{
    struct tap *taps = (struct tap *)&thread->readers[plan.team_count];
    papi_enter_thread();
    for (const struct team *team = plan.teams; team < plan.teams + plan.team_count; team++) {
        if (!open_set(thread, team, why)) {
            close_sets(thread);
            return false;
        }
        set_taps(thread->end++, team, taps);
        taps += team->count;
    }
    return true;
}

static struct counter_thread *start(void)
{
    struct error why = {"out of memory"};
    struct counter_thread *thread =
        malloc(sizeof *thread + plan.team_count * sizeof(struct reader) +
               plan.working_count * sizeof(struct tap));
    if (thread) {
        *thread = (struct counter_thread){&errno, thread->readers, process.id};
        take_lock();
        bool has_opened = open_sets(thread, &why);
        release_lock();
        if (has_opened)
            return thread;
    }
    free(thread);
    explain_once(&process.has_explained_start, why.text);
    return NULL;
}

/* A late event comes here until it no longer reads -1. An estimate may shrink as the kernel's
 * scale changes. */
__attribute__((cold, noinline)) static bool take_lower(struct tap *tap, long long value,
                                                       uint64_t *total)
{
    if (tap->latest == AWAITED && value >= tap->start)
        tap->latest = value;
    *total = tap->latest == AWAITED ? 0 : (uint64_t)(tap->latest - tap->start);
    if (tap->event->is_multiplexed || tap->latest == value || tap->latest == AWAITED)
        return true;
    struct error cause;
    struct short_text name;
    fail(&cause, "%s went down, so it is no running count; leave it out",
         excerpt(tap->event->name, &name));
    explain_once(&process.has_explained_read, cause.text);
    return false;
}

static inline bool read_sets(struct counter_thread *thread, uint64_t *values)
{
    long long raw[MOST_COUNTERS];
    for (const struct reader *reader = thread->readers; reader < thread->end; reader++) {
        int status = reader->set.read(reader->set.handle, raw);
        if (__builtin_expect(status != 0, 0)) {
            explain_once(&process.has_explained_read, papi_read_failure(status));
            return false;
        }
        for (struct tap *tap = reader->taps; tap < reader->end; tap++) {
            long long value = raw[tap->from];
            if (value >= tap->latest) {
                tap->latest = value;
                values[tap->to] = (uint64_t)(value - tap->start);
            } else if (!take_lower(tap, value, &values[tap->to])) {
                return false;
            }
        }
    }
    return true;
}

/* PAPI has an errno of its own, but a software-defined event may call back into the program. */
static bool read_counters(struct counter_thread *thread, uint64_t *values)
{
    int error_number = *thread->error_number;
    bool has_read = read_sets(thread, values);
    *thread->error_number = error_number;
    return has_read;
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
