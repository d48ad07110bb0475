/* OpenMP's teams, as wrapper_threads.h describes them. */
#ifndef FURROW_RUNTIME_TEAMS_H
#define FURROW_RUNTIME_TEAMS_H

#include "runtime/thread.h"

/* Ends a worker's part in a region that has been joined. */
void teams_catch_up(struct thread *thread);

/* Call under a shield, on the thread itself. */
void teams_end_thread(struct thread *thread);

#endif
