/* The part of a run that the user asked to see. Zeroed, it selects everything. */
#ifndef FURROW_REPORT_SELECTION_H
#define FURROW_REPORT_SELECTION_H

#include "base/error.h"

#include <regex.h>
#include <stdint.h>

struct number_set {
    struct number_range {
        uint64_t first, last;
    } *ranges;
    uint32_t count; /* with none, every number is in the set */
};

struct selection {
    struct number_set processes, threads;
    regex_t *pattern;
    uint32_t depth; /* how many levels of calls; 0 for all */
};

/* Adds a list such as "0,4-7". False if it is not one. */
bool number_set_add(struct number_set *set, const char *list);
bool number_set_has(const struct number_set *set, uint64_t number);

/* A POSIX extended regular expression, which may match anywhere in a name. */
bool selection_set_pattern(struct selection *selection, const char *pattern, struct error *error);
bool selection_has_name(const struct selection *selection, const char *name);

static inline bool selection_has_thread(const struct selection *selection, uint32_t process,
                                        uint32_t thread)
{
    return number_set_has(&selection->processes, process) &&
           number_set_has(&selection->threads, thread);
}

/* The outermost calls have depth 0. */
static inline bool selection_has_depth(const struct selection *selection, uint64_t depth)
{
    return !selection->depth || depth < selection->depth;
}

void selection_free(struct selection *selection);

#endif
