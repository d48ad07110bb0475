/* Hardware and software counters on every enter and leave. In the call tree each node is followed
 * by one for each counter, and the root's hold the latest values. */
#ifndef FURROW_RUNTIME_MEASURES_H
#define FURROW_RUNTIME_MEASURES_H

#include "runtime/timeline.h"

/* Loads counters.so if the settings ask for counters. Call under a shield, with process.lock. */
void measures_plan(void);

/* Call under a shield, on the thread itself. */
void measures_start(struct thread *thread);
void measures_stop(struct thread *thread);

/* Brings the latest values up to date. */
void measures_read(struct thread *thread);

/* Comes just before the enter or the leave of `node`, and leaves room for that in the buffer. */
void measures_put(struct thread *thread, uint32_t node, uint64_t ticks, bool is_enter);

/* For a node whose enter or leave was cut off. */
void measures_repair(struct thread *thread, uint32_t node);

#endif
