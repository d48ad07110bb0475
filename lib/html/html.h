/* The report as one web page; see docs/html.md. The page's own sources are in share/html. */
#ifndef FURROW_HTML_HTML_H
#define FURROW_HTML_HTML_H

#include "report/report.h"

/* `anchor_path` is NULL without a trace. Fails as report_write() does, before writing anything;
 * trouble with the trace is only said, in the page and on standard error. */
bool html_write(FILE *out, const struct profile *profile, const char *anchor_path,
                const struct report_options *options, struct error *error);

#endif
