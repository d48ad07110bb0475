#include "runtime/links.h"

#include "runtime/modules.h"
#include "runtime/muting.h"
#include "runtime/stack.h"
#include "runtime/unwind.h"

#define WIDEST_DROP_RANGE (1U << 24)

static struct edge *link_from_top(const struct thread *thread, const struct call *call,
                                  uint64_t *site)
{
    *site = hash_mix(site_of(call), thread->top->site * HASH_MULTIPLIER) | (uint64_t)1 << 63;
    return tree_edge(thread, *site, PARENT_OF_LINKS);
}

/* Automatic arrays and uninstrumented callers make the drop vary. Going past the new extreme
 * keeps a slowly growing one from unwinding every time. */
static void widen_to(struct edge *link, uint64_t drop)
{
    uint64_t below = link->least_drop - drop;
    uint64_t above = drop - link->least_drop;
    if (edge_fits(link, drop))
        return;
    if (link->site && above < WIDEST_DROP_RANGE) {
        link->drop_range = 2 * (uint32_t)above;
    } else if (link->site && below + link->drop_range < WIDEST_DROP_RANGE) {
        link->least_drop = drop;
        link->drop_range += (uint32_t)below;
    } else {
        link->least_drop = drop;
        link->drop_range = 0;
    }
}

static uint32_t close_skipped(struct thread *thread, const struct call *call, uint64_t ticks)
{
    /* Nothing to close and no frame to measure, and the unwinder may not fit on this stack. */
    stack_t signal_stack;
    if (!call->return_address && thread->top == thread->frames &&
        sigaltstack(NULL, &signal_stack) == 0 && signal_stack.ss_flags & SS_ONSTACK)
        return 0;
    struct unwinding found = unwind_to_live_frame(thread, call);
    stack_close_down_to(thread, found.live, ticks);
    return found.frame_size;
}

static const struct definition *define_subject(const struct call *call)
{
    const struct definition *region = (const struct definition *)call->subject;
    if (call->return_address)
        return define_function(call);
    if (region->head.kind != DEFINITION_WRAPPED || !call->pc)
        return region;
    struct journal_site site = {locate_address(call->pc), region->id};
    return define(DEFINITION_SITE, &site, sizeof site);
}

static bool learn_link(struct thread *thread, const struct call *call, uint64_t ticks,
                       struct edge *link)
{
    struct shield shield;
    shield_raise(&shield);
    uint64_t start = clock_now();
    uint32_t frame_size = close_skipped(thread, call, ticks == TICKS_NOW ? start : ticks);
    const struct definition *definition = define_subject(call);
    if (definition) {
        uint64_t site;
        *link = *link_from_top(thread, call, &site);
        widen_to(link, thread->top->sp - call->sp);
        link->site = site;
        link->parent = PARENT_OF_LINKS;
        link->target = definition->id;
        link->frame_size = frame_size;
        tree_cache_edge(thread, link);
    }
    thread->slot->cost_ticks += clock_now() - start;
    shield_lower(&shield);
    return definition;
}

bool find_link(struct thread *thread, const struct call *call, uint64_t ticks, struct edge *link)
{
    uint64_t site;
    *link = *link_from_top(thread, call, &site);
    return edge_fits(link, thread->top->sp - call->sp) || learn_link(thread, call, ticks, link);
}
