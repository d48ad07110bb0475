/* From a call of malloc to the account of its call path and its callers.
 *
 * Unwinding takes microseconds, so it is done once for each stack, and notes where the return
 * addresses lie. A later call from that site with that stack pointer only compares them. If one
 * differs, its value leads to the next stack to try. Each stack is an edge of the call tree's
 * cache, which has the account in `target`, its tag in `frame_size`, and `drop_range` returns
 * from number `least_drop` on. */
#ifndef FURROW_RUNTIME_HEAP_CALLERS_H
#define FURROW_RUNTIME_HEAP_CALLERS_H

#include "journal/heap.h"
#include "runtime/tree.h"
#include "runtime/wrapper_heap.h"

struct return_address {
    const uintptr_t *place;
    uintptr_t value;
};

/* Of one thread. Starts zeroed. */
struct callers {
    struct return_address *returns;
    size_t count, capacity;
    uint64_t unwound;  /* small blocks */
    uint64_t earnings; /* which allow more of them */
    bool has_ended;
};

/* Its top bits set it apart from the sites of all other edges. */
static inline uint64_t heap_site(uint64_t hash)
{
    return hash >> 4 | (uint64_t)1 << 61;
}

/* Not through memory that AddressSanitizer may have poisoned. */
__attribute__((no_sanitize("address"))) static inline uintptr_t stack_word(const uintptr_t *place)
{
    return *place;
}

/* NULL if this stack is new; `site` is then where its edge belongs, or 0 if nowhere. A place is
 * read only once all below it have matched, which shows that its frame is there. */
static inline const struct edge *callers_recall(const struct callers *callers,
                                                const struct thread *thread,
                                                struct heap_caller caller, uint64_t *site)
{
    uint64_t key = heap_site(hash_mix(caller.pc * HASH_MULTIPLIER, caller.sp));
    for (unsigned tries = 0; tries < HEAP_MOST_FRAMES; tries++) {
        const struct edge *edge = tree_edge(thread, key, thread->top->node);
        if (UNLIKELY(!edge->site)) {
            *site = key;
            return NULL;
        }
        size_t i = edge->least_drop;
        size_t end = i + edge->drop_range;
        const struct return_address *returns = callers->returns;
        while (i < end && stack_word(returns[i].place) == returns[i].value)
            i++;
        if (LIKELY(i == end))
            return edge;
        key = heap_site(hash_mix(key + i, stack_word(returns[i].place)));
    }
    *site = 0;
    return NULL;
}

/* Returns a new account's tag, or 0. */
typedef uint32_t tag_maker(struct thread *thread, uint32_t node);

/* For a stack that is new. The target is NODE_ROOT if the block is not to be recorded. */
struct edge callers_learn(struct callers *callers, struct thread *thread, struct heap_caller caller,
                          size_t size, uint64_t site, tag_maker *make_tag);

/* From here on the thread's blocks have only their call site. Call under a shield. */
void callers_end(struct callers *callers, struct thread *thread);

static inline struct journal_heap_account *account_at(const struct thread *thread, uint32_t node)
{
    return (struct journal_heap_account *)&thread->nodes[node];
}

#endif
