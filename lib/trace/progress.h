/* One line on standard error about long work, if that is a terminal and the work has taken a
 * second. The line is wiped when the work ends. */
#ifndef FURROW_TRACE_PROGRESS_H
#define FURROW_TRACE_PROGRESS_H

#include <stdint.h>

/* About as many units as should pass between calls of progress_add(). */
#define PROGRESS_BATCH 65536U

/* `total` may be wrong. A stage that follows another at once need not wait its own second. */
void progress_begin(const char *stage, uint64_t total);

/* From any thread. */
void progress_add(uint64_t done);

void progress_end(void);

/* For work that writes as it goes: no progress is shown if the output may reach the terminal,
 * directly or through a pager. */
void progress_yield_to(int output);

#endif
