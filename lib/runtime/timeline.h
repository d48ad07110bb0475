/* A thread's buffer of events. */
#ifndef FURROW_RUNTIME_TIMELINE_H
#define FURROW_RUNTIME_TIMELINE_H

#include "journal/events.h"
#include "runtime/process.h"
#include "runtime/thread.h"

#define USUAL_WORD_COST 12U

/* Call with process.lock held. */
bool timeline_create(struct thread *thread);
void timeline_begin_buffer(struct thread *thread);

/* Moves the thread's last events and its tree to the log. */
bool timeline_end_thread(struct thread *thread);

/* Makes room for an enter or a leave, and returns the time that it must get: `ticks`, unless the
 * thread already has a later event. */
uint64_t timeline_prepare(struct thread *thread, uint64_t ticks);

void timeline_flush(struct thread *thread);

/* States the thread's stack, for a reader that cannot trust the events before. */
void timeline_put_sync(struct thread *thread);

static inline uint64_t clock_now(void)
{
    return clock_ticks(process.clock_kind);
}

static inline uint64_t ticks_to_ns(uint64_t ticks)
{
    const struct journal_header *header = process.header;
    uint64_t rate =
        rate_between(header->identity.start, header->status.latest[header->status.latest_index]);
    return (uint64_t)((__uint128_t)ticks * rate >> NS_PER_TICK_SHIFT);
}

#define TICKS_NOW 0

static inline uint64_t ticks_or_now(uint64_t ticks)
{
    return ticks == TICKS_NOW ? clock_now() : ticks;
}

static inline bool timeline_is_ready(const struct thread *thread, uint64_t ticks)
{
    return thread->slot->used_words < thread->word_limit &&
           ticks - thread->slot->last_ticks < EVENT_DELTA_LIMIT;
}

/* Publish last: after a kill, recovery trusts every word below `used_words`. */
static inline void timeline_commit(struct journal_thread *slot, uint32_t used_words, uint64_t ticks)
{
    slot->last_ticks = ticks;
    PUBLISH(slot->used_words, used_words);
}

static inline void timeline_put_enter(struct thread *thread, uint32_t region, uint64_t ticks)
{
    struct journal_thread *slot = thread->slot;
    uint32_t used = slot->used_words;
    uint32_t words =
        encode_enter(thread->words + used, region, (uint32_t)(ticks - slot->last_ticks));
    if (words > 1)
        thread->cost_discount += USUAL_WORD_COST;
    timeline_commit(slot, used + words, ticks);
}

static inline void timeline_put_leave(struct thread *thread, uint64_t ticks)
{
    struct journal_thread *slot = thread->slot;
    uint32_t used = slot->used_words;
    uint32_t words = encode_leave(thread->words + used, (uint32_t)(ticks - slot->last_ticks));
    timeline_commit(slot, used + words, ticks);
}

static inline void timeline_make_room(struct thread *thread, uint32_t words)
{
    if (UNLIKELY(thread->slot->used_words + words > thread->word_limit))
        timeline_flush(thread);
}

/* There must be room, and `ticks` must not go back. */
static inline void timeline_append_record(struct thread *thread, enum record_type type,
                                          uint64_t ticks, const void *payload, size_t size)
{
    struct journal_thread *slot = thread->slot;
    uint32_t used = slot->used_words;
    uint32_t words = encode_record(thread->words + used, type, ticks, payload, size);
    thread->cost_discount += (uint64_t)words * USUAL_WORD_COST - record_cost(type, size);
    timeline_commit(slot, used + words, ticks);
}

static inline void timeline_put_record(struct thread *thread, enum record_type type, uint64_t ticks,
                                       const void *payload, size_t size)
{
    timeline_make_room(thread, record_words(size));
    uint64_t last = thread->slot->last_ticks;
    timeline_append_record(thread, type, ticks > last ? ticks : last, payload, size);
}

/* For the many small records of MPI. False if this one needs the long form, or a new buffer. */
static inline bool timeline_try_short_record(struct thread *thread, enum record_type type,
                                             uint64_t ticks, const void *payload, size_t size)
{
    struct journal_thread *slot = thread->slot;
    uint32_t used = slot->used_words;
    uint64_t delta = ticks - slot->last_ticks;
    if (UNLIKELY(delta >= SHORT_RECORD_DELTA_LIMIT || size % 4 ||
                 size / 4 >= SHORT_RECORD_WORD_LIMIT || used + size / 4 >= thread->word_limit))
        return false;
    uint32_t words = encode_short_record(thread->words + used, type, (uint32_t)delta, payload,
                                         (uint32_t)size / 4);
    /* It mostly shares its time with an enter or a leave. */
    thread->cost_discount +=
        (uint64_t)words * USUAL_WORD_COST - (record_cost(type, size) - TIMESTAMP_COST);
    timeline_commit(slot, used + words, ticks);
    return true;
}

/* In whichever form fits; nothing during a pause. */
static inline void timeline_record(struct thread *thread, enum record_type type, uint64_t ticks,
                                   const void *payload, size_t size)
{
    if (LIKELY(!thread->is_paused) &&
        !timeline_try_short_record(thread, type, ticks, payload, size))
        timeline_put_record(thread, type, ticks, payload, size);
}

#endif
