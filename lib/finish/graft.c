#include "finish/graft.h"

#include "base/memory.h"
#include "finish/call_tree.h"
#include "journal/threads.h"

#include <stdlib.h>

/* NULL unless the node is a worker's outermost. */
static const struct journal_fork *fork_of(const struct journal *journal,
                                          const struct journal_node *node)
{
    const struct journal_definition *definition = journal->definitions[node->region];
    return node->parent == NODE_ROOT && definition->kind == DEFINITION_FORK
               ? definition_content(definition)
               : NULL;
}

/* NULL at the root, and for an origin that makes no sense. */
static const struct journal_node *node_at(const struct conversion *conversion,
                                          struct journal_origin origin)
{
    const struct journal_thread_view *thread =
        journal_find_thread(conversion->journal, origin.thread);
    bool is_call = thread && origin.node >= NODE_FIRST_CALL &&
                   origin.node < thread->about.node_count &&
                   conversion->region_ids[thread->nodes[origin.node].region] != NO_ID;
    return is_call ? &thread->nodes[origin.node] : NULL;
}

/* Climbs to an origin that is known, through the masters of enclosing regions, and copies the way
 * down. Each origin is visited once, so even a damaged journal cannot lead in a circle. */
uint32_t graft_origin(struct graft *graft, const struct journal_node *node)
{
    const struct conversion *conversion = graft->conversion;
    const struct journal_fork *fork = fork_of(conversion->journal, node);
    if (!fork)
        return PROFILE_NO_NODE;
    uint32_t known = graft->copy_count;
    uint32_t parent = PROFILE_NO_NODE;
    for (struct journal_origin origin = fork->origin; (node = node_at(conversion, origin));) {
        uint32_t index = keys_add(&graft->origins, &origin, sizeof origin);
        if (index < graft->copy_count) {
            parent = index < known ? graft->copies[index] : PROFILE_NO_NODE;
            break;
        }
        *APPEND(graft->copies, graft->copy_count) = node->region;
        fork = fork_of(conversion->journal, node);
        origin = fork ? fork->origin : (struct journal_origin){origin.thread, node->parent};
    }
    for (uint32_t i = graft->copy_count; i-- > known;) {
        uint32_t definition = graft->copies[i];
        if (!conversion->is_folded[definition])
            parent =
                node_for(graft->thread, graft->paths, parent, conversion->region_ids[definition]);
        graft->copies[i] = parent;
    }
    return parent;
}

void graft_free(struct graft *graft)
{
    keys_free(&graft->origins);
    free(graft->copies);
}
