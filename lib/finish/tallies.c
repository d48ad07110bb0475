#include "finish/tallies.h"

#include "base/memory.h"

struct indexes {
    struct conversion *conversion;
    struct keys sites, messages;
};

/* NULL unless the node is a call of a wrapped function. */
static struct profile_site_use *use_of(struct indexes *rows,
                                       const struct journal_thread_view *thread, uint32_t node)
{
    struct profile_process *process = rows->conversion->process;
    uint32_t site =
        node < NODE_FIRST_CALL
            ? NO_ID
            : conversion_id(rows->conversion, thread->nodes[node].region, DEFINITION_SITE);
    const struct profile *profile = &rows->conversion->part->profile;
    if (site == NO_ID || role_is_io(profile->regions[profile->sites[site].region].role))
        return NULL;
    uint32_t row = keys_add(&rows->sites, &site, sizeof site);
    if (row == process->site_use_count)
        APPEND(process->site_uses, process->site_use_count)->site = site;
    return &process->site_uses[row];
}

static void add_tally(struct indexes *rows, const struct journal_thread_view *thread,
                      const struct journal_node *node, const struct journal_tally *tally)
{
    struct profile_process *process = rows->conversion->process;
    struct profile_site_use *use = use_of(rows, thread, node->parent);
    if (use)
        use->bytes += node->ticks / 2;
    if (tally->receiver == NO_RECEIVER)
        return;
    uint32_t row = keys_add(&rows->messages, tally, sizeof *tally);
    if (row == process->messages_count)
        *APPEND(process->messages, process->messages_count) =
            (struct profile_messages){.receiver = tally->receiver, .size_class = tally->size_class};
    process->messages[row].count += node->calls;
    process->messages[row].bytes += node->ticks / 2;
}

void convert_tallies(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct indexes rows = {.conversion = conversion};
    for (uint32_t t = 0; t < journal->thread_count; t++) {
        const struct journal_thread_view *thread = &journal->threads[t];
        for (uint32_t i = NODE_FIRST_CALL; i < thread->about.node_count; i++) {
            const struct journal_node *node = &thread->nodes[i];
            const struct journal_definition *definition = journal->definitions[node->region];
            struct profile_site_use *use = use_of(&rows, thread, i);
            if (use) {
                use->calls += node->calls;
                use->total_ns +=
                    node->parent == NODE_OVERFLOW ? 0 : journal_stopwatch_ns(journal, node->ticks);
            } else if (definition->kind == DEFINITION_TALLY) {
                add_tally(&rows, thread, node, definition_content(definition));
            }
        }
    }
    keys_free(&rows.sites);
    keys_free(&rows.messages);
}
