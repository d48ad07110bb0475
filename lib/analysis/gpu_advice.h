/* What would make a GPU program faster, from its profile alone; docs/cuda.md has the rules. */
#ifndef FURROW_ANALYSIS_GPU_ADVICE_H
#define FURROW_ANALYSIS_GPU_ADVICE_H

#include "analysis/finding.h"
#include "profile/profile.h"

/* Adds findings about these processes, or with NULL the profile's first ones. They are not yet
 * ranked, and each one's lost_ns is a bound. */
void advise_on_gpus(struct findings *findings, const struct profile *profile,
                    const struct profile_process *const *processes, uint32_t count);

#endif
