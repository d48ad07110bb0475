#include "report/paths.h"

#include "base/memory.h"
#include "profile/fold.h"

#include <stdlib.h>
#include <string.h>

bool *find_muted(const struct profile *profile, const struct member *members, uint32_t count)
{
    bool *muted = NULL;
    for (uint32_t m = 0; m < count; m++) {
        const struct profile_process *process = members[m].process;
        if (!process->muted_count || (m && process == members[m - 1].process))
            continue;
        if (!muted)
            muted = allocate(profile->region_count, sizeof *muted);
        for (uint32_t i = 0; i < process->muted_count; i++)
            muted[process->muted[i]] = true;
    }
    return muted;
}

struct profile_thread paths_borrow(const struct paths *paths, uint32_t member)
{
    const struct profile_thread *thread = paths->members[member].thread;
    return paths->muted ? profile_fold(thread, paths->folded) : *thread;
}

void paths_release(const struct paths *paths, struct profile_thread *thread)
{
    if (paths->muted)
        profile_free_paths(thread);
}

const uint64_t *counter_totals(const struct profile_thread *thread, uint32_t quantity)
{
    for (uint32_t i = 0; i < thread->column_count; i++)
        if (thread->columns[i].counter == quantity - QUANTITY_FIRST_COUNTER)
            return thread->columns[i].totals;
    return NULL;
}

static void add_counters(struct paths *paths, uint32_t member)
{
    size_t measured = paths->report->quantities.measured;
    struct profile_thread thread = paths_borrow(paths, member);
    for (uint32_t q = QUANTITY_FIRST_COUNTER; q < measured; q++) {
        const uint64_t *totals = counter_totals(&thread, q);
        for (uint32_t i = 0; i < thread.node_count; i++)
            add_known(&paths->amounts[paths->places[member][i] * measured + q].total,
                      totals ? totals[i] : MISSING);
    }
    paths_release(paths, &thread);
}

/* A thread that has a path has its parent too, so a parent that is known has known children. */
static void work_out_self(struct paths *paths)
{
    size_t measured = paths->report->quantities.measured;
    for (uint32_t i = 0; i < paths->tree.count; i++) {
        const struct profile_node *node = &paths->tree.nodes[i];
        struct amount *own = &paths->amounts[i * measured];
        own[QUANTITY_TIME].total = node->total_ns;
        for (uint32_t q = 0; q < measured; q++)
            own[q].self = own[q].total;
        if (node->parent == PROFILE_NO_NODE) {
            paths->time_ns += node->total_ns;
            continue;
        }
        struct amount *parent = &paths->amounts[node->parent * measured];
        for (uint32_t q = 0; q < measured; q++)
            parent[q].self -= parent[q].total == MISSING ? 0 : own[q].total;
    }
}

/* A muted function that has also been long keeps the time that was recorded of it. */
static bool *find_folded(const struct paths *paths, bool shows_kept)
{
    size_t size = paths->report->profile->region_count * sizeof *paths->muted;
    bool *folded = memcpy(allocate(size, 1), paths->muted, size);
    for (uint32_t m = 0; shows_kept && m < paths->member_count; m++) {
        const struct profile_thread *thread = paths->members[m].thread;
        for (uint32_t i = 0; i < thread->node_count; i++)
            folded[thread->nodes[i].region] &= !thread->nodes[i].total_ns;
    }
    return folded;
}

static struct paths merge(const struct report *report, const struct member *members, uint32_t count,
                          bool shows_kept)
{
    struct paths paths = {report, members, count,
                          .muted = find_muted(report->profile, members, count)};
    paths.folded = paths.muted ? find_folded(&paths, shows_kept) : NULL;
    paths.places = allocate(count, sizeof *paths.places);
    for (uint32_t i = 0; i < count; i++) {
        struct profile_thread thread = paths_borrow(&paths, i);
        paths.places[i] = call_tree_merge(&paths.tree, &thread, false);
        paths_release(&paths, &thread);
    }
    size_t measured = report->quantities.measured;
    paths.amounts = allocate(paths.tree.count * measured, sizeof *paths.amounts);
    for (uint32_t i = 0; measured > QUANTITY_FIRST_COUNTER && i < count; i++)
        add_counters(&paths, i);
    work_out_self(&paths);
    return paths;
}

struct paths paths_merge(const struct report *report, const struct member *members, uint32_t count)
{
    return merge(report, members, count, false);
}

struct paths paths_merge_to_show(const struct report *report, const struct member *members,
                                 uint32_t count)
{
    return merge(report, members, count, count && members[0].process == members[count - 1].process);
}

void paths_free(struct paths *paths)
{
    for (uint32_t i = 0; i < paths->member_count; i++)
        free(paths->places[i]);
    free(paths->places);
    free(paths->amounts);
    free(paths->muted);
    free(paths->folded);
    call_tree_free(&paths->tree);
}
