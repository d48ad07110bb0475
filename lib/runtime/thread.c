#include "runtime/thread.h"

#include "runtime/facts.h"
#include "runtime/measures.h"
#include "runtime/modules.h"
#include "runtime/muting.h"
#include "runtime/signals.h"
#include "runtime/stack.h"
#include "runtime/teams.h"
#include "runtime/throttle.h"
#include "runtime/unwind.h"
#include "runtime/waker.h"

#include <errno.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <unistd.h>

static struct thread no_thread = {.gate = GATE_SHUT};
static pthread_key_t exit_key;
static bool has_exit_key;

THREAD_LOCAL struct thread *current_thread = &no_thread;

/* Call with process.lock held. */
static void free_journal_parts(struct thread *thread)
{
    if (thread->slot)
        live_give_back_slot(thread->slot);
    live_give_back(&thread->buffer_extent);
    live_give_back(&thread->nodes_extent);
}

static void free_private_parts(struct thread *thread)
{
    stack_free(thread);
    tree_free(thread);
    signals_free_stack(thread->signal_stack);
    pages_give_back(thread->stack_text, thread->stack_text_size);
    pages_give_back(thread, sizeof *thread);
}

/* If the log has no room for them, its tree and events stay where they are. */
static void retire(struct thread *thread)
{
    if (thread->gate % 2 == 0)
        stack_repair(thread);
    stack_close_all(thread);
    throttle_end_thread(thread);
    if (timeline_end_thread(thread)) {
        pthread_mutex_lock(&process.lock);
        free_journal_parts(thread);
        pthread_mutex_unlock(&process.lock);
    }
    free_private_parts(thread);
}

static struct thread *take_dead_thread(void)
{
    pthread_mutex_lock(&process.lock);
    struct thread **link = &process.exiting_threads;
    while (*link && !(tgkill(process.pid, (pid_t)(*link)->slot->tid, 0) != 0 && errno == ESRCH))
        link = &(*link)->next_exiting;
    struct thread *dead = *link;
    if (dead)
        *link = dead->next_exiting;
    pthread_mutex_unlock(&process.lock);
    return dead;
}

/* A thread runs destructors and calls free() after the last moment at which it could retire
 * itself, so others do that once it is gone. */
static void retire_dead_threads(void)
{
    for (struct thread *dead; (dead = take_dead_thread());) {
        (void)OBSERVE(dead->gate);
        retire(dead);
    }
}

static void refresh_name(struct thread *thread)
{
    prctl(PR_GET_NAME, thread->slot->name);
}

static void on_thread_exit(void *)
{
    struct thread *thread = thread_claim_existing(CALLERS_SP());
    if (!thread)
        return;
    struct shield shield;
    shield_raise(&shield);
    teams_end_thread(thread);
    stack_warn_of_open_region(thread);
    stack_close_all(thread);
    measures_stop(thread);
    facts_of_thread(thread);
    refresh_name(thread);
    retire_dead_threads();
    pthread_mutex_lock(&process.lock);
    thread->next_exiting = process.exiting_threads;
    process.exiting_threads = thread;
    pthread_mutex_unlock(&process.lock);
    shield_lower(&shield);
    thread_release(thread);
}

void thread_end_at_exit(void)
{
    struct thread *thread = thread_claim_existing(CALLERS_SP());
    if (thread) {
        stack_warn_of_open_region(thread);
        measures_read(thread);
        refresh_name(thread);
        thread_release(thread);
    }
}

void threads_set_up(void)
{
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

/* `about` has the slot's tid, device and name. */
static bool join_journal(struct thread *thread, const struct journal_thread *about)
{
    pthread_mutex_lock(&process.lock);
    struct journal_thread *slot = thread->slot = live_take_slot();
    bool joined = slot && tree_create(thread) && timeline_create(thread);
    if (joined) {
        slot->tid = about->tid;
        slot->device = about->device;
        memcpy(slot->name, about->name, sizeof slot->name);
        slot->number = (pid_t)slot->tid == process.pid ? 0 : ++process.threads_started;
        slot->cost_ticks = 0;
        /* A lane hears of its work afterwards. */
        uint64_t start = process.header->identity.start.ticks;
        slot->last_ticks = slot->device ? start : MAX(clock_now(), start);
        PUBLISH(slot->state,
                settings.trace && !log_has_stopped() ? THREAD_TRACING : THREAD_PROFILING);
    } else {
        free_journal_parts(thread);
    }
    pthread_mutex_unlock(&process.lock);
    return joined;
}

static struct thread *create(const struct journal_thread *about)
{
    struct thread *thread = pages_take(sizeof *thread);
    if (!thread)
        return NULL;
    thread->gate = GATE_SHUT;
    thread->generation = process.generation;
    if (!stack_create(thread) || !join_journal(thread, about)) {
        free_private_parts(thread);
        return NULL;
    }
    timeline_begin_buffer(thread);
    return thread;
}

struct thread *thread_create_lane(uint32_t device, const char *name)
{
    struct journal_thread about = {.device = (uint64_t)device + 1};
    format_into(about.name, sizeof about.name, "%s", name);
    return create(&about);
}

static struct thread *create_thread(void)
{
    retire_dead_threads();
    struct journal_thread about = {.tid = (uint32_t)gettid()};
    prctl(PR_GET_NAME, about.name);
    struct thread *thread = create(&about);
    if (!thread)
        return NULL;
    measures_start(thread);
    /* A forked child inherits muted code, but no thread. */
    if (muting_count())
        waker_start();
    thread->signal_stack = signals_provide_stack();
    if (has_exit_key)
        pthread_setspecific(exit_key, thread);
    return thread;
}

static struct thread *start_thread(void)
{
    struct shield shield;
    shield_raise(&shield);
    /* A signal handler may have been first. */
    struct thread *thread = thread_exists() ? current_thread : create_thread();
    if (thread)
        current_thread = thread;
    shield_lower(&shield);
    return thread;
}

static void catch_up(struct thread *thread)
{
    uintptr_t epoch = OBSERVE(process.epoch);
    if (thread->epoch == epoch)
        return;
    unsigned unloaded = modules_unloaded();
    if (thread->modules_unloaded != unloaded)
        tree_forget_edges(thread);
    thread->modules_unloaded = unloaded;
    unsigned mutings = muting_count();
    if (thread->mutings != mutings) {
        tree_forget_muted_edges(thread);
        stack_drop_muted(thread);
    }
    thread->mutings = mutings;
    if (thread->is_paused != process_is_paused()) {
        uint64_t ticks = OBSERVE(process.pause_ticks);
        if (thread->is_paused)
            teams_catch_up(thread);
        thread->is_paused = !thread->is_paused;
        timeline_put_record(thread, thread->is_paused ? RECORD_PAUSE : RECORD_RESUME, ticks, NULL,
                            0);
        stack_reveal(thread, ticks);
    }
    thread->epoch = epoch;
}

/* Reading counters may call back into the program. */
static bool is_still_in_hook(struct thread *thread, uintptr_t sp)
{
    return (thread->is_reading && sp < thread->gate) || unwind_finds_interrupted_hook(thread, sp);
}

struct thread *thread_claim(uintptr_t sp, bool is_countable)
{
    if (shield_depth || !process_is_recording())
        return NULL;
    struct thread *thread = thread_exists() ? current_thread : start_thread();
    bool was_in_hook = thread && thread->gate % 2 == 0;
    if (!thread || (was_in_hook && is_still_in_hook(thread, sp))) {
        if (is_countable)
            process_count_loss(thread ? LOSS_INTERRUPTED : LOSS_NO_MEMORY);
        return NULL;
    }
    thread->gate = sp;
    SIGNAL_FENCE();
    thread->handler_trust = 0;
    if (was_in_hook)
        stack_repair(thread);
    catch_up(thread);
    return thread;
}

struct thread *thread_claim_existing(uintptr_t sp)
{
    return thread_exists() ? thread_claim(sp, false) : NULL;
}

void thread_release(struct thread *thread)
{
    bool calls_out = thread->is_measuring || process.clock_kind != CLOCK_KIND_CPU;
    uintptr_t open = thread->epoch + (calls_out ? GATE_CALLS_OUT : 0);
    PUBLISH(thread->gate, thread->is_paused ? GATE_SHUT : open);
}
