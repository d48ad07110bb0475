/* Sums of time by a pair of numbers. Starts zeroed. */
#ifndef FURROW_ANALYSIS_TALLY_H
#define FURROW_ANALYSIS_TALLY_H

#include "base/keys.h"

struct sum {
    uint32_t what, where;
    uint64_t ns, count, longest_ns;
};

struct tally {
    struct sum *sums; /* in order of arrival */
    uint32_t count;
    struct keys keys;
};

/* The result is borrowed until the next call. */
struct sum *tally_add(struct tally *tally, uint32_t what, uint32_t where, uint64_t ns);

/* Largest first. Nothing can be added afterwards. */
void tally_rank(struct tally *tally);
void tally_free(struct tally *tally);

#endif
