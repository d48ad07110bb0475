/* How far the timestamps of two locations may be out of step. */
#ifndef FURROW_ANALYSIS_CLOCKS_H
#define FURROW_ANALYSIS_CLOCKS_H

#include "profile/profile.h"
#include "trace/trace.h"

struct clocks {
    const struct trace *trace;
    uint64_t *errors_ns; /* of each location against rank 0, as the profile has it */
    uint64_t least_ns;   /* between any two processes, whatever the profile says */
};

/* `profile` may be NULL. */
void clocks_init(struct clocks *clocks, const struct trace *trace, const struct profile *profile,
                 uint64_t least_ns);
void clocks_free(struct clocks *clocks);

uint64_t clocks_error(const struct clocks *clocks, uint32_t location, uint32_t other);
uint64_t clocks_worst_error(const struct clocks *clocks);

#endif
