/* A thread that now and then gives muted functions their hooks back. Nothing else could: a
 * program may run for hours in muted code without one event, and a timer's signal would
 * interrupt its system calls. */
#ifndef FURROW_RUNTIME_WAKER_H
#define FURROW_RUNTIME_WAKER_H

/* Starts it, unless it runs already. Call under a shield. */
void waker_start(void);

#endif
