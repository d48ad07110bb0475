#include "report/table.h"

#include "base/memory.h"

#include <stdlib.h>

static struct table rows_of(const struct call_tree *tree)
{
    struct table table = {.rows = allocate(tree->count, sizeof *table.rows), .count = tree->count};
    for (uint32_t i = 0; i < tree->count; i++) {
        uint32_t parent = tree->nodes[i].parent;
        table.rows[i] = (struct row){parent, tree->nodes[i].region,
                                     .depth = parent == NO_ROW ? 0 : table.rows[parent].depth + 1};
    }
    return table;
}

uint32_t *table_depth_first(const struct table *table, const uint32_t *rows, uint32_t count)
{
    /* Each row takes a stretch of the list as long as its subtree, after its earlier siblings'. */
    uint32_t *size = allocate(table->count, sizeof *size);
    uint32_t *start = allocate(table->count, sizeof *start);
    uint32_t root_size = 0;
    for (uint32_t i = 0; i < count; i++)
        size[rows[i]] = 1;
    for (uint32_t row = table->count; row-- > 0;)
        if (table->rows[row].parent != NO_ROW)
            size[table->rows[row].parent] += size[row];

    uint32_t *taken = allocate(table->count, sizeof *taken);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t parent = table->rows[rows[i]].parent;
        uint32_t *by_siblings = parent == NO_ROW ? &root_size : &taken[parent];
        start[rows[i]] = *by_siblings;
        *by_siblings += size[rows[i]];
    }

    uint32_t *order = allocate(count, sizeof *order);
    for (uint32_t row = 0; row < table->count; row++) {
        uint32_t parent = table->rows[row].parent;
        start[row] += parent == NO_ROW ? 0 : start[parent] + 1;
        if (size[row])
            order[start[row]] = row;
    }
    free(size);
    free(start);
    free(taken);
    return order;
}

/* Takes `targets`, the row of each path. */
static struct share *share_out(const struct call_tree *tree, uint32_t *targets, uint32_t row_count)
{
    struct table paths = rows_of(tree);
    uint32_t *all = allocate(paths.count, sizeof *all);
    for (uint32_t i = 0; i < paths.count; i++)
        all[i] = i;
    uint32_t *order = table_depth_first(&paths, all, paths.count);
    uint32_t *open_calls = allocate(row_count, sizeof *open_calls);
    struct share *shares = allocate(paths.count, sizeof *shares);
    uint32_t innermost = NO_ROW;
    for (uint32_t i = 0; i < paths.count; i++) {
        for (; innermost != paths.rows[order[i]].parent; innermost = paths.rows[innermost].parent)
            if (targets[innermost] != NO_ROW)
                open_calls[targets[innermost]]--;
        innermost = order[i];
        uint32_t row = targets[innermost];
        shares[innermost] = (struct share){row, row != NO_ROW && open_calls[row]++ == 0};
    }
    free(all);
    free(order);
    free(open_calls);
    free(paths.rows);
    free(targets);
    return shares;
}

/* A root for each region in `wanted` (NULL: all), or with `by_caller` a child of that. */
static uint32_t *group_paths(struct call_tree *groups, const struct call_tree *tree,
                             const bool *wanted, bool by_caller)
{
    uint32_t *targets = allocate(tree->count, sizeof *targets);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct profile_node *node = &tree->nodes[i];
        targets[i] = NO_ROW;
        if (wanted && !wanted[node->region])
            continue;
        targets[i] = call_tree_child(groups, NO_ROW, node->region);
        uint32_t caller = node->parent == NO_ROW ? NO_CALLER : tree->nodes[node->parent].region;
        if (by_caller)
            targets[i] = call_tree_child(groups, targets[i], caller);
    }
    return targets;
}

static void add_paths(struct table *table, const struct share *shares)
{
    const struct paths *paths = table->paths;
    size_t measured = paths->report->quantities.measured;
    for (uint32_t i = 0; i < paths->tree.count; i++) {
        const struct profile_node *node = &paths->tree.nodes[i];
        bool is_muted = paths->muted && paths->muted[node->region];
        if (is_muted && node->parent != NO_ROW && shares[node->parent].row != NO_ROW)
            table->rows[shares[node->parent].row].holds_muted = true;
        if (shares[i].row == NO_ROW)
            continue;
        table->rows[shares[i].row].calls += node->calls;
        table->rows[shares[i].row].is_muted = is_muted;
        table->rows[shares[i].row].is_folded = is_muted && paths->folded[node->region];
        struct amount *sums = amounts_of(table, shares[i].row);
        for (uint32_t q = 0; q < measured; q++) {
            add_known(&sums[q].self, paths->amounts[i * measured + q].self);
            if (shares[i].is_outermost)
                add_known(&sums[q].total, paths->amounts[i * measured + q].total);
        }
    }
}

struct table table_make(const struct paths *paths, enum report_view view)
{
    const struct report *report = paths->report;
    const struct call_tree *tree = &paths->tree;
    struct call_tree groups = {};
    struct profile_thread merged = {.nodes = tree->nodes, .node_count = tree->count};
    const bool *wanted = view == VIEW_CALLERS ? report->callees : NULL;
    uint32_t *targets[] = {view == VIEW_TREE
                               ? call_tree_merge(&groups, &merged, report->options.fold_recursion)
                               : group_paths(&groups, tree, wanted, false),
                           wanted ? group_paths(&groups, tree, wanted, true) : NULL};
    struct table table = rows_of(&groups);
    call_tree_free(&groups);
    table.view = view;
    table.paths = paths;
    table.amounts =
        allocate((size_t)table.count * report->quantities.measured, sizeof *table.amounts);
    for (size_t i = 0; i < COUNT_OF(targets) && targets[i]; i++) {
        table.shares[i] = share_out(tree, targets[i], table.count);
        add_paths(&table, table.shares[i]);
    }
    return table;
}

void table_free(struct table *table)
{
    free(table->rows);
    free(table->amounts);
    free(table->shares[0]);
    free(table->shares[1]);
}

static void spread_thread(const struct table *table, const struct share *shares,
                          struct measure measure, uint32_t member, struct spread *spreads)
{
    const struct paths *paths = table->paths;
    uint32_t position = paths->members[member].rank_position;
    const uint32_t *places = paths->places[member];
    struct profile_thread thread = paths_borrow(paths, member);
    const uint64_t *totals = counter_totals(&thread, measure.quantity);
    for (uint32_t i = 0; i < thread.node_count; i++) {
        const struct profile_node *node = &thread.nodes[i];
        uint64_t value = measure.kind == MEASURE_CALLS ? node->calls
                         : totals                      ? totals[i]
                                                       : node->total_ns;
        struct share share = shares[places[i]];
        if (share.row != NO_ROW && (share.is_outermost || measure.kind != MEASURE_TOTAL))
            spread_add(&spreads[share.row], position, value);
        if (measure.kind == MEASURE_SELF && node->parent != NO_ROW &&
            shares[places[node->parent]].row != NO_ROW)
            spread_add(&spreads[shares[places[node->parent]].row], position, -value);
    }
    paths_release(paths, &thread);
}

struct spread *table_spread(const struct table *table, struct measure measure)
{
    const struct paths *paths = table->paths;
    struct spread *spreads = allocate(table->count, sizeof *spreads);
    for (size_t i = 0; i < COUNT_OF(table->shares) && table->shares[i]; i++)
        for (uint32_t member = 0; member < paths->member_count; member++)
            if (paths->members[member].rank_position != NOT_A_RANK)
                spread_thread(table, table->shares[i], measure, member, spreads);
    for (uint32_t row = 0; row < table->count; row++) {
        /* Not even a muted function's calls compare: they tell when each rank stopped counting. */
        if (table->rows[row].is_muted)
            spread_set_unknown(&spreads[row], BLANK);
        else if (amounts_of(table, row)[measure.quantity].self == MISSING)
            spread_set_unknown(&spreads[row], MISSING);
        else
            spread_finish(&spreads[row], paths->report);
    }
    return spreads;
}
