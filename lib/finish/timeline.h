#ifndef FURROW_FINISH_TIMELINE_H
#define FURROW_FINISH_TIMELINE_H

#include "finish/conversion.h"

/* Writes the part's event files, as much of them as the limits and the disk allow, and notes
 * what is left out. False if it wrote none. */
bool convert_timeline(struct conversion *conversion);

#endif
