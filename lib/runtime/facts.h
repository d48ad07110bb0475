/* What the job summary needs from inside the process. Call under a shield, with no lock. */
#ifndef FURROW_RUNTIME_FACTS_H
#define FURROW_RUNTIME_FACTS_H

#include "runtime/thread.h"

void facts_at_start(void);

/* On a thread that is ending. Finishing asks the kernel about those that are left. */
void facts_of_thread(struct thread *thread);

/* Async-signal-safe. */
void facts_at_end(void);

#endif
