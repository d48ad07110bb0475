/* A run in the formats of other viewers; see docs/export.md. */
#ifndef FURROW_EXPORT_EXPORT_H
#define FURROW_EXPORT_EXPORT_H

#include "export/output.h"
#include "profile/profile.h"
#include "report/selection.h"

struct export_options {
    struct selection selection;
    uint64_t from_ns, to_ns; /* since the start of the trace */
    uint64_t clock_error_ns; /* between processes */
    bool per_thread;         /* folded stacks start with their process and thread */
};

/* Those that read a trace also fail, with its first fault, after writing all that can be read of
 * a damaged one. */
bool export_chrome(struct output *output, const char *anchor_path,
                   const struct export_options *options, struct error *error);
bool export_folded_trace(struct output *output, const char *anchor_path,
                         const struct export_options *options, struct error *error);

/* Knows no time window. */
bool export_folded_profile(struct output *output, const struct profile *profile,
                           const struct export_options *options, struct error *error);

#endif
