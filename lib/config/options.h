/* The option table at run time, and what the readers of files and variables share. */
#ifndef FURROW_CONFIG_OPTIONS_H
#define FURROW_CONFIG_OPTIONS_H

#include "config/settings.h"
#include "config/values.h"

#define VARIABLE_PREFIX "FURROW_"

struct option_row {
    const char *key, *fallback, *help;
    const struct value_type *type;
    size_t offset; /* in struct settings */
};

extern const struct option_row option_rows[OPTION_COUNT];

/* FURROW_TRACE_LIMIT for trace_limit. */
const char *option_variable(const char *key, struct short_text *scratch);
const char *option_print(const struct option_row *option, const struct settings *settings,
                         struct short_text *scratch);

/* Where a reader is, and what it fills. */
struct reading {
    struct settings *settings;
    struct complaints *complaints;
    const char *place; /* the file or the variable */
    struct origin origin;
};

/* A wrong value draws a complaint and changes nothing. */
void option_set(const struct reading *reading, const struct option_row *option, const char *text);
void complain_of_value(const struct reading *reading, const struct option_row *option,
                       const char *text, const char *why);

/* `nearest` may be NULL. */
void complain_of_name(const struct reading *reading, const char *problem, const char *nearest);

/* The sentence starts with the place. */
void complain(const struct reading *reading, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The start of `text`, fit for a terminal: invisible and non-ASCII bytes show as \xNN. */
const char *excerpt(const char *text, struct short_text *scratch);

#endif
