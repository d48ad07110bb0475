/* The lines of a dump. There are millions, so they are put together by hand in a buffer, from
 * names that were escaped once. */
#ifndef FURROW_REPORT_DUMP_LINE_H
#define FURROW_REPORT_DUMP_LINE_H

#include "report/dump_labels.h"
#include "report/dump_turns.h"

#define NO_DURATION UINT64_MAX

/* Of one location. */
struct printer {
    struct turn *turn;
    const struct labels *labels;
    bool json;
    struct label undefined;
    char head[128]; /* how each JSON line starts */
    size_t head_length;
    const struct location *unannounced; /* its heading comes with its first line */
    size_t used;
    char buffer[1 << 16];
};

enum call_part { CALL_ENTER, CALL_LEAVE, CALL_WHOLE };

struct printer *printer_open(struct turn *turn, const struct labels *labels,
                             const struct location *location);
void printer_close(struct printer *printer);

/* Of an undefined id, borrowed until the next call. */
const struct label *printer_label(struct printer *printer, enum definition_kind kind, uint64_t id);

/* Only text has CALL_WHOLE: one line for a call with nothing to show inside it. */
void print_call(struct printer *printer, enum call_part part, uint64_t region, uint64_t ns,
                uint64_t duration_ns, uint64_t depth);

/* Any other event, if the pattern matches its kind or a name in it. */
bool printer_wants(struct printer *printer, const struct event *event);
void print_event(struct printer *printer, const struct event *event, uint64_t depth);

#endif
