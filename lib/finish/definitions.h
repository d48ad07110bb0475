#ifndef FURROW_FINISH_DEFINITIONS_H
#define FURROW_FINISH_DEFINITIONS_H

#include "finish/part.h"

/* Writes all of the trace but its events: the anchor, the global definitions, and for each
 * location the tables that map its ids. */
bool write_definitions(const struct part *run, const char *directory, struct error *error);

#endif
