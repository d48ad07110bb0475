#ifndef FURROW_FINISH_REGIONS_H
#define FURROW_FINISH_REGIONS_H

#include "finish/conversion.h"

/* Turns the journal's definitions into the part's regions, sites and tables. */
void name_definitions(struct conversion *conversion);

uint32_t add_named_region(struct profile *profile, const char *name, enum region_role role);

#endif
