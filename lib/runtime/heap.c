/* wrapper_heap.h. The usual malloc or free takes no lock, reads no clock, and writes to nothing
 * that another thread uses. */
#include "runtime/wrapper_heap.h"

#include "runtime/heap_blocks.h"
#include "runtime/heap_callers.h"
#include "runtime/heap_level.h"
#include "runtime/hooks.h"

#include <stdlib.h>
#include <sys/param.h>

/* A thread reports its change of the heap when that reaches a size, or after a number of calls.
 * At first it reports every call, so that short threads and small programs are exact. */
#define LEAST_BATCH_BYTES (32 << 10)
#define BATCHED_SHARE 256 /* of the peak, that all threads together may hold back */
#define BATCH_CALLS 1024U
#define UNBATCHED_CALLS 1024U

/* Beside other threads, a peak must beat the last by this much, or a growing heap would have them
 * all write to one place. */
#define PEAK_MARGIN (4 << 10)

struct heap {
    unsigned generation;
    uint32_t tag_count;
    struct level level;
    struct sparse owners; /* by tag: struct journal_origin */
    struct blocks blocks;
};

struct local {
    struct heap *heap; /* that the rest belongs to */
    int64_t unreported, batch_bytes;
    uint32_t calls_left; /* until it reports */
    uint32_t reports;
    struct callers callers;
};

static struct heap *latest_heap;
static pthread_key_t exit_key;
static bool has_exit_key;
static THREAD_LOCAL struct local local;
static THREAD_LOCAL bool hides_allocations;

/* A forked child inherits its parent's, and so knows none of the blocks that it inherits. */
static inline struct heap *own_heap(void)
{
    struct heap *heap = OBSERVE(latest_heap);
    return LIKELY(heap && heap->generation == process.generation) ? heap : NULL;
}

static struct heap *create_heap(void)
{
    pthread_mutex_lock(&process.lock);
    struct heap *fresh = own_heap() ? NULL : pages_take(sizeof *fresh);
    if (fresh) {
        fresh->generation = process.generation;
        PUBLISH(latest_heap, fresh);
    }
    pthread_mutex_unlock(&process.lock);
    return own_heap();
}

__attribute__((noinline)) static bool join_heap(void)
{
    struct shield shield;
    shield_raise(&shield);
    struct heap *heap = own_heap() ? own_heap() : create_heap();
    if (heap) {
        local = (struct local){heap, .calls_left = 1};
        __atomic_add_fetch(&heap->level.threads, 1, __ATOMIC_RELAXED);
    }
    if (heap && has_exit_key)
        pthread_setspecific(exit_key, heap);
    shield_lower(&shield);
    return heap;
}

/* NULL if this call cannot be recorded. */
ALWAYS_INLINE struct thread *enter_heap(uintptr_t *epoch)
{
    uintptr_t sp = CALLERS_SP();
    *epoch = gate_pass(current_thread, sp, current_thread->gate & GATE_CALLS_OUT);
    struct thread *thread = LIKELY(*epoch) ? current_thread : thread_claim(sp, false);
    if (LIKELY(thread && ((local.heap && local.heap == own_heap()) || join_heap())))
        return thread;
    if (thread)
        gate_release(thread, *epoch);
    if (OBSERVE(process.phase) == PHASE_RECORDING)
        process_count_loss(thread ? LOSS_NO_MEMORY : LOSS_INTERRUPTED);
    return NULL;
}

static bool is_batching(void)
{
    return local.reports == UNBATCHED_CALLS && !local.callers.has_ended;
}

__attribute__((noinline)) static void report(struct thread *thread)
{
    int64_t change = local.unreported;
    local.unreported = 0;
    if (!local.calls_left) {
        local.callers.earnings++;
        local.reports += local.reports < UNBATCHED_CALLS;
        local.calls_left = is_batching() ? BATCH_CALLS : 1;
    }
    struct level *level = &local.heap->level;
    int64_t threads = MAX(OBSERVE(level->threads), 1);
    local.batch_bytes = MAX(OBSERVE(level->peak) / BATCHED_SHARE / threads, LEAST_BATCH_BYTES);
    level_change(level, thread, change);
}

ALWAYS_INLINE void book(struct thread *thread, uint32_t node, int64_t blocks, int64_t bytes)
{
    struct journal_heap_account *account = account_at(thread, node);
    uint64_t peak_ticks = OBSERVE(local.heap->level.peak_ticks);
    if (account->peak_ticks != peak_ticks) {
        account->at_peak.blocks = account->live.blocks;
        account->at_peak.bytes = account->live.bytes;
        PUBLISH(account->peak_ticks, peak_ticks);
        SIGNAL_FENCE();
    }
    account->live.blocks += (uint64_t)blocks;
    account->live.bytes += (uint64_t)bytes;
    local.unreported += bytes;
    if (UNLIKELY(!--local.calls_left || llabs(local.unreported) >= local.batch_bytes))
        report(thread);
}

static uint32_t make_tag(struct thread *thread, uint32_t node)
{
    struct heap *heap = local.heap;
    uint32_t tag = OBSERVE(heap->tag_count) < TAG_LIMIT
                       ? __atomic_add_fetch(&heap->tag_count, 1, __ATOMIC_RELAXED)
                       : TAG_LIMIT;
    struct journal_origin *owner =
        tag < TAG_LIMIT ? sparse_get(&heap->owners, tag, sizeof *owner) : NULL;
    if (owner)
        *owner = (struct journal_origin){thread->slot->number, node};
    return owner ? tag : 0;
}

/* NODE_ROOT if there is no room for it. */
__attribute__((noinline)) static uint32_t foreign_account(struct thread *thread, uint32_t tag,
                                                          struct journal_origin owner)
{
    struct edge edge = *tree_edge(thread, heap_site((uint64_t)tag << 4), NODE_OVERFLOW);
    if (LIKELY(edge.site))
        return edge.target;
    struct journal_heap_foreign foreign = {HEAP_FACT_FOREIGN, owner};
    const struct definition *definition = define(DEFINITION_HEAP, &foreign, sizeof foreign);
    edge = (struct edge){.site = heap_site((uint64_t)tag << 4), .parent = NODE_OVERFLOW};
    if (definition)
        edge.target = tree_row(thread, NODE_ROOT, definition->id, HEAP_ACCOUNT_NODES);
    if (edge.target != NODE_ROOT)
        tree_cache_edge(thread, &edge);
    return edge.target;
}

__attribute__((noinline)) static void mark_peak(struct thread *thread, int64_t bytes)
{
    struct level *level = &local.heap->level;
    if (OBSERVE(level->threads) == 1 || !is_batching() ||
        bytes > OBSERVE(level->peak) + PEAK_MARGIN)
        level_mark_peak(level, thread, bytes);
}

/* Every peak ends with a free, or with the process. */
ALWAYS_INLINE void book_free(struct thread *thread, struct heap_block block)
{
    struct heap *heap = local.heap;
    const struct journal_origin *owner = sparse_find(&heap->owners, block.tag, sizeof *owner);
    uint32_t node = LIKELY(owner->thread == thread->slot->number)
                        ? owner->node
                        : foreign_account(thread, block.tag, *owner);
    if (UNLIKELY(node == NODE_ROOT)) {
        process_count_loss(LOSS_NO_MEMORY);
        return;
    }
    int64_t bytes = OBSERVE(heap->level.bytes) + local.unreported;
    if (UNLIKELY(bytes > OBSERVE(heap->level.peak)))
        mark_peak(thread, bytes);
    book(thread, node, -1, -(int64_t)block.size);
}

__attribute__((noinline)) static void book_unseen_free(struct thread *thread,
                                                       struct heap_block block)
{
    book_free(thread, block);
}

ALWAYS_INLINE void book_block(struct thread *thread, uintptr_t address, size_t size,
                              const struct edge *edge)
{
    uint32_t node = edge->target;
    struct heap_block stale;
    if (UNLIKELY(node == NODE_ROOT))
        return;
    if (UNLIKELY(!blocks_put(&local.heap->blocks, address,
                             (struct heap_block){size, edge->frame_size}, &stale))) {
        process_count_loss(LOSS_NO_MEMORY);
        return;
    }
    if (UNLIKELY(stale.tag))
        book_unseen_free(thread, stale);
    struct heap_sums *allocated = &account_at(thread, node)->allocated;
    allocated->blocks++;
    allocated->bytes += size;
    book(thread, node, 1, (int64_t)size);
}

__attribute__((noinline)) static void book_with_new_callers(struct thread *thread,
                                                            uintptr_t address, size_t size,
                                                            struct heap_caller caller,
                                                            uint64_t site)
{
    struct edge edge = callers_learn(&local.callers, thread, caller, size, site, make_tag);
    book_block(thread, address, size, &edge);
}

void furrow_wrapper_heap_hide(bool is_hidden)
{
    hides_allocations = is_hidden;
}

void furrow_wrapper_allocated(const void *address, size_t size, struct heap_caller caller)
{
    if (UNLIKELY(is_own_call() || hides_allocations || OBSERVE(process.phase) != PHASE_RECORDING))
        return;
    uintptr_t epoch;
    struct thread *thread = enter_heap(&epoch);
    if (UNLIKELY(!thread))
        return;
    if (LIKELY(!thread->is_paused)) {
        uint64_t site;
        const struct edge *edge = callers_recall(&local.callers, thread, caller, &site);
        if (LIKELY(edge))
            book_block(thread, (uintptr_t)address, size, edge);
        else
            book_with_new_callers(thread, (uintptr_t)address, size, caller, site);
    }
    gate_release(thread, epoch);
}

struct heap_block furrow_wrapper_freeing(const void *address)
{
    struct heap *heap = own_heap();
    return LIKELY(heap && !is_own_call()) ? blocks_take(&heap->blocks, (uintptr_t)address)
                                          : (struct heap_block){};
}

/* Also during a pause, or the block would seem never to have been freed. */
void furrow_wrapper_freed(struct heap_block block)
{
    uintptr_t epoch;
    struct thread *thread = block.tag && own_heap() ? enter_heap(&epoch) : NULL;
    if (LIKELY(thread)) {
        book_free(thread, block);
        gate_release(thread, epoch);
    }
}

void furrow_wrapper_not_freed(const void *address, struct heap_block block)
{
    if (block.tag && own_heap())
        blocks_put(&own_heap()->blocks, (uintptr_t)address, block, &block);
}

static void end_thread(void *heap)
{
    uintptr_t epoch;
    struct thread *thread = heap == own_heap() ? enter_heap(&epoch) : NULL;
    if (!thread)
        return;
    struct shield shield;
    shield_raise(&shield);
    __atomic_sub_fetch(&local.heap->level.threads, 1, __ATOMIC_RELAXED);
    callers_end(&local.callers, thread);
    local.calls_left = 0;
    report(thread);
    shield_lower(&shield);
    gate_release(thread, epoch);
}

void furrow_wrapper_heap_begin(const char *rival)
{
    has_exit_key = pthread_key_create(&exit_key, end_thread) == 0;
    struct journal_heap_rival fact = {.fact = HEAP_FACT_RIVAL};
    if (rival && format_into(fact.path, sizeof fact.path, "%s", rival))
        define(DEFINITION_HEAP, &fact, offsetof(struct journal_heap_rival, path) + strlen(rival));
}

void furrow_wrapper_heap_end(void)
{
    uintptr_t epoch;
    struct thread *thread = own_heap() ? enter_heap(&epoch) : NULL;
    if (thread) {
        report(thread);
        level_show(&local.heap->level, thread);
        gate_release(thread, epoch);
    }
}
