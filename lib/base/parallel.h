#ifndef FURROW_BASE_PARALLEL_H
#define FURROW_BASE_PARALLEL_H

#include <stddef.h>

/* That this process may use. */
size_t count_cores(void);

/* Calls work(argument, index) once for each index below `count`, on the cores that this process
 * may use. The calling thread takes part, so the work is done even if no thread can be started. */
void run_in_parallel(size_t count, void (*work)(void *argument, size_t index), void *argument);

#endif
