#ifndef FURROW_TRACE_TO_PROFILE_H
#define FURROW_TRACE_TO_PROFILE_H

#include "profile/profile.h"

/* Builds a profile from a trace's events. A damaged location gives its readable part and a note;
 * it is an error only if the definitions are damaged, or no event at all can be read. */
bool profile_from_trace(struct profile *profile, const char *anchor_path, struct error *error);

#endif
