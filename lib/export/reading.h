/* What both exports of a trace do around their own work. */
#ifndef FURROW_EXPORT_READING_H
#define FURROW_EXPORT_READING_H

#include "export/export.h"
#include "trace/trace.h"

#define NOTHING_SELECTED "the options select none of the run's threads"

struct reading {
    struct trace trace;
    const struct export_options *options;
    struct damage damage;
};

/* Fails if the options select no location. */
bool reading_open(struct reading *reading, const char *anchor_path,
                  const struct export_options *options, const struct output *output,
                  struct error *error);

bool reading_selects(const struct reading *reading, uint32_t location);

/* False if a location was damaged. */
bool reading_close(struct reading *reading, struct error *error);

#endif
