/* Starts and stops the monitor, which is a process of its own: see finish/sampler.h. Call under a
 * shield. These do nothing unless the option is on. */
#ifndef FURROW_RUNTIME_MONITOR_H
#define FURROW_RUNTIME_MONITOR_H

void monitor_start(void);

/* Once the journal has an ending or another identity. Async-signal-safe. */
void monitor_stop(void);

/* Deletes the samples so far, before the journal moves to another run. */
void monitor_discard(void);

#endif
