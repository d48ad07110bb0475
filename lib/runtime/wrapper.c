/* wrapper.h, less what concerns the whole job. */
#include "runtime/wrapper.h"

#include "runtime/definitions.h"
#include "runtime/hooks.h"

bool furrow_wrapper_is_recording(void)
{
    return process_is_recording();
}

uint64_t furrow_wrapper_now(void)
{
    return clock_now();
}

furrow_handle furrow_wrapper_region(const char *name, enum region_role role)
{
    struct journal_wrapped wrapped = {.role = (uint8_t)role};
    size_t length = strnlen(name, sizeof wrapped.name);
    memcpy(wrapped.name, name, length);
    return (furrow_handle)define(DEFINITION_WRAPPED, &wrapped,
                                 offsetof(struct journal_wrapped, name) + length);
}

void furrow_wrapper_enter(furrow_handle region, const void *caller, uint64_t ticks)
{
    struct call call = THIS_CALL(region, 0);
    call.pc = (uintptr_t)caller;
    if (LIKELY(region))
        record_call_at(call, true, ticks);
}

void furrow_wrapper_leave(furrow_handle region, uint64_t ticks)
{
    if (LIKELY(region))
        record_call_at(THIS_CALL(region, 0), false, ticks);
}

void furrow_wrapper_count(furrow_handle region, const void *caller, uint64_t start, uint64_t end)
{
    struct call call = THIS_CALL(region, 0);
    call.pc = (uintptr_t)caller;
    struct thread *thread = region ? thread_claim(call.sp, true) : NULL;
    if (thread) {
        stack_count_call(thread, &call, start, end);
        thread_release(thread);
    }
}

/* The gate, for what needs no edge. */
ALWAYS_INLINE struct thread *claim(uintptr_t *epoch)
{
    uintptr_t sp = (uintptr_t)__builtin_dwarf_cfa();
    *epoch = gate_pass(current_thread, sp, false);
    return LIKELY(*epoch) ? current_thread : thread_claim(sp, false);
}

ALWAYS_INLINE void release(struct thread *thread, uintptr_t epoch)
{
    if (LIKELY(epoch))
        PUBLISH(thread->gate, epoch);
    else
        thread_release(thread);
}

void furrow_wrapper_record(uint64_t ticks, enum record_type type, const void *payload, size_t size)
{
    uintptr_t epoch;
    struct thread *thread = claim(&epoch);
    if (UNLIKELY(!thread)) {
        process_count_loss(LOSS_RECORDS);
        return;
    }
    if (LIKELY(!thread->is_paused))
        timeline_put_record(thread, type, ticks, payload, size);
    release(thread, epoch);
}

static uint32_t tally_node(struct thread *thread, const struct journal_tally *tally)
{
    uint64_t site = (uint64_t)tally->receiver << 8 | tally->size_class | (uint64_t)1 << 62;
    const struct edge *edge = tree_edge(thread, site, thread->top->node);
    if (LIKELY(edge->site))
        return edge->target;
    const struct definition *definition = define(DEFINITION_TALLY, tally, sizeof *tally);
    uint32_t node =
        definition ? tree_child(thread, thread->top->node, definition->id, 0) : NODE_ROOT;
    if (node != NODE_ROOT)
        tree_cache_edge(thread,
                        &(struct edge){.site = site, .parent = thread->top->node, .target = node});
    return node;
}

void furrow_wrapper_tally(uint32_t receiver, uint64_t bytes)
{
    uintptr_t epoch;
    struct thread *thread = claim(&epoch);
    if (UNLIKELY(!thread))
        return;
    if (LIKELY(!thread->is_paused)) {
        uint32_t size_class = receiver == NO_RECEIVER || !bytes ? 0 : 64 - __builtin_clzll(bytes);
        uint32_t node = tally_node(thread, &(struct journal_tally){receiver, size_class});
        thread->nodes[node].calls++;
        thread->nodes[node].ticks += 2 * bytes;
    }
    release(thread, epoch);
}

uint32_t furrow_wrapper_define(enum definition_kind kind, const void *content, size_t size)
{
    const struct definition *definition = define(kind, content, size);
    return definition ? definition->id : WRAPPER_NO_DEFINITION;
}

void furrow_wrapper_count_loss(enum loss loss)
{
    process_count_loss(loss);
}
