/* Brings the runs to common names, folds what any of them muted, and adds up each side. */
#include "report/diff.h"

#include "base/memory.h"
#include "report/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static bool has_counter(const struct profile *profile, const char *name)
{
    for (uint32_t i = 0; i < profile->counter_count; i++)
        if (!strcmp(profile->counters[i].name, name))
            return true;
    return false;
}

static void choose_counters(struct diff *diff)
{
    struct keys all = {};
    for (uint32_t r = 0; r < diff->run_count; r++)
        for (uint32_t i = 0; i < diff->runs[r].profile.counter_count; i++)
            keys_add_text(&all, diff->runs[r].profile.counters[i].name);
    for (uint32_t i = 0; i < all.count; i++) {
        const char *name = keys_get(&all, i);
        uint32_t r = 0;
        while (r < diff->run_count && has_counter(&diff->runs[r].profile, name))
            r++;
        if (r == diff->run_count)
            keys_add_text(&diff->counters, name);
        else
            *APPEND(diff->notes, diff->note_count) =
                format_text("%s is not compared: %s did not count it", name, diff->runs[r].name);
    }
    keys_free(&all);
}

static void renumber_thread(const struct diff *diff, const struct profile *profile,
                            const uint32_t *names, struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->node_count; i++)
        thread->nodes[i].region = names[thread->nodes[i].region];
    for (uint32_t i = 0; i < thread->column_count; i++) {
        const char *name = profile->counters[thread->columns[i].counter].name;
        thread->columns[i].counter = keys_find_text(&diff->counters, name);
    }
}

/* Regions of one name become one: neither lines nor addresses survive a rebuild. */
static void renumber(struct diff *diff, struct profile *profile, struct profile_process *muting)
{
    uint32_t *names = allocate(profile->region_count, sizeof *names);
    for (uint32_t i = 0; i < profile->region_count; i++)
        names[i] = keys_add_text(&diff->names, profile->regions[i].name);
    for (uint32_t i = 0; i < profile->site_count; i++)
        profile->sites[i].region = names[profile->sites[i].region];
    for (uint32_t p = 0; p < profile->process_count; p++) {
        struct profile_process *process = &profile->processes[p];
        for (uint32_t i = 0; i < process->muted_count; i++)
            *APPEND(muting->muted, muting->muted_count) = names[process->muted[i]];
        for (uint32_t t = 0; t < process->thread_count; t++)
            renumber_thread(diff, profile, names, &process->threads[t]);
    }
    free(names);
}

static uint32_t find_row(struct diff *diff, enum diff_view view, enum side side, uint32_t parent,
                         uint32_t name)
{
    struct diff_table *table = &diff->tables[view];
    uint32_t row = call_tree_child(&table->rows, parent, name);
    if (row == table->row_count) {
        (void)APPEND(table->sides, table->row_count);
        for (uint32_t i = 0; i < diff_figure_count(diff) * SIDE_COUNT; i++)
            (void)APPEND(table->cells, table->cell_count);
    }
    table->sides[row] |= 1U << side;
    return row;
}

static void add_value(struct moments *moments, double value)
{
    moments->sum += value;
    moments->squares += value * value;
}

uint32_t diff_run_ranks(const struct diff_run *run)
{
    uint32_t ranks = 0;
    for (uint32_t i = 0; i < run->profile.process_count; i++)
        ranks += is_rank(&run->profile, &run->profile.processes[i]);
    return MAX(ranks, 1);
}

/* One run on its way into the tables. */
struct addend {
    struct diff *diff;
    enum side side;
    uint32_t divisor;
    uint64_t *bytes; /* by name */
    double *whole;   /* by figure: the sum over its functions */
};

static uint64_t figure_of(const struct addend *addend, const struct table *table, uint32_t row,
                          uint32_t figure)
{
    const struct amount *amounts = amounts_of(table, row);
    switch (figure) {
    case FIGURE_SELF:
        return amounts[QUANTITY_TIME].self;
    case FIGURE_TOTAL:
        return amounts[QUANTITY_TIME].total;
    case FIGURE_CALLS: /* a muted function's only tell when the counting stopped */
        return table->rows[row].is_muted ? 0 : table->rows[row].calls;
    case FIGURE_BYTES:
        return table->view == VIEW_FLAT ? addend->bytes[table->rows[row].region] : 0;
    default:
        return amounts[figure - FIGURE_FIRST_COUNTER + QUANTITY_FIRST_COUNTER].self;
    }
}

static void add_table(struct addend *addend, const struct paths *paths, enum diff_view view)
{
    struct diff *diff = addend->diff;
    struct table table = table_make(paths, view == DIFF_PATHS ? VIEW_TREE : VIEW_FLAT);
    uint32_t *rows = allocate(table.count, sizeof *rows);
    for (uint32_t i = 0; i < table.count; i++) {
        uint32_t parent = table.rows[i].parent;
        rows[i] = find_row(diff, view, addend->side, parent == NO_ROW ? NO_ROW : rows[parent],
                           table.rows[i].region);
        for (uint32_t figure = 0; figure < diff_figure_count(diff); figure++) {
            double value = quotient(figure_of(addend, &table, i, figure), addend->divisor);
            add_value(&diff_cell(diff, view, rows[i], figure)[addend->side], value);
            addend->whole[figure] += view == DIFF_FUNCTIONS ? value : 0;
        }
    }
    free(rows);
    table_free(&table);
}

/* The longest process's, which needs no common clock. */
static uint64_t wall_ns(const struct profile *profile)
{
    uint64_t longest = 0;
    for (uint32_t i = 0; i < profile->process_count; i++)
        longest = MAX(longest, profile->processes[i].wall_ns);
    return longest;
}

/* Every thread is taken to belong to `muting`, which has muted what any run has. */
static void add_run(struct diff *diff, const struct diff_run *run,
                    const struct profile_process *muting)
{
    struct report report = {.profile = &(struct profile){.region_count = diff->names.count},
                            .quantities.measured = QUANTITY_FIRST_COUNTER + diff->counters.count};
    struct addend addend = {diff, run->side, diff->options.sums ? 1 : diff_run_ranks(run),
                            allocate(diff->names.count, sizeof *addend.bytes),
                            allocate(diff_figure_count(diff), sizeof *addend.whole)};
    for (uint32_t p = 0; p < run->profile.process_count; p++) {
        const struct profile_process *process = &run->profile.processes[p];
        for (uint32_t t = 0; t < process->thread_count; t++)
            *APPEND(report.members, report.member_count) =
                (struct member){muting, &process->threads[t], NOT_A_RANK};
        for (uint32_t i = 0; i < process->site_use_count; i++)
            addend.bytes[run->profile.sites[process->site_uses[i].site].region] +=
                process->site_uses[i].bytes;
    }
    struct paths paths = paths_merge(&report, report.members, report.member_count);
    add_table(&addend, &paths, DIFF_FUNCTIONS);
    add_table(&addend, &paths, DIFF_PATHS);
    addend.whole[FIGURE_TOTAL] = (double)wall_ns(&run->profile);
    uint32_t row = find_row(diff, DIFF_RUN, run->side, NO_ROW, 0);
    for (uint32_t figure = 0; figure < diff_figure_count(diff); figure++)
        add_value(&diff_cell(diff, DIFF_RUN, row, figure)[run->side], addend.whole[figure]);
    paths_free(&paths);
    free(report.members);
    free(addend.bytes);
    free(addend.whole);
}

static void note_doubts(struct diff *diff, const struct diff_run *run)
{
    bool is_cut = run->profile.ranks > diff_run_ranks(run), has_notes = false;
    for (uint32_t i = 0; i < run->profile.process_count; i++) {
        const struct profile_process *process = &run->profile.processes[i];
        is_cut |= process->ending != ENDING_EXIT && process->ending != ENDING_UNKNOWN;
        has_notes |= process->note_count > 0;
    }
    if (is_cut || has_notes)
        *APPEND(diff->notes, diff->note_count) =
            format_text("%s %s; see `furrow report --summary`", run->name,
                        is_cut ? "did not run to its end in every process, and may only seem faster"
                               : "has notes on its recording");
}

static void note_muting(struct diff *diff, const struct profile_process *muting)
{
    uint32_t count = 0;
    diff->is_muted = allocate(diff->names.count, sizeof *diff->is_muted);
    for (uint32_t i = 0; i < muting->muted_count; i++) {
        count += !diff->is_muted[muting->muted[i]];
        diff->is_muted[muting->muted[i]] = true;
    }
    if (count)
        *APPEND(diff->notes, diff->note_count) =
            format_text("%s muted in some run: in every run the time counts in the callers, and "
                        "the calls are left out",
                        format_counted(PHRASE, count, "function was", "functions were"));
}

static void note_missing_counts(struct diff *diff)
{
    for (uint32_t i = 0; i < diff->counters.count; i++) {
        const struct moments *cell = diff_cell(diff, DIFF_RUN, 0, FIGURE_FIRST_COUNTER + i);
        if (isnan(cell[BEFORE].sum + cell[AFTER].sum))
            *APPEND(diff->notes, diff->note_count) =
                format_text("%s is missing in some threads, whose functions are not compared by it",
                            keys_get(&diff->counters, i));
    }
}

void diff_compare(struct diff *diff)
{
    struct profile_process muting = {};
    choose_counters(diff);
    for (uint32_t i = 0; i < diff->run_count; i++) {
        diff->side_runs[diff->runs[i].side]++;
        note_doubts(diff, &diff->runs[i]);
        renumber(diff, &diff->runs[i].profile, &muting);
    }
    note_muting(diff, &muting);
    for (uint32_t i = 0; i < diff->run_count; i++)
        add_run(diff, &diff->runs[i], &muting);
    note_missing_counts(diff);
    free(muting.muted);
}

void diff_free(struct diff *diff)
{
    for (uint32_t i = 0; i < diff->run_count; i++)
        profile_free(&diff->runs[i].profile);
    for (enum diff_view view = 0; view < DIFF_VIEW_COUNT; view++) {
        call_tree_free(&diff->tables[view].rows);
        free(diff->tables[view].sides);
        free(diff->tables[view].cells);
    }
    for (uint32_t i = 0; i < diff->note_count; i++)
        free(diff->notes[i]);
    free(diff->notes);
    free(diff->runs);
    free(diff->is_muted);
    keys_free(&diff->names);
    keys_free(&diff->counters);
    selection_free(&diff->options.selection);
}
