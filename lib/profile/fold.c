#include "profile/fold.h"

#include "base/memory.h"

struct profile_thread profile_fold(const struct profile_thread *thread, const bool *folded)
{
    struct profile_thread copy = *thread;
    copy.nodes = allocate(copy.node_count, sizeof *copy.nodes);
    copy.columns = allocate(copy.column_count, sizeof *copy.columns);
    for (uint32_t c = 0; c < copy.column_count; c++)
        copy.columns[c] = (struct profile_column){thread->columns[c].counter,
                                                  allocate(copy.node_count, sizeof(uint64_t))};
    for (uint32_t i = 0; i < copy.node_count; i++) {
        struct profile_node *node = &copy.nodes[i];
        *node = thread->nodes[i];
        /* One step is enough: the parent's own parent has been moved already. */
        if (node->parent != PROFILE_NO_NODE && folded[copy.nodes[node->parent].region])
            node->parent = copy.nodes[node->parent].parent;
        if (folded[node->region])
            node->total_ns = 0;
        else
            for (uint32_t c = 0; c < copy.column_count; c++)
                copy.columns[c].totals[i] = thread->columns[c].totals[i];
    }
    return copy;
}
