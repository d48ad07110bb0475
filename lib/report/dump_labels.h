/* A trace's names as a dump shows them. Each is escaped and matched once, by whichever thread first
 * needs it. */
#ifndef FURROW_REPORT_DUMP_LABELS_H
#define FURROW_REPORT_DUMP_LABELS_H

#include "report/dump.h"
#include "trace/trace.h"

struct label {
    char *text;
    size_t length;
    bool matches;
};

struct labels {
    const struct trace *trace;
    const struct dump_options *options;
    _Atomic(struct label *) *by_index[DEF_KIND_COUNT];
    bool kind_matches[EVENT_KIND_COUNT];
};

void labels_init(struct labels *labels, const struct trace *trace,
                 const struct dump_options *options);
void labels_free(struct labels *labels);

/* The label of an undefined id is made in `spare`, whose text the caller frees in the end. */
const struct label *labels_find(const struct labels *labels, enum definition_kind kind, uint64_t id,
                                struct label *spare);

#endif
