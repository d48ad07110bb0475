/* Where a file system cannot be mapped safely, N.live lies on the node's own disk, and a process
 * beside the program copies it to the result directory about once a second. */
#ifndef FURROW_FINISH_MIRROR_H
#define FURROW_FINISH_MIRROR_H

#include "base/error.h"

#include <stdint.h>

/* Makes the first copy, and leaves a process behind that ends with the program. */
bool mirror_start(const char *directory, uint32_t number, struct error *error);

#endif
