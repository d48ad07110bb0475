/* A stack of Furrow's own. libdw and the demangler take hundreds of KiB of stack, which a thread
 * or coroutine of the traced program may not have. */
#ifndef FURROW_SYMBOLS_SIDE_STACK_H
#define FURROW_SYMBOLS_SIDE_STACK_H

/* NULL if there is no memory for it. */
struct side_stack *side_stack_create(void);

/* Runs job(argument) there, on the calling thread. False if the job was abandoned. */
bool side_stack_run(struct side_stack *stack, void (*job)(void *), void *argument);

/* Ends the calling thread's job on the spot. */
[[gnu::noreturn]] void side_stack_abandon(void);

void side_stack_destroy(struct side_stack *stack);

#endif
