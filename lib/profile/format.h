/* What the writer and the reader of profile.json agree on; see docs/profile-format.md. */
#ifndef FURROW_PROFILE_FORMAT_H
#define FURROW_PROFILE_FORMAT_H

#include "profile/annex.h"

#define PROFILE_FORMAT "furrow-profile"
#define PROFILE_VERSION 2

/* Indexed by the enum, and ended by NULL. */
extern const char *const role_names[];
extern const char *const ending_names[];

#define FIELDS_PER_ROW 4

extern const struct profile_field node_fields[FIELDS_PER_ROW], site_use_fields[FIELDS_PER_ROW],
    messages_fields[FIELDS_PER_ROW];
extern const struct profile_field muted_field, totals_field; /* of plain arrays */

/* Like profile_add_region() and profile_add_site(), but always a new one, so that a file's indexes
 * hold. */
void profile_append_region(struct profile *profile, const struct profile_region *region);
void profile_append_site(struct profile *profile, const struct profile_site *site);

/* profile_read() on the content of a file: `size` bytes and a NUL. The error names no file. */
bool profile_parse(struct profile *profile, const char *text, size_t size, struct error *error);

#endif
