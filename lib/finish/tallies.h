#ifndef FURROW_FINISH_TALLIES_H
#define FURROW_FINISH_TALLIES_H

#include "finish/conversion.h"

/* Sums the process's call sites and messages over its call paths and threads. */
void convert_tallies(struct conversion *conversion);

#endif
