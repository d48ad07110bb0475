/* Works out what the options ask for, and hands the tables to the writer of the format. */
#include "report/report.h"

#include "base/memory.h"
#include "report/gpu.h"
#include "report/heap.h"
#include "report/io.h"
#include "report/job.h"
#include "report/labels.h"
#include "report/openmp.h"
#include "report/paths.h"

#include <locale.h>
#include <stdlib.h>

static const struct writer *const writers[] = {
    [REPORT_TEXT] = &text_writer, [REPORT_JSON] = &json_writer, [REPORT_CSV] = &csv_writer};

static void write_sections(struct report *report);

static const struct {
    void (*write)(struct report *);
    bool (*is_default)(const struct report *);
} view_rows[] = {
#define VIEW(id, option, write, is_default, help) {write, is_default},
#include "report/views.def"
#undef VIEW
};

struct totals thread_totals(const struct profile_thread *thread)
{
    struct totals totals = {};
    for (uint32_t i = 0; i < thread->node_count; i++) {
        totals.calls += thread->nodes[i].calls;
        if (thread->nodes[i].parent == PROFILE_NO_NODE)
            totals.time_ns += thread->nodes[i].total_ns;
    }
    return totals;
}

struct totals process_totals(const struct report *report, const struct profile_process *process)
{
    struct totals sum = {};
    for (uint32_t i = 0; i < process->thread_count; i++) {
        if (!number_set_has(&report->options.selection.threads, process->threads[i].number))
            continue;
        struct totals thread = thread_totals(&process->threads[i]);
        sum.calls += thread.calls;
        sum.time_ns += thread.time_ns;
    }
    return sum;
}

uint32_t choose_top(const struct report *report, uint32_t in_overview)
{
    return report->options.top ? report->options.top : report->overview ? in_overview : 0;
}

static bool has_mpi(const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->region_count; i++)
        if (role_is_mpi(profile->regions[i].role))
            return true;
    return false;
}

static void choose_default_views(struct report *report)
{
    struct report_options *options = &report->options;
    bool *views = options->views;
    views[VIEW_FLAT] = true;
    options->over_ranks |= report->rank_count > 1 && !options->per_thread;
    if (options->format == REPORT_CSV)
        return;
    report->overview = options->format == REPORT_TEXT && !options->all;
    options->fold_recursion |= report->overview;
    views[VIEW_SUMMARY] = views[VIEW_JOB] = views[VIEW_TREE] = true;
    views[VIEW_SITES] = report->profile->site_count > 0 && has_mpi(report->profile);
    views[VIEW_BALANCE] = report->rank_count > 1 && has_mpi(report->profile);
    views[VIEW_MESSAGES] = views[VIEW_MATRIX] = views[VIEW_SITES] && !report->overview;
    for (enum report_view view = 0; view < VIEW_COUNT; view++)
        views[view] |= view_rows[view].is_default && view_rows[view].is_default(report);
}

static bool choose_views(struct report *report, struct error *error)
{
    struct report_options *options = &report->options;
    int count = 0;
    for (enum report_view view = 0; view < VIEW_COUNT; view++)
        count += options->views[view];
    if (count > 1 && options->format == REPORT_CSV)
        return fail(error, "CSV holds one table: give one view, such as --flat or --tree");
    if (count && options->format == REPORT_FILTER)
        return fail(error, "--format filter has no views");
    options->over_ranks |= report->sort.by_imbalance;
    if (options->over_ranks && options->per_thread)
        return fail(error, "--per-thread shows one thread at a time, so it cannot compare ranks");
    if ((options->over_ranks || options->views[VIEW_BALANCE]) && !report->rank_count)
        return fail(error, "there are no ranks to compare: %s",
                    report->profile->ranks > 1 ? "none is selected" : "this run is not a job");
    if (count == 0)
        choose_default_views(report);
    if (options->format != REPORT_CSV && report->quantities.count > QUANTITY_FIRST_COUNTER)
        options->views[VIEW_COUNTERS] |= options->views[VIEW_SUMMARY] || has_call_views(report);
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
        uint32_t position = is_rank(report->profile, process) ? report->rank_count : NOT_A_RANK;
        if (position != NOT_A_RANK)
            *APPEND(report->ranks, report->rank_count) = process;
        for (uint32_t t = 0; t < process->thread_count; t++)
            if (number_set_has(&selection->threads, process->threads[t].number))
                *APPEND(report->members, report->member_count) =
                    (struct member){process, &process->threads[t], position};
    }
    if (selection->processes.count && !report->process_count)
        return fail(error, "--process selects none of this run's processes (it has %u, from 0)",
                    report->profile->process_count);
    if (selection->threads.count && !report->member_count)
        return fail(error, "--thread selects none of this run's threads; --per-thread lists them");
    return true;
}

static void free_threads(struct report *report)
{
    free(report->processes);
    free(report->ranks);
    free(report->members);
}

static bool choose_regions(struct report *report, struct error *error)
{
    const struct profile *profile = report->profile;
    report->places = find_places(profile);
    report->matches = allocate(profile->region_count, sizeof *report->matches);
    bool *muted = find_muted(profile, report->members, report->member_count);
    for (uint32_t i = 0; i < profile->region_count; i++) {
        report->matches[i] =
            selection_has_name(&report->options.selection, profile->regions[i].name);
        report->muted_count += muted && muted[i];
    }
    free(muted);
    if (!report->options.views[VIEW_CALLERS])
        return true;
    report->callees = find_regions(profile, report->places, report->options.callee, error);
    return report->callees != NULL;
}

void write_sheet(struct report *report, struct sheet *sheet)
{
    report->options.writer->sheet(report, sheet);
    sheet_free(sheet);
}

static void write_section(struct report *report, uint32_t index)
{
    const struct writer *writer = report->options.writer;
    const struct member *one = report->options.per_thread ? &report->members[index] : NULL;
    struct paths paths = one ? paths_merge_to_show(report, one, 1)
                             : paths_merge_to_show(report, report->members, report->member_count);
    if (writer->begin_section)
        writer->begin_section(report, &(struct section){index, one, paths.time_ns});
    for (enum report_view view = VIEW_FLAT; view <= VIEW_CALLERS; view++)
        if (report->options.views[view])
            write_calls(report, &paths, view);
    fputs(writer->section_end, report->out);
    paths_free(&paths);
}

static void write_sections(struct report *report)
{
    const struct writer *writer = report->options.writer;
    uint32_t count = report->options.per_thread ? report->member_count : 1;
    fputs(writer->sections_begin, report->out);
    for (uint32_t i = 0; i < count && has_call_views(report); i++)
        write_section(report, i);
    fputs(writer->sections_end, report->out);
}

static void write_report(struct report *report)
{
    const struct writer *writer = report->options.writer;
    writer->begin(report);
    for (enum report_view view = 0; view < VIEW_COUNT; view++)
        if (view_rows[view].write && (view == VIEW_FLAT || report->options.views[view]))
            view_rows[view].write(report);
    fputs(writer->end, report->out);
}

bool report_write(FILE *out, const struct profile *profile, const struct report_options *options,
                  struct error *error)
{
    struct report report = {.out = out, .profile = profile, .options = *options};
    if (!options->writer && options->format < COUNT_OF(writers))
        report.options.writer = writers[options->format];
    if (!options->width)
        report.options.width = UINT32_MAX;
    bool possible = choose_threads(&report, error) && choose_quantities(&report, error) &&
                    choose_views(&report, error) && choose_regions(&report, error);
    /* At exit this runs in the traced program, whose locale may have a decimal comma. */
    locale_t plain = must(newlocale(LC_ALL_MASK, "C", NULL)), previous = uselocale(plain);
    if (possible && options->format == REPORT_FILTER)
        write_filter(&report);
    else if (possible)
        write_report(&report);
    uselocale(previous);
    freelocale(plain);
    quantities_free(&report.quantities);
    for (uint32_t i = 0; report.places && i < profile->region_count; i++)
        free(report.places[i]);
    free(report.places);
    free(report.matches);
    free(report.callees);
    free_threads(&report);
    return possible;
}

static bool add_job(struct job_table *table, const struct profile *profile,
                    const struct report_options *options, const char *run, struct error *error)
{
    struct report report = {.profile = profile, .options = *options};
    struct error cause;
    report.options.run_name = run;
    bool possible = choose_threads(&report, &cause) || fail(error, "%s: %s", run, cause.text);
    if (possible)
        job_table_add(table, &report);
    free_threads(&report);
    return possible;
}

bool report_write_jobs(FILE *out, char *const *runs, uint32_t count, profile_loader *load,
                       void *data, const struct report_options *options, struct error *error)
{
    struct job_table table = {};
    bool possible = true;
    for (uint32_t i = 0; possible && i < count; i++) {
        struct profile profile = {};
        possible = load(data, runs[i], &profile, error) &&
                   add_job(&table, &profile, options, runs[i], error);
        profile_free(&profile);
    }
    /* Of no run, so the writers add nothing to the table. */
    struct report report = {.out = out, .profile = &(struct profile){}};
    report.options.writer = writers[options->format];
    report.options.width = options->width ? options->width : UINT32_MAX;
    if (possible) {
        report.options.writer->begin(&report);
        job_table_write(&table, &report);
        fputs(report.options.writer->end, out);
    }
    job_table_free(&table);
    return possible;
}

void report_write_default(FILE *out, const struct profile *profile)
{
    struct report_options options = REPORT_DEFAULTS;
    struct error unused; /* only options can be at fault */
    report_write(out, profile, &options, &unused);
}
