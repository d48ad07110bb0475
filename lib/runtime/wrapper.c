/* wrapper.h, less what concerns the whole job. */
#include "runtime/wrapper.h"

#include "runtime/definitions.h"
#include "runtime/hooks.h"

bool furrow_wrapper_is_recording(void)
{
    return process_is_recording();
}

bool furrow_wrapper_has_started(void)
{
    return OBSERVE(process.phase) == PHASE_RECORDING;
}

bool furrow_wrapper_is_own_call(void)
{
    return is_own_call();
}

void furrow_wrapper_do_own(void (*work)(void))
{
    struct shield shield;
    shield_raise(&shield);
    work();
    shield_lower(&shield);
}

uint64_t furrow_wrapper_now(void)
{
    return clock_now();
}

enum clock_kind furrow_wrapper_clock(void)
{
    return process.clock_kind;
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

__attribute__((noinline)) static void record_slowly(uint64_t ticks, enum record_type type,
                                                    const void *payload, size_t size)
{
    uintptr_t epoch;
    struct thread *thread = gate_claim(&epoch);
    if (UNLIKELY(!thread)) {
        process_count_loss(LOSS_RECORDS);
        return;
    }
    timeline_record(thread, type, ticks, payload, size);
    gate_release(thread, epoch);
}

ALWAYS_INLINE bool try_record(uint64_t ticks, enum record_type type, const void *payload,
                              size_t size)
{
    struct thread *thread = current_thread;
    uintptr_t open = gate_pass(thread, CALLERS_SP(), false);
    if (UNLIKELY(!open))
        return false;
    bool done = timeline_try_short_record(thread, type, ticks, payload, size);
    PUBLISH(thread->gate, open);
    return done;
}

/* The sizes of MPI's requests and brief messages get code of their own, which has no loop. */
void furrow_wrapper_record(uint64_t ticks, enum record_type type, const void *payload, size_t size)
{
    if (type < RECORD_FIRST_MPI || !(size == 4    ? try_record(ticks, type, payload, 4)
                                     : size == 12 ? try_record(ticks, type, payload, 12)
                                                  : false))
        record_slowly(ticks, type, payload, size);
}

__attribute__((noinline)) static void tally_slowly(uint32_t receiver, uint64_t bytes)
{
    uintptr_t epoch;
    struct thread *thread = gate_claim(&epoch);
    if (UNLIKELY(!thread))
        return;
    if (LIKELY(!thread->is_paused))
        tree_tally(thread, receiver, bytes);
    gate_release(thread, epoch);
}

void furrow_wrapper_tally(uint32_t receiver, uint64_t bytes)
{
    struct thread *thread = current_thread;
    uintptr_t open = gate_pass(thread, CALLERS_SP(), false);
    if (LIKELY(open)) {
        bool done = tree_try_tally(thread, receiver, bytes);
        PUBLISH(thread->gate, open);
        if (LIKELY(done))
            return;
    }
    tally_slowly(receiver, bytes);
}

bool furrow_wrapper_here(struct journal_origin *origin)
{
    uintptr_t epoch;
    struct thread *thread = gate_claim(&epoch);
    if (UNLIKELY(!thread))
        return false;
    bool is_recording = !thread->is_paused;
    *origin = (struct journal_origin){thread->slot->number, thread->top->node};
    gate_release(thread, epoch);
    return is_recording;
}

void furrow_wrapper_say(const char *sentence)
{
    say("%s", sentence);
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
