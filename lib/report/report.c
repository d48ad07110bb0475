/* Works out what the options ask for, and hands the tables to the writer of the format. */
#include "report/report.h"

#include "base/memory.h"
#include "report/labels.h"
#include "report/writer.h"

#include <stdlib.h>

#define OVERVIEW_FUNCTIONS 15
#define OVERVIEW_PATHS 25
#define OVERVIEW_MIN_PERCENT 1.0

static const struct writer *const writers[] = {
    [REPORT_TEXT] = &text_writer, [REPORT_JSON] = &json_writer, [REPORT_CSV] = &csv_writer};

struct totals thread_totals(const struct profile_thread *thread)
{
    struct totals totals = {0};
    for (uint32_t i = 0; i < thread->node_count; i++) {
        totals.calls += thread->nodes[i].calls;
        if (thread->nodes[i].parent == PROFILE_NO_NODE)
            totals.time_ns += thread->nodes[i].total_ns;
    }
    return totals;
}

struct totals process_totals(const struct report *report, const struct profile_process *process)
{
    struct totals sum = {0};
    for (uint32_t i = 0; i < process->thread_count; i++) {
        if (!number_set_has(&report->options.selection.threads, process->threads[i].number))
            continue;
        struct totals thread = thread_totals(&process->threads[i]);
        sum.calls += thread.calls;
        sum.time_ns += thread.time_ns;
    }
    return sum;
}

static bool choose_views(struct report *report, struct error *error)
{
    struct report_options *options = &report->options;
    int count = 0;
    for (enum report_view view = 0; view < VIEW_COUNT; view++)
        count += options->views[view];
    if (count > 1 && options->format == REPORT_CSV)
        return fail(error, "CSV holds one table: give one of --summary, --flat, --tree, --callers");
    if (count == 0) {
        options->views[VIEW_FLAT] = true;
        options->views[VIEW_SUMMARY] = options->views[VIEW_TREE] = options->format != REPORT_CSV;
        report->overview = options->format == REPORT_TEXT && !options->all;
        options->fold_recursion |= report->overview;
    }
    return true;
}

static bool choose_threads(struct report *report, struct error *error)
{
    const struct selection *selection = &report->options.selection;
    for (uint32_t p = 0; p < report->profile->process_count; p++) {
        const struct profile_process *process = &report->profile->processes[p];
        if (!number_set_has(&selection->processes, process->number))
            continue;
        *APPEND(report->processes, report->process_count) = process;
        for (uint32_t t = 0; t < process->thread_count; t++)
            if (number_set_has(&selection->threads, process->threads[t].number))
                *APPEND(report->members, report->member_count) =
                    (struct member){process, &process->threads[t]};
    }
    if (selection->processes.count && !report->process_count)
        return fail(error, "--process selects none of this run's processes (it has %u, from 0)",
                    report->profile->process_count);
    if (selection->threads.count && !report->member_count)
        return fail(error, "--thread selects none of this run's threads; --per-thread lists them");
    return true;
}

static bool choose_regions(struct report *report, struct error *error)
{
    const struct profile *profile = report->profile;
    report->places = find_places(profile);
    report->matches = allocate(profile->region_count, sizeof *report->matches);
    for (uint32_t i = 0; i < profile->region_count; i++)
        report->matches[i] =
            selection_has_name(&report->options.selection, profile->regions[i].name);
    if (!report->options.views[VIEW_CALLERS])
        return true;
    report->callees = find_regions(profile, report->places, report->options.callee, error);
    return report->callees != NULL;
}

static void write_table(const struct report *report, const struct section *section,
                        struct table table)
{
    const struct report_options *options = &report->options;
    bool is_tree = table.view == VIEW_TREE;
    uint32_t top = options->top;
    if (report->overview && !top)
        top = is_tree ? OVERVIEW_PATHS : OVERVIEW_FUNCTIONS;
    double percent = options->min_percent;
    if (percent < 0)
        percent = report->overview && is_tree && !options->selection.pattern && table.count > top
                      ? OVERVIEW_MIN_PERCENT
                      : 0;
    struct arrangement arrangement = {
        .profile = report->profile,
        .selection = &options->selection,
        .matches = report->matches,
        .sort = options->sort,
        .top = top,
        .min_total_ns = (uint64_t)((long double)section->time_ns * percent / 100)};
    table_arrange(&table, &arrangement);
    writers[options->format]->table(report, section, &table);
    free(table.rows);
}

static void write_section(const struct report *report, struct section *section)
{
    const struct report_options *options = &report->options;
    const struct writer *writer = writers[options->format];
    struct call_tree tree = {0}, folded = {0};
    for (uint32_t i = 0; i < section->member_count; i++) {
        call_tree_merge(&tree, section->members[i].thread, false);
        section->time_ns += thread_totals(section->members[i].thread).time_ns;
    }
    if (options->fold_recursion && options->views[VIEW_TREE]) {
        struct profile_thread merged = {.nodes = tree.nodes, .node_count = tree.count};
        call_tree_merge(&folded, &merged, true);
        section->folded = folded.count < tree.count;
    }
    if (writer->begin_section)
        writer->begin_section(report, section);
    if (options->views[VIEW_FLAT])
        write_table(report, section, table_of_functions(&tree));
    if (options->views[VIEW_TREE])
        write_table(report, section, table_of_paths(section->folded ? &folded : &tree));
    if (options->views[VIEW_CALLERS])
        write_table(report, section, table_of_callers(&tree, report->callees));
    fputs(writer->section_end, report->out);
    call_tree_free(&tree);
    call_tree_free(&folded);
}

static void write_report(const struct report *report)
{
    const struct report_options *options = &report->options;
    const bool *views = options->views;
    writers[options->format]->begin(report);
    uint32_t count = options->per_thread ? report->member_count : 1;
    if (!views[VIEW_FLAT] && !views[VIEW_TREE] && !views[VIEW_CALLERS])
        count = 0;
    for (uint32_t i = 0; i < count; i++) {
        struct section section = {i, report->members, report->member_count, 0, false};
        if (options->per_thread)
            section = (struct section){i, &report->members[i], 1, 0, false};
        write_section(report, &section);
    }
    fputs(writers[options->format]->end, report->out);
}

bool report_write(FILE *out, const struct profile *profile, const struct report_options *options,
                  struct error *error)
{
    struct report report = {.out = out, .profile = profile, .options = *options};
    if (!options->width)
        report.options.width = UINT32_MAX;
    bool possible = choose_views(&report, error) && choose_threads(&report, error) &&
                    choose_regions(&report, error);
    if (possible)
        write_report(&report);
    for (uint32_t i = 0; report.places && i < profile->region_count; i++)
        free(report.places[i]);
    free(report.places);
    free(report.matches);
    free(report.callees);
    free(report.processes);
    free(report.members);
    return possible;
}

void report_write_default(FILE *out, const struct profile *profile)
{
    struct report_options options = REPORT_DEFAULTS;
    struct error unused; /* only options can be at fault */
    report_write(out, profile, &options, &unused);
}
