/* What the writer and the reader of profile.json agree on; see docs/profile-format.md. */
#ifndef FURROW_PROFILE_FORMAT_H
#define FURROW_PROFILE_FORMAT_H

#include "profile/profile.h"

#define PROFILE_FORMAT "furrow-profile"
#define PROFILE_VERSION 1

/* Indexed by the enum, and ended by NULL. */
extern const char *const role_names[];
extern const char *const ending_names[];

enum column { COLUMN_PARENT, COLUMN_REGION, COLUMN_CALLS, COLUMN_TOTAL, COLUMN_COUNT };

extern const char *const column_names[COLUMN_COUNT];

/* Like profile_add_region(), but always a new region, so that a file's indexes hold. */
void profile_append_region(struct profile *profile, const struct profile_region *region);

/* profile_read() on the content of a file: `size` bytes and a NUL. The error names no file. */
bool profile_parse(struct profile *profile, const char *text, size_t size, struct error *error);

#endif
