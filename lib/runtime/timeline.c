#include "runtime/timeline.h"

#include "runtime/throttle.h"

#include <sys/param.h>

/* Most threads of a program that has thousands never fill this. */
#define FIRST_BUFFER_BYTES (8U << 10)
#define FULL_BUFFER_BYTES (BUFFER_WORDS * sizeof(uint32_t))

/* A full buffer keeps some steps in hand, to go on with while another thread writes to the log.
 * Each has room for any record. */
#define SPARE_STEP_WORDS 2048U
#define SPARE_STEPS 6U

bool timeline_create(struct thread *thread)
{
    struct journal_thread *slot = thread->slot;
    slot->used_words = slot->kept_words = 0;
    slot->sequence = slot->buffer_offset = 0;
    return !settings.trace ||
           live_grow(&thread->buffer_extent, 0, FIRST_BUFFER_BYTES, &slot->buffer_offset);
}

static struct record_sync describe_stack(const struct thread *thread)
{
    const struct frame *top = thread->top;
    while (top->node == NODE_HIDDEN)
        top--;
    const struct frame *deepest_in_tree = MIN(top, thread->frames + LIMIT_TREE_DEPTH);
    while (thread->nodes[deepest_in_tree->node].parent == NODE_OVERFLOW)
        deepest_in_tree--;
    return (struct record_sync){deepest_in_tree->node, (uint32_t)(top - thread->frames)};
}

void timeline_begin_buffer(struct thread *thread)
{
    bool is_tracing = thread->slot->state == THREAD_TRACING;
    thread->words = is_tracing ? thread->buffer_extent.address : thread->scratch_words;
    size_t size = is_tracing ? thread->buffer_extent.size : sizeof thread->scratch_words;
    thread->word_limit = (uint32_t)(size / sizeof(uint32_t)) - 1;
    thread->spare_steps = is_tracing && size == FULL_BUFFER_BYTES ? SPARE_STEPS : 0;
    thread->word_limit -= thread->spare_steps * SPARE_STEP_WORDS;
    thread->cost_discount = 0;
    PUBLISH(thread->slot->used_words, 0);
    if (is_tracing) {
        struct record_sync stack = describe_stack(thread);
        timeline_append_record(thread, RECORD_SYNC, thread->slot->last_ticks, &stack, sizeof stack);
    }
}

static uint64_t buffer_cost(const struct thread *thread)
{
    return (uint64_t)thread->slot->used_words * USUAL_WORD_COST - thread->cost_discount;
}

static void move_to_next_buffer(struct thread *thread)
{
    struct journal_thread *slot = thread->slot;
    /* In this order, a kill never leaves the logged words under the next number. */
    PUBLISH(slot->used_words, 0);
    PUBLISH(slot->sequence, slot->sequence + 1);
    if (thread->buffer_extent.size < FULL_BUFFER_BYTES) {
        pthread_mutex_lock(&process.lock);
        live_grow(&thread->buffer_extent, 0, FULL_BUFFER_BYTES, &slot->buffer_offset);
        pthread_mutex_unlock(&process.lock);
    }
}

/* The events of a buffer that the log cannot take stay in N.live. */
void timeline_flush(struct thread *thread)
{
    struct journal_thread *slot = thread->slot;
    if (thread->spare_steps && OBSERVE(process.log.is_busy)) {
        thread->spare_steps--;
        thread->word_limit += SPARE_STEP_WORDS;
        return;
    }
    throttle_after_buffer(thread, slot->used_words);
    if (slot->state != THREAD_TRACING) {
        timeline_begin_buffer(thread);
        return;
    }
    uint64_t start = clock_now();
    struct shield shield;
    shield_raise(&shield);
    if (log_events(slot, thread->words, slot->used_words, buffer_cost(thread))) {
        move_to_next_buffer(thread);
    } else {
        slot->kept_words = slot->used_words;
        PUBLISH(slot->state, THREAD_PROFILING);
    }
    timeline_begin_buffer(thread);
    slot->cost_ticks += clock_now() - start;
    shield_lower(&shield);
}

bool timeline_end_thread(struct thread *thread)
{
    struct journal_thread *slot = thread->slot;
    bool is_tracing = slot->state == THREAD_TRACING;
    return log_thread(slot, thread->buffer_extent.address,
                      is_tracing ? slot->used_words : slot->kept_words,
                      is_tracing ? buffer_cost(thread) : 0, thread->nodes);
}

uint64_t timeline_prepare(struct thread *thread, uint64_t ticks)
{
    ticks = MAX(ticks, thread->slot->last_ticks);
    timeline_make_room(thread, RECORD_HEAD_WORDS + 1);
    if (!timeline_is_ready(thread, ticks))
        timeline_append_record(thread, RECORD_TIME, ticks, NULL, 0);
    return ticks;
}

void timeline_put_sync(struct thread *thread)
{
    struct record_sync stack = describe_stack(thread);
    timeline_put_record(thread, RECORD_SYNC, thread->slot->last_ticks, &stack, sizeof stack);
}
