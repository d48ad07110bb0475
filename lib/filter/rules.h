/* An ordered set of globs in which the last match wins. Starts zeroed. */
#ifndef FURROW_FILTER_RULES_H
#define FURROW_FILTER_RULES_H

#include <stddef.h>
#include <stdint.h>

struct rules {
    struct rule *list;
    uint32_t count, capacity;
    uint32_t *buckets; /* as many as `capacity` */
};

/* Of two verdicts, the one with the higher rank comes from the later rule. 0: nothing matched. */
struct verdict {
    uint32_t rank;
    bool excludes;
};

/* Ranks must rise from call to call. False if memory ran out. */
bool rules_add(struct rules *rules, const char *pattern, size_t length, struct verdict verdict);

/* These two replace `*verdict` by that of a later rule that matches. */
void rules_match(const struct rules *rules, const char *text, struct verdict *verdict);

/* Only patterns without a wildcard count, and `text` need not end at `length`. */
void rules_match_exactly(const struct rules *rules, const char *text, size_t length,
                         struct verdict *verdict);

void rules_free(struct rules *rules);

#endif
