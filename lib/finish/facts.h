/* The profile's form of what journal/facts.h describes. */
#ifndef FURROW_FINISH_FACTS_H
#define FURROW_FINISH_FACTS_H

#include "finish/conversion.h"

/* While conversion->places is there. */
void convert_facts(struct conversion *conversion);

/* Whether `furrow run` started it, so that it need not have been built for Furrow. */
bool was_preloaded(const struct journal *journal);

#endif
