/* Which functions and user regions to leave out: the `filter` file, in Score-P's format, and the
 * `include` and `exclude` options. Also runs inside the traced program, so it never exits. */
#ifndef FURROW_FILTER_FILTER_H
#define FURROW_FILTER_FILTER_H

#include "config/settings.h"

struct filter;

/* A wrong file gets a complaint with its line, and none of its rules. NULL if memory ran out. */
struct filter *filter_create(const struct settings *settings, struct complaints *complaints);

/* `file` is "" if unknown, as for a user region. Safe from several threads. */
bool filter_excludes(const struct filter *filter, const char *name, const char *mangled,
                     const char *file);

void filter_free(struct filter *filter);

#endif
