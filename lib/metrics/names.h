/* Finds the names in a formula. Those of counters have signs that arithmetic uses too. */
#ifndef FURROW_METRICS_NAMES_H
#define FURROW_METRICS_NAMES_H

#include "metrics/definition.h"

#define TIME_NAME "time"
#define CALLS_NAME "calls"

/* Start with only `rest` set, to the formula. */
struct name_walk {
    const char *rest;  /* what follows the name */
    const char *start; /* of the name as it is written, braces included */
    char name[FORMULA_SIZE];
};

/* Each name but those of functions. False at the end. */
bool next_name(struct name_walk *walk);

/* Leaves out `time` and `calls` too. */
bool next_counter(struct name_walk *walk);

/* The length of the letters, digits and underscores that `text` starts with. */
size_t word_length(const char *text);

/* `replace` gives the text for a name, or NULL to keep it. False if the result is too long. */
bool replace_names(const char *formula, const char *(*replace)(void *context, const char *name),
                   void *context, char *result, size_t size);

#endif
