/* Finishes the result when a signal is about to end the process, and is otherwise invisible. */
#ifndef FURROW_RUNTIME_SIGNALS_H
#define FURROW_RUNTIME_SIGNALS_H

void signals_watch(void);

/* Gives the calling thread a stack on which to survive an overflow of its own, unless it has
 * one. Returns what to free once the thread is gone. */
void *signals_provide_stack(void);
void signals_free_stack(void *stack);

/* Without Furrow they would be dead by now, so they must not go on working. */
void signals_halt_other_threads(void);

/* In case what is left of exit() needs a lock that one of them holds. */
void signals_end_halt_soon(void);

#endif
