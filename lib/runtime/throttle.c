#include "runtime/throttle.h"

#include "runtime/muting.h"
#include "runtime/timeline.h"

#include <sys/param.h>

#define EXACT_CALLS 10000000U /* a process that makes fewer has nothing muted */
#define HOT_CALLS 10000U
#define SHORT_CALL_NS 1000U

/* A review reads the whole tree, and so must be rare compared with its size. */
#define WORDS_BETWEEN_REVIEWS_A_NODE 32U

/* Of a function, or of a node: `events` is how many enters and leaves were timed with its calls. */
struct totals {
    uint64_t calls, ticks, events;
    bool holds_regions;
};

/* A function's totals when it was last judged. Each verdict is on the calls since then. */
struct baseline {
    struct totals totals;
    uint32_t revivals;
};

static bool is_function(const struct journal_node *node)
{
    return definition_numbered(node->region)->head.kind == DEFINITION_FUNCTION;
}

static bool is_call(const struct journal_node *node)
{
    return definition_is_call(definition_numbered(node->region)->head.kind);
}

/* Returns the number of calls in the whole process, as far as its threads have told. */
static uint64_t count_calls(struct thread *thread)
{
    uint64_t calls = 0;
    for (uint32_t i = NODE_FIRST_CALL; i < thread->slot->node_count; i++)
        calls += is_call(&thread->nodes[i]) ? thread->nodes[i].calls : 0;
    uint64_t all =
        __atomic_add_fetch(&process.calls, calls - thread->counted_calls, __ATOMIC_RELAXED);
    thread->counted_calls = calls;
    return all;
}

/* Children come after their parents, so going backwards each node is complete when it is reached.
 */
static void sum_by_function(const struct thread *thread, struct totals *by_node,
                            struct totals *by_function)
{
    for (uint32_t i = thread->slot->node_count; i-- > NODE_FIRST_CALL;) {
        const struct journal_node *node = &thread->nodes[i];
        if (!is_call(node) || node->parent == NODE_OVERFLOW)
            continue;
        by_node[node->parent].events += by_node[i].events + 2 * node->calls;
        by_node[node->parent].holds_regions |= by_node[i].holds_regions || !is_function(node);
        struct totals *function = &by_function[node->region];
        function->calls += node->calls;
        function->ticks += stopwatch_read(node->ticks, thread->slot->last_ticks);
        function->events += by_node[i].events + node->calls;
        function->holds_regions |= by_node[i].holds_regions;
    }
}

static bool mean_is_below(const struct thread *thread, struct totals now, struct totals before,
                          uint64_t ns)
{
    uint64_t event_ps = process.header->identity.clock_cost_ps + thread->read_cost_ps;
    return ticks_to_ns(now.ticks - before.ticks) <
           (now.calls - before.calls) * ns + (now.events - before.events) * event_ps / 1000;
}

static void judge(const struct thread *thread, struct definition *function, struct totals now,
                  struct baseline *baseline)
{
    uint32_t revivals = OBSERVE(function->revivals);
    if (now.holds_regions)
        muting_protect(function);
    if (baseline->revivals == revivals &&
        (now.calls < baseline->totals.calls + HOT_CALLS || OBSERVE(function->is_protected)))
        return;
    /* If it was long before, what has been recorded of it is worth keeping. */
    if (baseline->revivals == revivals &&
        mean_is_below(thread, now, baseline->totals, SHORT_CALL_NS))
        muting_mute(function, !mean_is_below(thread, now, (struct totals){}, LONG_CALL_NS));
    *baseline = (struct baseline){now, revivals};
}

static bool make_room_for_baselines(struct thread *thread, uint32_t count)
{
    size_t size = count * sizeof *thread->baselines;
    if (size <= thread->baselines_size)
        return true;
    struct baseline *larger = pages_grow(thread->baselines, thread->baselines_size, 2 * size);
    if (larger) {
        thread->baselines = larger;
        thread->baselines_size = 2 * size;
    }
    return larger;
}

static void review(struct thread *thread)
{
    uint32_t count = definition_count();
    size_t size = ((size_t)count + thread->slot->node_count) * sizeof(struct totals);
    struct totals *by_function = make_room_for_baselines(thread, count) ? pages_take(size) : NULL;
    if (!by_function)
        return;
    sum_by_function(thread, by_function + count, by_function);
    /* By the thread's own nodes, as it may have called few of the process's functions. */
    for (uint32_t i = NODE_FIRST_CALL; i < thread->slot->node_count; i++) {
        uint32_t id = thread->nodes[i].region;
        if (by_function[id].calls && is_function(&thread->nodes[i]))
            judge(thread, definition_numbered(id), by_function[id], &thread->baselines[id]);
        by_function[id].calls = 0;
    }
    pages_give_back(by_function, size);
}

static void count_and_review(struct thread *thread)
{
    thread->unreviewed_words = 0;
    struct shield shield;
    shield_raise(&shield);
    uint64_t start = clock_now();
    if (count_calls(thread) >= EXACT_CALLS && thread->counted_calls >= HOT_CALLS)
        review(thread);
    thread->slot->cost_ticks += clock_now() - start;
    shield_lower(&shield);
}

void throttle_after_buffer(struct thread *thread, uint32_t words)
{
    thread->unreviewed_words += words;
    uint64_t size = (uint64_t)thread->slot->node_count + definition_count();
    if (settings.throttle && !thread->slot->device &&
        thread->unreviewed_words >= MAX(BUFFER_WORDS / 2, size * WORDS_BETWEEN_REVIEWS_A_NODE))
        count_and_review(thread);
}

void throttle_end_thread(struct thread *thread)
{
    if (settings.throttle)
        count_and_review(thread);
    pages_give_back(thread->baselines, thread->baselines_size);
}

/* Nothing is timed during a pause, but calls that come this fast must be short. */
void throttle_paused_call(struct thread *thread, struct definition *function)
{
    struct probe *row = &thread->paused_rows[function->id % PROBE_COUNT];
    if (!settings.throttle || (row->function == function && ++row->calls < HOT_CALLS))
        return;
    uint64_t now = clock_now();
    bool was_quick = ticks_to_ns(now - row->start) < (uint64_t)HOT_CALLS * SHORT_CALL_NS;
    if (row->function != function && was_quick)
        return;
    if (row->function == function &&
        __atomic_add_fetch(&process.calls, HOT_CALLS, __ATOMIC_RELAXED) >= EXACT_CALLS &&
        was_quick && !OBSERVE(function->is_protected)) {
        struct shield shield;
        shield_raise(&shield);
        muting_mute(function, false);
        shield_lower(&shield);
    }
    *row = (struct probe){function, now, 0};
}
