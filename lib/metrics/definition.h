/* Metrics as text: `NAME [UNIT] = FORMULA`, or the name of a group of such definitions. Nothing
 * here exits or loads muparser, so the traced program can learn which counters to read. */
#ifndef FURROW_METRICS_DEFINITION_H
#define FURROW_METRICS_DEFINITION_H

#include "base/error.h"

#include <stddef.h>

enum { MOST_METRICS = 32, METRIC_NAME_SIZE = 64, FORMULA_SIZE = 2048 };

struct metric_definition {
    char name[METRIC_NAME_SIZE];
    char unit[METRIC_NAME_SIZE]; /* "" if none */
    char formula[FORMULA_SIZE];  /* of counters, time and calls only */
};

/* Starts zeroed. */
struct metric_list {
    unsigned count;
    struct metric_definition metrics[MOST_METRICS];
};

enum availability { COUNTER_UNKNOWN, COUNTER_KNOWN, COUNTER_COUNTS };

/* Of a group's variants, the first whose counters all count is taken, or else the best known. */
struct counter_source {
    enum availability (*availability)(const void *context, const char *counter);
    const void *context;
};

/* `item` is one definition, a group's name, or the path of a group's file. A formula may use the
 * metrics that are in the list already. Repeating a definition adds nothing. */
bool metrics_add(struct metric_list *list, const char *item, const struct counter_source *source,
                 struct error *error);

/* As metrics_add(), for a finished run that has these counters, the missing ones included. */
bool metrics_add_for_run(struct metric_list *list, const char *item, const char *const *counters,
                         size_t counter_count, struct error *error);

/* As metrics_add(), for a definition alone. */
bool metrics_define(struct metric_list *list, const char *definition, struct error *error);

bool metrics_append(struct metric_list *list, const struct metric_definition *metric,
                    struct error *error);
const struct metric_definition *metrics_find(const struct metric_list *list, const char *name);

#endif
