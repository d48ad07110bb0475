/* Finishes a result directory in place. Both functions tell the user on stderr what they did. */
#ifndef FURROW_FINISH_FINISH_H
#define FURROW_FINISH_FINISH_H

#include "base/error.h"

#include <stdint.h>

/* For a process that is ending. The last one of a run to end writes the result. */
bool finish_process(const char *directory, uint32_t number, bool is_quiet, struct error *error);

/* For a run whose processes were killed. It may itself be killed at any moment, and run again. */
bool finish_killed_run(const char *directory, struct error *error);

/* The same, once the process has become another program. A journal in which no thread has recorded
 * anything was that of a launcher, and is deleted. */
bool finish_after_exec(const char *directory, uint32_t number, bool is_quiet, struct error *error);

#endif
