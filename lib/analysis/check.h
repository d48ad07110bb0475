/* Whether a trace means something; see docs/check.md. */
#ifndef FURROW_ANALYSIS_CHECK_H
#define FURROW_ANALYSIS_CHECK_H

#include "profile/profile.h"

#include <stdio.h>

enum fault_kind {
#define FAULT(id, name, sentence) FAULT_##id,
#include "analysis/faults.def"
#undef FAULT
    FAULT_KIND_COUNT
};

/* How often it occurs, and one example. */
struct fault {
    uint64_t count;
    char *detail;
    bool has_location, has_time;
    uint64_t location, ns;
    uint32_t process, thread;
};

struct check_options {
    bool cut_short;          /* the run did not end properly, so things may be unfinished */
    uint64_t clock_error_ns; /* between processes, if it is more than the profile says */
};

struct verdict {
    struct fault faults[FAULT_KIND_COUNT];
    uint32_t fault_kinds; /* how many of them occur */
    uint64_t locations, events, messages, collectives;
    uint64_t clock_error_ns;
    bool cut_short, lacks_messages;
};

/* `profile` may be NULL; it adds the clock error, and whether the run was cut short.
 * False if the trace cannot be checked, and there is then nothing to free. */
bool check_trace(struct verdict *verdict, const char *anchor_path, const struct profile *profile,
                 const struct check_options *options, struct error *error);
void verdict_free(struct verdict *verdict);

void verdict_write_text(FILE *out, const struct verdict *verdict);
void verdict_write_json(FILE *out, const struct verdict *verdict);

#endif
