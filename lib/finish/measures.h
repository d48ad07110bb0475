/* Counters that were read at every enter and leave, and the formulas over them. */
#ifndef FURROW_FINISH_MEASURES_H
#define FURROW_FINISH_MEASURES_H

#include "finish/conversion.h"
#include "finish/gpu_parts.h"

/* Adds them to the profile, and those that a thread has kept as one entry to TABLE_COUNTERS. */
void name_measures(struct conversion *conversion);

static inline const struct measures *measures_of(const struct conversion *conversion,
                                                 const struct journal_thread_view *thread)
{
    return &conversion->measures[thread - conversion->journal->threads];
}

/* `places` has the profile's node for each call in the journal's tree. */
void convert_measures(const struct conversion *conversion, const struct journal_thread_view *from,
                      const uint32_t *places, struct profile_thread *thread);

/* Entry i of TABLE_COUNTERS becomes metric class i; the monitor's follow. `seats` is by member of
 * the run. */
void define_metrics(struct definer *definer, const struct seat *seats);

#endif
