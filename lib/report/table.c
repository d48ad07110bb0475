#include "report/table.h"

#include "base/memory.h"

#include <stdlib.h>

static uint32_t depth_below(const struct table *table, uint32_t parent)
{
    return parent == NO_ROW ? 0 : table->rows[parent].depth + 1;
}

struct table table_of_paths(const struct call_tree *tree)
{
    struct table table = {.view = VIEW_TREE, .count = tree->count};
    table.rows = allocate(tree->count, sizeof *table.rows);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct profile_node *node = &tree->nodes[i];
        table.rows[i] =
            (struct row){node->parent, node->region,   depth_below(&table, node->parent),
                         node->calls,  node->total_ns, node->total_ns};
        if (node->parent != NO_ROW)
            table.rows[node->parent].self_ns -= node->total_ns;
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

/* Adds each path to the row that `targets` gives it, if any. */
static void add_paths(struct table *table, const struct table *paths, const uint32_t *targets)
{
    uint32_t *all = allocate(paths->count, sizeof *all);
    for (uint32_t i = 0; i < paths->count; i++)
        all[i] = i;
    uint32_t *order = table_depth_first(paths, all, paths->count);
    uint32_t *open_calls = allocate(table->count, sizeof *open_calls);
    uint32_t innermost = NO_ROW;
    for (uint32_t i = 0; i < paths->count; i++) {
        const struct row *path = &paths->rows[order[i]];
        for (; innermost != path->parent; innermost = paths->rows[innermost].parent)
            if (targets[innermost] != NO_ROW)
                open_calls[targets[innermost]]--;
        innermost = order[i];
        if (targets[innermost] == NO_ROW)
            continue;
        struct row *row = &table->rows[targets[innermost]];
        row->calls += path->calls;
        row->self_ns += path->self_ns;
        if (open_calls[targets[innermost]]++ == 0)
            row->total_ns += path->total_ns;
    }
    free(all);
    free(order);
    free(open_calls);
}

/* A root for each region in `wanted` (NULL: all), and with `callers` a child for each caller. */
static struct table group_paths(const struct call_tree *tree, const bool *wanted, bool callers)
{
    struct call_tree groups = {0};
    uint32_t *functions = allocate(tree->count, sizeof *functions);
    uint32_t *edges = allocate(tree->count, sizeof *edges);
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct profile_node *node = &tree->nodes[i];
        functions[i] = edges[i] = NO_ROW;
        if (wanted && !wanted[node->region])
            continue;
        functions[i] = call_tree_child(&groups, NO_ROW, node->region);
        if (!callers)
            continue;
        uint32_t caller = node->parent == NO_ROW ? NO_CALLER : tree->nodes[node->parent].region;
        edges[i] = call_tree_child(&groups, functions[i], caller);
    }
    struct table table = table_of_paths(&groups), paths = table_of_paths(tree);
    table.view = callers ? VIEW_CALLERS : VIEW_FLAT;
    add_paths(&table, &paths, functions);
    if (callers)
        add_paths(&table, &paths, edges);
    call_tree_free(&groups);
    free(paths.rows);
    free(functions);
    free(edges);
    return table;
}

struct table table_of_functions(const struct call_tree *tree)
{
    return group_paths(tree, NULL, false);
}

struct table table_of_callers(const struct call_tree *tree, const bool *callees)
{
    return group_paths(tree, callees, true);
}
