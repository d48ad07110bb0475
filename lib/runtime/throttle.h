/* Finds the functions that are hot and short, from the call tree that is kept anyway. */
#ifndef FURROW_RUNTIME_THROTTLE_H
#define FURROW_RUNTIME_THROTTLE_H

#include "runtime/definitions.h"
#include "runtime/thread.h"

/* For each buffer that the thread fills. Now and then it looks through the tree. */
void throttle_after_buffer(struct thread *thread, uint32_t words);

void throttle_end_thread(struct thread *thread);
void throttle_paused_call(struct thread *thread, struct definition *function);

#endif
