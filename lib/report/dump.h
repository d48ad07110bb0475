/* A trace's timeline as indented text or JSON lines; see docs/dump.md. */
#ifndef FURROW_REPORT_DUMP_H
#define FURROW_REPORT_DUMP_H

#include "report/selection.h"

#include <stdio.h>

enum dump_format { DUMP_TEXT, DUMP_JSON };

struct dump_options {
    enum dump_format format;
    struct selection selection;
    struct number_set locations;
    uint64_t from_ns, to_ns; /* since the start of the trace; both are included */
};

/* Also fails, with the first fault, after writing all that can be read of a damaged trace. */
bool dump_write(FILE *out, const char *anchor_path, const struct dump_options *options,
                struct error *error);

#endif
