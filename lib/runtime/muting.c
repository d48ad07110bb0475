#include "runtime/muting.h"

#include "runtime/lookup.h"
#include "runtime/modules.h"
#include "runtime/patch.h"
#include "runtime/timeline.h"
#include "runtime/waker.h"

#include <unwind.h>

/* One long call may be an interrupt's doing. */
#define TELLING_LONG_CALLS 3U
#define PROBED_CALLS 24U

static unsigned mutings;

static bool change_state(struct definition *function, uint8_t from, uint8_t to)
{
    return __atomic_compare_exchange_n(&function->state, &from, to, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_ACQUIRE);
}

static bool tell_journal(const struct definition *function, enum muting_fact fact)
{
    return define(DEFINITION_MUTING, &(struct journal_muting){function->id, fact},
                  sizeof(struct journal_muting));
}

/* Hooks that come after inlining are not told their function, but lie inside it. */
static struct journal_function locate_function(const struct call *call)
{
    if (call->subject && call->subject != call->pc)
        return locate_address(call->subject);
    uintptr_t start = (uintptr_t)_Unwind_FindEnclosingFunction((void *)call->pc);
    return locate_address(start ? start : call->pc);
}

struct definition *define_function(const struct call *call)
{
    struct journal_function place = locate_function(call);
    struct definition *function = define(DEFINITION_FUNCTION, &place, sizeof place);
    if (function)
        lookup_judge(function);
    return function;
}

unsigned muting_count(void)
{
    return OBSERVE(mutings);
}

void muting_mute(struct definition *function, bool keeps_its_record)
{
    /* Unless the journal knows, the function's count would pass for exact. */
    if (OBSERVE(function->state) != STATE_RECORDED ||
        (keeps_its_record && !tell_journal(function, MUTING_KEEP_RECORD)) ||
        !tell_journal(function, MUTING_MUTED) ||
        !change_state(function, STATE_RECORDED, STATE_MUTED))
        return;
    __atomic_add_fetch(&mutings, 1, __ATOMIC_RELEASE);
    process_alert_threads();
    waker_start();
}

void muting_protect(struct definition *function)
{
    PUBLISH(function->is_protected, true);
}

void muting_protect_address(uintptr_t function)
{
    struct journal_function place;
    struct definition *known = locate_known_address(function, &place)
                                   ? definition_find(DEFINITION_FUNCTION, &place, sizeof place)
                                   : NULL;
    if (known)
        muting_protect(known);
}

void muting_start_probe(struct definition *function)
{
    __atomic_store_n(&function->probed_calls, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&function->long_calls, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&function->long_ns, 0, __ATOMIC_RELAXED);
    change_state(function, STATE_MUTED, STATE_PROBED);
}

static void revive(struct definition *function)
{
    tell_journal(function, MUTING_KEEP_RECORD);
    __atomic_add_fetch(&function->revivals, 1, __ATOMIC_RELAXED);
    change_state(function, STATE_PROBED, STATE_RECORDED);
}

/* The edge to the call's function; it has no site if that is unknown. */
static struct edge function_edge(struct thread *thread, const struct call *call, bool is_enter)
{
    struct edge edge = *tree_edge(thread, site_of(call), PARENT_OF_FUNCTIONS);
    if (edge.site)
        return edge;
    struct shield shield;
    shield_raise(&shield);
    uint64_t start = clock_now();
    struct journal_function place = locate_function(call);
    const struct definition *function =
        is_enter ? define_function(call)
                 : definition_find(DEFINITION_FUNCTION, &place, sizeof place);
    if (function) {
        edge = (struct edge){site_of(call), (uintptr_t)function, .parent = PARENT_OF_FUNCTIONS};
        tree_cache_edge(thread, &edge);
    }
    thread->slot->cost_ticks += clock_now() - start;
    shield_lower(&shield);
    return edge;
}

static void remove_site(struct thread *thread, const struct call *call, struct edge *edge)
{
    if (edge->frame_size)
        return;
    struct shield shield;
    shield_raise(&shield);
    uint64_t start = clock_now();
    if (!patch_remove_call(call, (struct definition *)edge->least_drop)) {
        edge->frame_size = 1;
        tree_cache_edge(thread, edge);
    }
    thread->slot->cost_ticks += clock_now() - start;
    shield_lower(&shield);
}

/* A clock that stands still during Furrow's own work. */
static uint64_t own_time(const struct thread *thread)
{
    return clock_now() - thread->slot->cost_ticks;
}

static struct probe *probe_of(struct thread *thread, const struct definition *function)
{
    return &thread->probes[function->id % PROBE_COUNT];
}

static void begin_probe(struct thread *thread, struct definition *function)
{
    if (__atomic_add_fetch(&function->probed_calls, 1, __ATOMIC_RELAXED) > PROBED_CALLS)
        change_state(function, STATE_PROBED, STATE_MUTED);
    else
        *probe_of(thread, function) = (struct probe){function, own_time(thread), 0};
}

static void end_probe(struct thread *thread, struct definition *function)
{
    struct probe *probe = probe_of(thread, function);
    if (probe->function != function)
        return;
    probe->function = NULL;
    uint64_t ns = ticks_to_ns(own_time(thread) - probe->start);
    if (ns < LONG_CALL_NS)
        return;
    /* They must also be enough to lift the mean well above that of a short function. */
    uint64_t long_ns = __atomic_add_fetch(&function->long_ns, ns, __ATOMIC_RELAXED);
    if (__atomic_add_fetch(&function->long_calls, 1, __ATOMIC_RELAXED) >= TELLING_LONG_CALLS &&
        long_ns >= (uint64_t)OBSERVE(function->probed_calls) * LONG_CALL_NS)
        revive(function);
}

/* So that a caller which comes only after the muting is marked too, as holding the function's time.
 */
static void count_call(struct thread *thread, const struct definition *function)
{
    if (thread->is_paused)
        return;
    uint32_t node = tree_child(thread, thread->top->node, function->id,
                               (size_t)(thread->top - thread->frames) + 1);
    thread->nodes[node].calls++;
}

static bool swallow(struct thread *thread, const struct call *call, bool is_enter)
{
    if (!muting_count() && !lookup_has_filter())
        return false;
    struct edge edge = function_edge(thread, call, is_enter);
    struct definition *function = (struct definition *)edge.least_drop;
    if (!edge.site || !is_silenced(function))
        return false;
    if (OBSERVE(function->state) != STATE_PROBED)
        remove_site(thread, call, &edge);
    else if (OBSERVE(function->is_protected))
        revive(function);
    else
        (is_enter ? begin_probe : end_probe)(thread, function);
    bool is_swallowed = is_silenced(function);
    if (is_swallowed && is_enter && OBSERVE(function->state) != STATE_EXCLUDED)
        count_call(thread, function);
    return is_swallowed;
}

bool muting_swallows_enter(struct thread *thread, const struct call *call)
{
    return swallow(thread, call, true);
}

void muting_swallow_leave(struct thread *thread, const struct call *call)
{
    swallow(thread, call, false);
}
