/* From the accounts in the threads' trees to the process's struct profile_heap. */
#include "finish/heap.h"

#include "base/memory.h"
#include "finish/heap_callers.h"
#include "finish/heap_slices.h"
#include "journal/gpu.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* By each figure, this many chains of callers are kept whole. The rest keep their call site, so
 * that the profile of a rank stays small, and few names are looked up. */
#define LEADING_CHAINS 200U

struct account {
    struct heap_use use; /* a sum may be negative until the foreign frees are all in */
    const struct journal_definition *callers;
    bool is_leading;
};

struct ledger {
    const struct conversion *conversion;
    struct account *accounts;
    uint32_t count;
    struct keys origins;
    uint64_t peak_ticks;
};

typedef void account_visitor(struct ledger *ledger, const struct journal_thread_view *thread,
                             uint32_t thread_index, uint32_t node);

static const struct journal_heap_account *account_of(const struct journal_thread_view *thread,
                                                     uint32_t node)
{
    return (const struct journal_heap_account *)&thread->nodes[node];
}

/* A kill may have left the last one unfinished. */
static void visit_accounts(struct ledger *ledger, account_visitor *visit)
{
    const struct journal *journal = ledger->conversion->journal;
    for (uint32_t t = 0, index = 0; t < journal->thread_count; t++) {
        const struct journal_thread_view *thread = &journal->threads[t];
        if (is_stream(&thread->about))
            continue;
        for (uint32_t i = NODE_FIRST_CALL; i + HEAP_ACCOUNT_NODES <= thread->about.node_count;
             i++) {
            if (journal->definitions[thread->nodes[i].region]->kind != DEFINITION_HEAP)
                continue;
            visit(ledger, thread, index, i);
            i += HEAP_ACCOUNT_NODES - 1;
        }
        index++;
    }
}

static void open_account(struct ledger *ledger, const struct journal_thread_view *thread,
                         uint32_t thread_index, uint32_t node)
{
    const struct conversion *conversion = ledger->conversion;
    const struct journal_heap_account *account = account_of(thread, node);
    const struct journal_definition *callers =
        conversion->journal->definitions[account->allocated.region];
    ledger->peak_ticks = MAX(ledger->peak_ticks, account->peak_ticks);
    if (!heap_fact(callers, HEAP_FACT_CALLERS, offsetof(struct journal_heap_callers, frames[1])) ||
        !account->allocated.blocks)
        return;
    const uint32_t *places = conversion->places[thread - conversion->journal->threads];
    uint32_t parent = account->allocated.parent;
    struct journal_origin origin = {thread->about.number, node};
    keys_add(&ledger->origins, &origin, sizeof origin);
    *APPEND(ledger->accounts, ledger->count) =
        (struct account){{thread_index, parent < NODE_FIRST_CALL ? PROFILE_NO_NODE : places[parent],
                          .sums = {account->allocated.blocks, account->allocated.bytes}},
                         .callers = callers};
}

static void add_holdings(struct ledger *ledger, const struct journal_thread_view *thread, uint32_t,
                         uint32_t node)
{
    const struct journal_heap_account *account = account_of(thread, node);
    const struct journal_heap_foreign *foreign =
        heap_fact(ledger->conversion->journal->definitions[account->allocated.region],
                  HEAP_FACT_FOREIGN, sizeof *foreign);
    struct journal_origin origin =
        foreign ? foreign->account : (struct journal_origin){thread->about.number, node};
    uint32_t index = keys_find(&ledger->origins, &origin, sizeof origin);
    if (index == KEY_ABSENT)
        return;
    const struct heap_sums *at_peak =
        account->peak_ticks == ledger->peak_ticks ? &account->at_peak : &account->live;
    uint64_t *sums = ledger->accounts[index].use.sums;
    sums[HEAP_PEAK_BLOCKS] += at_peak->blocks;
    sums[HEAP_PEAK_BYTES] += at_peak->bytes;
    sums[HEAP_UNFREED_BLOCKS] += account->live.blocks;
    sums[HEAP_UNFREED_BYTES] += account->live.bytes;
}

/* In the snapshot of a running process, one thread's frees may be later than another's blocks.
 * The heap may also have been largest at its end, which no free has marked. */
static void balance(struct ledger *ledger, uint64_t totals[HEAP_SUM_COUNT])
{
    for (uint32_t i = 0; i < ledger->count; i++) {
        uint64_t *sums = ledger->accounts[i].use.sums;
        for (enum heap_sum sum = 0; sum < HEAP_SUM_COUNT; sum++)
            sums[sum] = sums[sum] > INT64_MAX ? 0 : sums[sum];
        heap_add_sums(totals, sums);
    }
    if (totals[HEAP_UNFREED_BYTES] <= totals[HEAP_PEAK_BYTES])
        return;
    ledger->peak_ticks = ledger->conversion->journal->end_ticks;
    totals[HEAP_PEAK_BYTES] = totals[HEAP_UNFREED_BYTES];
    for (uint32_t i = 0; i < ledger->count; i++) {
        uint64_t *sums = ledger->accounts[i].use.sums;
        sums[HEAP_PEAK_BLOCKS] = sums[HEAP_UNFREED_BLOCKS];
        sums[HEAP_PEAK_BYTES] = sums[HEAP_UNFREED_BYTES];
    }
}

static int by_sum(const void *left, const void *right, void *figure)
{
    enum heap_sum sum = *(const enum heap_sum *)figure;
    const struct account *a = *(struct account *const *)left;
    const struct account *b = *(struct account *const *)right;
    uint64_t x = a->use.sums[sum], y = b->use.sums[sum];
    return x != y ? (x < y) - (x > y) : (a > b) - (a < b);
}

/* Ranks chains of callers rather than accounts, so that threads that do the same fare alike. */
static void find_leaders(struct ledger *ledger)
{
    static const enum heap_sum figures[] = {HEAP_ALLOCATIONS, HEAP_BYTES, HEAP_PEAK_BYTES,
                                            HEAP_UNFREED_BYTES};
    struct keys keys = {};
    struct account *chains = allocate(ledger->count, sizeof *chains);
    struct account **order = (struct account **)allocate(ledger->count, sizeof *order);
    for (uint32_t i = 0; i < ledger->count; i++) {
        const struct account *account = &ledger->accounts[i];
        uint32_t chain = keys_add(&keys, (const void *)&account->callers, sizeof(void *));
        heap_add_sums(chains[chain].use.sums, account->use.sums);
        order[chain] = &chains[chain];
    }
    for (const enum heap_sum *sum = figures; sum < figures + COUNT_OF(figures); sum++) {
        qsort_r((void *)order, keys.count, sizeof *order, by_sum, (void *)sum);
        for (uint32_t i = 0; i < MIN(keys.count, LEADING_CHAINS); i++)
            order[i]->is_leading |= order[i]->use.sums[*sum] || keys.count <= LEADING_CHAINS;
    }
    for (struct account *each = ledger->accounts; each < ledger->accounts + ledger->count; each++)
        each->is_leading =
            chains[keys_find(&keys, (const void *)&each->callers, sizeof(void *))].is_leading;
    free((void *)order);
    free(chains);
    keys_free(&keys);
}

static void add_uses(const struct ledger *ledger)
{
    struct profile_heap *heap = &ledger->conversion->process->heap;
    struct caller_namer namer = {.conversion = ledger->conversion};
    struct keys rows = {};
    for (uint32_t i = 0; i < ledger->count; i++) {
        struct heap_use use = ledger->accounts[i].use;
        name_callers(&namer, ledger->accounts[i].callers, !ledger->accounts[i].is_leading, &use);
        const uint32_t key[] = {use.thread, use.node, use.frame, use.via, use.is_cut};
        uint32_t row = keys_add(&rows, key, sizeof key);
        if (row == heap->use_count)
            *APPEND(heap->uses, heap->use_count) = use;
        else
            heap_add_sums(heap->uses[row].sums, use.sums);
    }
    keys_free(&rows);
    caller_namer_free(&namer);
}

static void note_rival(const struct conversion *conversion)
{
    const size_t start = offsetof(struct journal_heap_rival, path);
    for (uint32_t id = 0; id < conversion->journal->definition_count; id++) {
        const struct journal_definition *definition = conversion->journal->definitions[id];
        const struct journal_heap_rival *rival = heap_fact(definition, HEAP_FACT_RIVAL, start);
        if (rival)
            add_note(conversion->process,
                     "%.*s has a malloc of its own in front of Furrow's, so the heap's figures "
                     "hold only what that passes on, and C++'s new.",
                     (int)MIN(definition->size - start, sizeof rival->path), rival->path);
    }
}

void convert_heap(struct conversion *conversion)
{
    struct ledger ledger = {.conversion = conversion};
    note_rival(conversion);
    visit_accounts(&ledger, open_account);
    if (ledger.count) {
        uint64_t totals[HEAP_SUM_COUNT] = {};
        visit_accounts(&ledger, add_holdings);
        balance(&ledger, totals);
        find_leaders(&ledger);
        add_uses(&ledger);
        slice_heap(conversion, totals, ledger.peak_ticks);
    }
    free(ledger.accounts);
    keys_free(&ledger.origins);
}
