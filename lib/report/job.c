/* The figures of the job summary: a small table for people, and one row a run for programs. */
#include "report/job.h"

#include "base/memory.h"
#include "report/fit.h"
#include "report/spread.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static const struct {
    const char *key, *label, *heading;
} figure_names[JOB_FIGURE_COUNT] = {
    [JOB_WALL] = {"wall", "Wall time", NULL},
    [JOB_COMPUTATION] = {"computation", "  computation", "Compute"},
    [JOB_MPI] = {"mpi", "  MPI", "MPI"},
    [JOB_OPENMP_WAIT] = {"openmp_wait", "  OpenMP waiting", "OpenMP"},
    [JOB_IO] = {"io", "  I/O", "I/O"},
    [JOB_GPU] = {"gpu", "  GPU", "GPU"},
    [JOB_CPU] = {"cpu", "CPU time", NULL},
    [JOB_PEAK] = {"peak", "Peak memory", NULL},
};

static const enum job_figure figure_order[JOB_FIGURE_COUNT] = {
    JOB_WALL, JOB_COMPUTATION, JOB_MPI, JOB_OPENMP_WAIT, JOB_IO, JOB_GPU, JOB_CPU, JOB_PEAK};

struct figure {
    struct spread spread;
    double percent; /* of the wall time of the same processes */
};

struct job_row {
    const char *run, *command, *started, *ending, *texts[FACT_TEXT_COUNT], *variables, *warning;
    uint64_t hosts, ranks, processes, threads, elapsed_ns;
    struct figure figures[JOB_FIGURE_COUNT];
};

typedef uint64_t process_figures[JOB_FIGURE_COUNT];

/* What a process did not live to say is BLANK. */
static process_figures *measure_processes(const struct report *report)
{
    uint32_t count;
    const struct profile_process **processes = job_processes(report, &count);
    process_figures *all = allocate(count, sizeof *all);
    for (uint32_t i = 0, first = 0, end = 0; i < count; i++, first = end) {
        /* Both lists are in the profile's order. */
        while (first < report->member_count && report->members[first].process < processes[i])
            first++;
        for (end = first;
             end < report->member_count && report->members[end].process == processes[i];)
            end++;
        all[i][JOB_WALL] = processes[i]->wall_ns;
        split_wall_time(report->profile, end > first ? report->members + first : NULL, end - first,
                        processes[i]->wall_ns, all[i]);
        const struct profile_facts *facts = &processes[i]->facts;
        struct process_facts own =
            facts->process_count ? *facts->process : (struct process_facts){};
        uint64_t cpu_ns = own.cpu_user_ns + own.cpu_system_ns;
        all[i][JOB_CPU] = cpu_ns ? cpu_ns : BLANK;
        all[i][JOB_PEAK] = own.peak_bytes ? own.peak_bytes : BLANK;
    }
    return all;
}

static struct figure spread_figure(const struct report *report, process_figures *all,
                                   enum job_figure which)
{
    uint32_t count;
    const struct profile_process **processes = job_processes(report, &count);
    struct report known = {.ranks = allocate(count, sizeof *known.ranks)};
    bool is_measured = which >= JOB_PART_COUNT || part_is_measured(report->profile, which);
    struct figure figure = {};
    uint64_t wall_ns = 0;
    for (uint32_t i = 0; is_measured && i < count; i++) {
        if (all[i][which] == BLANK)
            continue;
        spread_add(&figure.spread, known.rank_count, all[i][which]);
        known.ranks[known.rank_count++] = processes[i];
        wall_ns += all[i][JOB_WALL];
    }
    if (known.rank_count)
        spread_finish(&figure.spread, &known);
    else
        spread_set_unknown(&figure.spread, BLANK);
    figure.percent = 100 * quotient(figure.spread.sum, which == JOB_PEAK ? 0 : wall_ns);
    free(known.ranks);
    return figure;
}

static void measure_job(const struct report *report, struct figure figures[JOB_FIGURE_COUNT])
{
    process_figures *all = measure_processes(report);
    for (enum job_figure which = 0; which < JOB_FIGURE_COUNT; which++)
        figures[which] = spread_figure(report, all, which);
    free(all);
}

struct shown_figure {
    const char *label, *min, *mean, *max;
    uint64_t min_rank, max_rank;
    double percent;
};

static const char *show(struct sheet *sheet, enum job_figure which, uint64_t value)
{
    return sheet_keep(
        sheet, copy_text((which == JOB_PEAK ? format_bytes : format_duration)(NUMBER_TEXT, value)));
}

static char *label_figure(const void *view, uint32_t row, size_t room)
{
    return fit_start(copy_text(((const struct shown_figure *)view)[row].label), room);
}

static char *make_title(const struct report *report, uint32_t count)
{
    bool has_posix = false;
    for (uint32_t i = 0; i < report->profile->region_count; i++)
        has_posix |= role_is_io(report->profile->regions[i].role);
    const char *io = has_posix || report->profile->from_trace ? ""
                     : part_is_measured(report->profile, JOB_IO)
                         ? " (I/O is MPI's alone; furrow run --io adds the rest)"
                         : " (I/O counts as computation; furrow run --io tells them apart)";
    if (count == 1)
        return format_text("Job summary%s", io);
    return format_text("Job summary of %s %s%s", format_count(NUMBER_TEXT, count),
                       report->rank_count ? "ranks" : "processes", io);
}

static void write_figures(struct report *report)
{
    struct figure figures[JOB_FIGURE_COUNT];
    struct shown_figure rows[JOB_FIGURE_COUNT];
    struct sheet sheet = {"job", .label_heading = "Of", .label = label_figure, .view = rows};
    uint32_t row_count = 0, count;
    job_processes(report, &count);
    measure_job(report, figures);
    for (const enum job_figure *it = figure_order; it < figure_order + JOB_FIGURE_COUNT; it++) {
        const struct spread *spread = &figures[*it].spread;
        if (spread->mean != BLANK)
            rows[row_count++] = (struct shown_figure){figure_names[*it].label,
                                                      show(&sheet, *it, spread->min),
                                                      show(&sheet, *it, spread->mean),
                                                      show(&sheet, *it, spread->max),
                                                      spread->min_rank,
                                                      spread->max_rank,
                                                      figures[*it].percent};
    }
    const char *noun = report->rank_count ? "rank" : "process";
    sheet.title = sheet_keep(&sheet, make_title(report, count));
    sheet_add(&sheet, NULL, "%", CELL_PERCENT, VALUES(rows, percent));
    if (count > 1) {
        sheet_add(&sheet, NULL, "Min", CELL_TEXT, VALUES(rows, min))->is_number = true;
        sheet_add(&sheet, NULL, noun, CELL_ID, VALUES(rows, min_rank));
    }
    sheet_add(&sheet, NULL, count > 1 ? "Mean" : "Amount", CELL_TEXT, VALUES(rows, mean))
        ->is_number = true;
    if (count > 1) {
        sheet_add(&sheet, NULL, "Max", CELL_TEXT, VALUES(rows, max))->is_number = true;
        sheet_add(&sheet, NULL, noun, CELL_ID, VALUES(rows, max_rank));
    }
    sheet_order(&sheet, row_count, NULL);
    write_sheet(report, &sheet);
}

/* Takes the text. What is unknown becomes NULL. */
static const char *keep_known(struct job_table *table, char *text)
{
    return *(char *)sheet_keep(&table->sheet, text) ? text : NULL;
}

/* That of the first process that did not end well, if there is one. */
static char *describe_job_ending(const struct report *report)
{
    const struct profile_process *shown = NULL;
    for (uint32_t i = report->process_count; i-- > 0;) {
        const struct profile_process *process = report->processes[i];
        if (!shown || process->ending != ENDING_EXIT || process->ending_code)
            shown = process;
    }
    return shown && shown->ending != ENDING_UNKNOWN ? describe_ending(shown) : copy_text("");
}

static uint32_t count_hosts(const struct report *report)
{
    struct keys hosts = {};
    for (uint32_t i = 0; i < report->process_count; i++)
        keys_add(&hosts, report->processes[i]->host, strlen(report->processes[i]->host));
    uint32_t count = hosts.count;
    keys_free(&hosts);
    return count;
}

void job_table_add(struct job_table *table, const struct report *report)
{
    struct job_row *row = APPEND(table->rows, table->count);
    struct period period = period_of_run(report);
    *row = (struct job_row){
        .run = report->options.run_name,
        .command = keep_known(
            table, copy_text(report->process_count ? report->processes[0]->command : "")),
        .started = keep_known(table, format_start(report, "%FT%TZ")),
        .ending = keep_known(table, describe_job_ending(report)),
        .variables = keep_known(table, list_variables(report)),
        .warning = keep_known(table, describe_crowding(report)),
        .hosts = count_hosts(report),
        .ranks = MAX(report->profile->ranks, 1),
        .processes = report->process_count,
        .threads = report->member_count,
        .elapsed_ns = period.end_ns - period.start_ns};
    for (enum fact_text which = 0; which < FACT_TEXT_COUNT; which++)
        row->texts[which] = keep_known(table, list_fact(report, which));
    measure_job(report, row->figures);
}

static void add_figure_columns(struct sheet *sheet, const struct job_row *rows,
                               enum job_figure which)
{
    enum cell_type type = which == JOB_PEAK ? CELL_BYTES : CELL_NS;
    const char *key = figure_names[which].key, *unit = which == JOB_PEAK ? "bytes" : "ns";
    sheet_add(sheet, sheet_keep(sheet, format_text("%s_%s_min", key, unit)), NULL, type,
              VALUES(rows, figures[which].spread.min));
    sheet_add(sheet, sheet_keep(sheet, format_text("%s_%s_mean", key, unit)),
              which == JOB_CPU ? "CPU" : NULL, type, VALUES(rows, figures[which].spread.mean));
    sheet_add(sheet, sheet_keep(sheet, format_text("%s_%s_max", key, unit)),
              which == JOB_PEAK ? "Memory" : NULL, type, VALUES(rows, figures[which].spread.max));
    if (which < JOB_PART_COUNT)
        sheet_add(sheet, sheet_keep(sheet, format_text("%s_percent", key)),
                  figure_names[which].heading, CELL_PERCENT, VALUES(rows, figures[which].percent))
            ->group = "% of the wall time";
}

static char *label_run(const void *view, uint32_t row, size_t room)
{
    return fit_end(text_escape(((const struct job_row *)view)[row].run, TEXT_TERMINAL), room);
}

/* The columns are the same for every run, so that the files of many jobs can be joined. */
void job_table_write(struct job_table *table, struct report *report)
{
    static const char *const text_keys[FACT_TEXT_COUNT] = {
        [FACT_TEXT_CPU_MODEL] = "cpu_model", [FACT_TEXT_CORES] = "affinity",
        [FACT_TEXT_SCHEDULER] = "scheduler", [FACT_TEXT_JOB_ID] = "job_id",
        [FACT_TEXT_MPI] = "mpi_version",     [FACT_TEXT_COMPILER] = "compiler"};
    const struct job_row *rows = table->rows;
    struct sheet *sheet = &table->sheet;
    sheet->key = "jobs";
    sheet->title = "Jobs, with the mean CPU time and the largest peak memory of their ranks";
    sheet->label_heading = "Run";
    sheet->label = label_run;
    sheet->view = rows;
    sheet_add(sheet, "run", NULL, CELL_TEXT, VALUES(rows, run));
    sheet_add(sheet, "command", NULL, CELL_TEXT, VALUES(rows, command));
    sheet_add(sheet, "started", NULL, CELL_TEXT, VALUES(rows, started));
    sheet_add(sheet, "ending", NULL, CELL_TEXT, VALUES(rows, ending));
    sheet_add(sheet, "hosts", NULL, CELL_COUNT, VALUES(rows, hosts));
    sheet_add(sheet, "ranks", "Ranks", CELL_COUNT, VALUES(rows, ranks));
    sheet_add(sheet, "processes", NULL, CELL_COUNT, VALUES(rows, processes));
    sheet_add(sheet, "threads", NULL, CELL_COUNT, VALUES(rows, threads));
    sheet_add(sheet, "elapsed_ns", "Wall", CELL_NS, VALUES(rows, elapsed_ns));
    for (uint32_t i = 0; i < JOB_FIGURE_COUNT; i++)
        add_figure_columns(sheet, rows, figure_order[i]);
    for (enum fact_text which = 0; which < FACT_TEXT_COUNT; which++)
        sheet_add(sheet, text_keys[which], NULL, CELL_TEXT, VALUES(rows, texts[which]));
    sheet_add(sheet, "variables", NULL, CELL_TEXT, VALUES(rows, variables));
    sheet_add(sheet, "warning", NULL, CELL_TEXT, VALUES(rows, warning));
    sheet_order(sheet, table->count, NULL);
    report->options.writer->sheet(report, sheet);
}

void job_table_free(struct job_table *table)
{
    sheet_free(&table->sheet);
    free(table->rows);
}

void write_job(struct report *report)
{
    const struct writer *writer = report->options.writer;
    if (writer != &json_writer && writer != &csv_writer) {
        write_figures(report);
        return;
    }
    struct job_table table = {};
    job_table_add(&table, report);
    job_table_write(&table, report);
    job_table_free(&table);
}
