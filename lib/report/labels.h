/* What regions are called in a report, and which a user means by a name. */
#ifndef FURROW_REPORT_LABELS_H
#define FURROW_REPORT_LABELS_H

#include "profile/profile.h"

/* By region: the shortest of its source line, module and address that tells it from the others of
 * its name, or NULL if there are none. The caller frees the array and its strings. */
char **find_places(const struct profile *profile);

/* "name" or "name [place]", safe for a terminal and within `width` columns; the caller frees it. */
char *region_label(const struct profile_region *region, const char *place, size_t width);

/* By region: whether it is one that `name` stands for. NULL if none is. */
bool *find_regions(const struct profile *profile, char *const *places, const char *name,
                   struct error *error);

#endif
