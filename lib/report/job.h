/* The job summary; see docs/job-summary.md. */
#ifndef FURROW_REPORT_JOB_H
#define FURROW_REPORT_JOB_H

#include "report/writer.h"

/* The first ones add up to the wall time. */
enum job_figure {
    JOB_COMPUTATION,
    JOB_MPI,
    JOB_OPENMP_WAIT,
    JOB_IO,
    JOB_GPU,
    JOB_PART_COUNT,
    JOB_WALL = JOB_PART_COUNT,
    JOB_CPU,
    JOB_PEAK,
    JOB_FIGURE_COUNT
};

/* Whether the run could have seen this part. */
bool part_is_measured(const struct profile *profile, enum job_figure part);

/* `threads` are those of one process, which has run for `wall_ns`. */
void split_wall_time(const struct profile *profile, const struct member *threads, uint32_t count,
                     uint64_t wall_ns, uint64_t parts[JOB_PART_COUNT]);

/* The texts are for the caller to free, and "" if there is nothing to say. In the overview a long
 * list is cut. */
char *list_fact(const struct report *report, enum fact_text which);
char *list_variables(const struct report *report);
char *describe_crowding(const struct report *report);

/* Lines of the text's summary. */
void write_job_facts(const struct report *report);

/* The ranks, or without any all processes. */
static inline const struct profile_process **job_processes(const struct report *report,
                                                           uint32_t *count)
{
    *count = report->rank_count ? report->rank_count : report->process_count;
    return report->rank_count ? report->ranks : report->processes;
}

void write_job(struct report *report);

/* A row for each run. Starts zeroed. */
struct job_table {
    struct job_row *rows;
    uint32_t count;
    struct sheet sheet;
};

void job_table_add(struct job_table *table, const struct report *report);
void job_table_write(struct job_table *table, struct report *report);
void job_table_free(struct job_table *table);

bool has_monitor(const struct report *report);
void write_monitor(struct report *report);

#endif
