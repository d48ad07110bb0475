/* An idle OpenMP worker still stands in the last barrier of its last region. */
#include "base/memory.h"
#include "journal/reader.h"
#include "journal/threads.h"

#include <stdlib.h>
#include <sys/param.h>

/* By the definition of a fork; for the caller to free. */
static uint64_t *latest_joins(const struct journal *journal)
{
    uint64_t *joins = allocate(journal->definition_count, sizeof *joins);
    for (uint32_t t = 0; t < journal->thread_count; t++) {
        for (uint32_t i = NODE_FIRST_CALL; i < journal->threads[t].about.node_count; i++) {
            const struct journal_node *node = &journal->threads[t].nodes[i];
            const struct journal_definition *definition = journal->definitions[node->region];
            const struct journal_join *join = definition_content(definition);
            if (definition->kind == DEFINITION_JOIN)
                joins[join->fork] = MIN(node->ticks, journal->end_ticks);
        }
    }
    return joins;
}

static bool is_open_call(const struct journal *journal, const struct journal_node *node)
{
    return definition_is_call(journal->definitions[node->region]->kind) &&
           stopwatch_runs(node->ticks);
}

/* A join before the worker's last event was that of an earlier run of the region. */
static void settle(const struct journal *journal, struct journal_thread_view *thread,
                   const uint64_t *joins)
{
    struct journal_node *end = thread->nodes + thread->about.node_count;
    struct journal_node *node = thread->nodes + NODE_FIRST_CALL;
    while (node < end && !is_open_call(journal, node))
        node++;
    bool is_over =
        node < end && joins[node->region] && joins[node->region] >= thread->about.last_ticks;
    thread->end_ticks = is_over ? joins[node->region] : journal->end_ticks;
    for (; is_over && node < end; node++)
        if (is_open_call(journal, node))
            node->ticks = stopwatch_stopped(node->ticks, thread->end_ticks);
}

void journal_settle_workers(struct journal *journal)
{
    uint64_t *joins = latest_joins(journal);
    for (uint32_t t = 0; t < journal->thread_count; t++)
        settle(journal, &journal->threads[t], joins);
    free(joins);
}
