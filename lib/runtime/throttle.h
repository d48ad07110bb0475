/* Finds the functions that are hot and short, from the call tree that is kept anyway. */
#ifndef FURROW_RUNTIME_THROTTLE_H
#define FURROW_RUNTIME_THROTTLE_H

#include "runtime/thread.h"

/* For each buffer that the thread fills. Now and then it looks through the tree. */
void throttle_after_buffer(struct thread *thread, uint32_t words);

/* Counts the calls of a thread that has ended towards those of the process. */
void throttle_end_thread(struct thread *thread);

#endif
