/* libotf2 does not notice where a file ends: past the end of a cut one it parses whatever its
 * buffer held before, for ever. So it is first told how many records are really there. */
#ifndef FURROW_TRACE_FRAMING_H
#define FURROW_TRACE_FRAMING_H

#include "base/error.h"

#include <stdint.h>

enum file_kind { EVENT_FILE, DEFINITION_FILE };

/* True if the file ends as it should. Either way `records` is how many may be read; of a whole
 * file of definitions, which does not count them, it is only a bound. */
bool framing_check(const char *path, enum file_kind kind, uint64_t chunk_size, uint64_t *records,
                   struct error *error);

/* libotf2 allocates and walks as many properties as an anchor claims, up to four billion. */
bool framing_check_anchor(const char *path, struct error *error);

#endif
