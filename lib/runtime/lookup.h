/* The names of functions, for the two things that need them during the run: furrow_get_stack()
 * and the filter. This loads names.so, and uses the program's malloc. */
#ifndef FURROW_RUNTIME_LOOKUP_H
#define FURROW_RUNTIME_LOOKUP_H

#include "config/settings.h"
#include "runtime/definitions.h"

/* Does nothing unless the settings ask for a filter. Call under a shield. */
void lookup_load_filter(struct complaints *complaints);
bool lookup_has_filter(void);

/* Gives a new function or user region its first state: recorded, or excluded. */
void lookup_judge(struct definition *definition);

const char *lookup_name(struct definition *definition);

#endif
