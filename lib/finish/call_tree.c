#include "finish/call_tree.h"

#include "base/kernel.h"
#include "base/memory.h"
#include "base/text.h"
#include "finish/graft.h"
#include "finish/measures.h"
#include "finish/regions.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SHORTEST_KEPT_NS 100000000U /* more than a wait for a core is likely to explain */
#define OVERFLOW_NAME "(beyond the call tree's limits)"

uint32_t node_for(struct profile_thread *thread, struct keys *paths, uint32_t parent,
                  uint32_t region)
{
    const uint32_t key[] = {parent, region};
    uint32_t index = keys_add(paths, key, sizeof key);
    if (index == thread->node_count)
        *APPEND(thread->nodes, thread->node_count) =
            (struct profile_node){.parent = parent, .region = region};
    return index;
}

/* A path without calls, such as the copy of a master's on a worker, grows to hold its children. */
void keep_children_within_parents(const struct profile_thread *thread, uint64_t *first_total,
                                  size_t stride)
{
    uint64_t *unspent = allocate(thread->node_count, sizeof *unspent);
    for (uint32_t i = thread->node_count; i-- > 0;) {
        uint64_t *total = (uint64_t *)((char *)first_total + i * stride);
        if (!thread->nodes[i].calls)
            *total = MAX(*total, unspent[i]);
        if (thread->nodes[i].parent != PROFILE_NO_NODE)
            unspent[thread->nodes[i].parent] += *total;
    }
    for (uint32_t i = 0; i < thread->node_count; i++) {
        uint64_t *total = (uint64_t *)((char *)first_total + i * stride);
        uint32_t parent = thread->nodes[i].parent;
        if (parent != PROFILE_NO_NODE) {
            *total = MIN(*total, unspent[parent]);
            unspent[parent] -= *total;
        }
        unspent[i] = *total;
    }
    free(unspent);
}

/* Returns the number of calls that lay beyond the limits of the tree. */
static uint64_t convert_tree(struct conversion *conversion, const struct journal_thread_view *from,
                             struct profile_thread *thread)
{
    struct keys paths = {};
    uint32_t *places = allocate(from->about.node_count, sizeof *places);
    conversion->places[from - conversion->journal->threads] = places;
    places[NODE_ROOT] = PROFILE_NO_NODE;
    struct graft graft = {conversion, .thread = thread, .paths = &paths};
    uint64_t overflow_calls = 0;
    uint32_t innermost_open = NODE_ROOT;
    for (uint32_t i = NODE_FIRST_CALL; i < from->about.node_count; i++) {
        const struct journal_node *node = &from->nodes[i];
        if (conversion->region_ids[node->region] == NO_ID)
            continue;
        if (node->parent == NODE_OVERFLOW) {
            conversion->overflow_region =
                add_named_region(&conversion->part->profile, OVERFLOW_NAME, ROLE_ARTIFICIAL);
            places[NODE_OVERFLOW] =
                node_for(thread, &paths, PROFILE_NO_NODE, conversion->overflow_region);
            overflow_calls += node->calls;
        }
        uint32_t parent =
            node->parent == NODE_ROOT ? graft_origin(&graft, node) : places[node->parent];
        uint32_t own = node_for(thread, &paths, parent, conversion->region_ids[node->region]);
        bool is_folded = conversion->is_folded[node->region];
        places[i] = is_folded ? places[node->parent] : own;
        thread->nodes[own].calls += node->calls;
        if (node->parent != NODE_OVERFLOW && !is_folded)
            thread->nodes[own].total_ns += journal_stopwatch_ns(conversion->journal, node->ticks);
        if (node->parent == innermost_open && stopwatch_runs(node->ticks))
            innermost_open = i;
    }
    thread->last_node = places[innermost_open];
    graft_free(&graft);
    if (thread->node_count)
        keep_children_within_parents(thread, &thread->nodes->total_ns, sizeof *thread->nodes);
    convert_measures(conversion, from, places, thread);
    keys_free(&paths);
    return overflow_calls;
}

/* Throttling judges by one thread's mean. If the function has spent a share of the run in long
 * calls elsewhere, that is worth more than a uniform trace. */
static void keep_long_paths(const struct conversion *conversion,
                            const struct journal_thread_view *thread, uint8_t *facts)
{
    const struct journal *journal = conversion->journal;
    uint64_t wall_ns =
        journal_duration_ns(journal, journal->end_ticks - journal->identity->start.ticks);
    uint64_t *explained_ns = allocate(thread->about.node_count, sizeof *explained_ns);
    for (uint32_t i = thread->about.node_count; i-- > NODE_FIRST_CALL;) {
        const struct journal_node *node = &thread->nodes[i];
        uint32_t region = conversion->region_ids[node->region];
        if (region == NO_ID || node->parent == NODE_OVERFLOW)
            continue;
        uint64_t ns = journal_stopwatch_ns(journal, node->ticks);
        uint64_t if_short_ns = node->calls * LONG_CALL_NS;
        if (ns > explained_ns[i] + if_short_ns + MAX(wall_ns / 50, SHORTEST_KEPT_NS))
            facts[region] |= 1 << MUTING_KEEP_RECORD;
        explained_ns[node->parent] += ns + if_short_ns;
    }
    free(explained_ns);
}

/* By region, so that a function and its clones fare alike. */
static void find_muted(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct profile_process *process = conversion->process;
    uint32_t region_count = conversion->part->profile.region_count;
    uint8_t *facts = allocate(region_count, sizeof *facts);
    for (uint32_t id = 0; id < journal->definition_count; id++) {
        const struct journal_muting *muting = definition_content(journal->definitions[id]);
        if (journal->definitions[id]->kind == DEFINITION_MUTING &&
            muting->fact <= MUTING_KEEP_RECORD)
            facts[conversion->region_ids[muting->function]] |= 1 << muting->fact;
    }
    for (uint32_t region = 0; region < region_count; region++)
        if (facts[region] & 1 << MUTING_MUTED)
            *APPEND(process->muted, process->muted_count) = region;
    for (uint32_t i = 0; process->muted_count && i < journal->thread_count; i++)
        keep_long_paths(conversion, &journal->threads[i], facts);
    conversion->is_folded = allocate(journal->definition_count, sizeof *conversion->is_folded);
    for (uint32_t id = 0; id < journal->definition_count; id++)
        conversion->is_folded[id] = conversion->region_ids[id] != NO_ID &&
                                    facts[conversion->region_ids[id]] == 1 << MUTING_MUTED;
    free(facts);
}

/* A thread that still runs may have been named since its first event. */
static char *name_thread(const struct journal *journal, const struct journal_thread_view *thread)
{
    struct journal_identity here = {};
    char name[sizeof thread->about.name + 1] = "";
    if (journal->status->ending && !journal->status->writer_gone && !thread->has_ended &&
        !thread->about.device) {
        char *path =
            format_text("/proc/%u/task/%u/comm", journal->identity->pid, thread->about.tid);
        journal_identify_host(&here);
        size_t length = strcmp(here.boot_id, journal->identity->boot_id) == 0
                            ? read_small_file(path, name, sizeof name)
                            : 0;
        name[length - (length > 0)] = '\0';
        free(path);
    }
    return copy_text(*name ? name : thread->about.name);
}

void convert_call_trees(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct profile_process *process = conversion->process;
    uint64_t overflow_calls = 0;
    find_muted(conversion);
    conversion->places = (uint32_t **)allocate(journal->thread_count, sizeof *conversion->places);
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        const struct journal_thread *about = &journal->threads[i].about;
        struct profile_thread *thread = APPEND(process->threads, process->thread_count);
        thread->number = about->number;
        thread->location = (uint64_t)about->number << 32 | journal->identity->number;
        thread->name = name_thread(journal, &journal->threads[i]);
        thread->took_signal = journal->status->ending == JOURNAL_SIGNALLED &&
                              journal->status->ending_tid == about->tid;
        overflow_calls += convert_tree(conversion, &journal->threads[i], thread);
    }
    if (overflow_calls)
        add_note(
            process,
            "%s calls lay beyond the call tree's limits of %s levels and %s paths a thread. The "
            "profile counts them under \"" OVERFLOW_NAME "\" and leaves their time in the last "
            "caller that fitted; the timeline has them in full.",
            format_count(NUMBER_TEXT, overflow_calls), format_count(NUMBER_TEXT, LIMIT_TREE_DEPTH),
            format_count(NUMBER_TEXT, LIMIT_TREE_NODES));
}
