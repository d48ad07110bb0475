#ifndef FURROW_FINISH_REGIONS_H
#define FURROW_FINISH_REGIONS_H

#include "finish/conversion.h"

/* Turns the journal's definitions into the part's regions, sites and tables. */
void name_definitions(struct conversion *conversion);

/* NULL, with a note in the process, if they cannot be read. */
struct symbols *open_module_symbols(const struct conversion *conversion,
                                    const struct journal_module *about);

uint32_t add_named_region(struct profile *profile, const char *name, enum region_role role);

#endif
