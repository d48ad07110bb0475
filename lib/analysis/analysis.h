/* Why a run waits: all that `furrow analyze` says, as plain data. See docs/analyze.md. */
#ifndef FURROW_ANALYSIS_ANALYSIS_H
#define FURROW_ANALYSIS_ANALYSIS_H

#include "analysis/finding.h"
#include "profile/profile.h"

#include <stdio.h>

struct analysis_options {
    uint32_t top;            /* the most findings, and the most parts of the critical path */
    double min_percent;      /* of all threads' time, that a wait must take to be a finding */
    uint64_t clock_error_ns; /* between processes, if it is more than the profile says */
};

#define ANALYSIS_DEFAULTS ((struct analysis_options){.top = 8, .min_percent = 2})

/* POP's factors, from 0 to 1, between MPI_Init and MPI_Finalize. */
struct efficiency {
    double parallel, load_balance, communication;
    uint64_t runtime_ns, useful_ns; /* the second is summed over threads */
};

/* The self time of one call path on the critical path. */
struct path_part {
    struct place place;
    uint64_t ns;
    uint64_t mean_ns; /* what an average thread spends there, waiting apart */
};

struct analysis {
    uint32_t ranks, threads;
    uint64_t clock_error_ns;
    double min_percent;
    struct findings findings; /* ranked */
    struct efficiency efficiency;
    uint64_t path_ns;
    struct path_part *path; /* largest first */
    uint32_t path_count;
    char **notes; /* a sentence for each thing that limits the analysis */
    uint32_t note_count;
};

/* `profile` may be NULL; it adds the clock error and the lines of MPI calls. A damaged location
 * gives its readable part and a note. On failure there is nothing to free. */
bool analyze(struct analysis *analysis, const char *anchor_path, const struct profile *profile,
             const struct analysis_options *options, struct error *error);
void analysis_free(struct analysis *analysis);

/* A run compared with the one that has the fewest threads. */
struct scaling {
    double speedup, efficiency;
    double computation; /* how well the useful time scales */
    double global;      /* that, times the parallel efficiency */
};

struct series {
    struct analyzed_run {
        const char *name;
        struct analysis analysis;
        struct scaling scaling;
    } *runs;
    uint32_t count;
    bool is_weak; /* the problem grows with the number of threads */
};

/* Orders the runs by size and fills in their scaling. */
void series_compare(struct series *series);

void series_write_text(FILE *out, const struct series *series);
void series_write_json(FILE *out, const struct series *series);

#endif
