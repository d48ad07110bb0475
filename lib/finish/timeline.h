#ifndef FURROW_FINISH_TIMELINE_H
#define FURROW_FINISH_TIMELINE_H

#include "finish/part.h"

/* Writes the part's event files, as much of them as the limits and the disk allow, and notes
 * what is left out. */
void convert_timeline(struct conversion *conversion, bool is_only_part);

#endif
