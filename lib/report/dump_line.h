/* The lines of a dump. There are millions, so they are put together by hand in a buffer, from
 * names that were escaped once. */
#ifndef FURROW_REPORT_DUMP_LINE_H
#define FURROW_REPORT_DUMP_LINE_H

#include "report/dump.h"
#include "trace/trace.h"

#define NO_DURATION UINT64_MAX

struct label {
    char *text; /* escaped; NULL until first used */
    size_t length;
    bool matches;
};

struct printer {
    FILE *out;
    const struct trace *trace;
    const struct dump_options *options;
    bool json;
    struct label *labels[DEF_KIND_COUNT]; /* by the definitions' index */
    struct label undefined;
    bool kind_matches[EVENT_KIND_COUNT];
    char head[128]; /* how each JSON line of this location starts */
    size_t head_length;
    const struct location *unannounced; /* its heading comes with its first line */
    bool announced_any;
    size_t used;
    char buffer[1 << 16];
};

enum call_part { CALL_ENTER, CALL_LEAVE, CALL_WHOLE };

struct printer *printer_open(FILE *out, const struct trace *trace,
                             const struct dump_options *options);
void printer_close(struct printer *printer);
void printer_set_location(struct printer *printer, const struct location *location);

/* Of an undefined id, borrowed until the next call. */
const struct label *printer_label(struct printer *printer, enum definition_kind kind, uint64_t id);

/* Only text has CALL_WHOLE: one line for a call with nothing to show inside it. */
void print_call(struct printer *printer, enum call_part part, uint64_t region, uint64_t ns,
                uint64_t duration_ns, uint64_t depth);

/* Any other event, if the pattern matches its kind or a name in it. */
bool printer_wants(struct printer *printer, const struct event *event);
void print_event(struct printer *printer, const struct event *event, uint64_t depth);

#endif
