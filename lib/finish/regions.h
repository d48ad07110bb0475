#ifndef FURROW_FINISH_REGIONS_H
#define FURROW_FINISH_REGIONS_H

#include "finish/part.h"

/* Turns the journal's definitions into the part's regions and counters. */
void name_regions(struct conversion *conversion);

uint32_t add_named_region(struct profile *profile, const char *name, enum region_role role);

#endif
