/* A profile for people (text) and for programs (JSON, CSV); see docs/report.md. */
#ifndef FURROW_REPORT_REPORT_H
#define FURROW_REPORT_REPORT_H

#include "profile/profile.h"
#include "report/selection.h"

#include <stdio.h>

#define REPORT_DEFAULT_WIDTH 100

enum report_view {
#define VIEW(id, option, write, is_default, help) VIEW_##id,
#include "report/views.def"
#undef VIEW
    VIEW_COUNT
};
enum report_format { REPORT_TEXT, REPORT_JSON, REPORT_CSV, REPORT_FILTER, REPORT_HTML };

struct report_options {
    bool views[VIEW_COUNT]; /* with none, the default for the format */
    const char *callee;     /* for VIEW_CALLERS */
    enum report_format format;
    const struct writer *writer; /* in place of the format's own; NULL but for html_write() */
    struct selection selection;
    bool per_thread;
    bool over_ranks;
    bool fold_recursion;
    bool all;             /* leave out nothing that the options do not exclude */
    const char *sort;     /* NULL: the flat profile by self time, the others by total */
    const char **metrics; /* each a definition or a group */
    uint32_t metric_count;
    const char *run_name; /* for the job summary's row */
    uint32_t top;         /* 0 if not given */
    double min_percent;   /* negative if not given */
    uint32_t width;       /* of the text; 0 for no limit */
};

#define REPORT_DEFAULTS {.min_percent = -1, .width = REPORT_DEFAULT_WIDTH}

/* Fails, before writing anything, if the options ask for what the profile does not have. */
bool report_write(FILE *out, const struct profile *profile, const struct report_options *options,
                  struct error *error);

/* Reads the profile of a run. */
typedef bool profile_loader(void *data, const char *run, struct profile *profile,
                            struct error *error);

/* One table with the job summary of each run, of which one is in memory at a time. Fails before
 * writing anything. */
bool report_write_jobs(FILE *out, char *const *runs, uint32_t count, profile_loader *load,
                       void *data, const struct report_options *options, struct error *error);

/* What report.txt holds. */
void report_write_default(FILE *out, const struct profile *profile);

#endif
