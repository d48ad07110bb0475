/* Asks the real stack which of a thread's frames are still alive. It costs microseconds, so its
 * answers are cached as edges. */
#ifndef FURROW_RUNTIME_UNWIND_H
#define FURROW_RUNTIME_UNWIND_H

#include "runtime/thread.h"

/* A function on the real stack, at the point to which its callee will return. */
struct step {
    uintptr_t pc, sp, function;
    bool was_interrupted;
};

typedef bool visitor(const struct step *step, void *state); /* false ends the walk */

void unwind_walk(visitor *visit, void *state);

struct unwinding {
    const struct frame *live; /* the innermost frame that has not been skipped */
    uint32_t frame_size;      /* of the function that made the call */
};

/* Call under a shield. */
struct unwinding unwind_to_live_frame(struct thread *thread, const struct call *call);

/* The thread's gate shows a hook under way. True if this is a signal handler on top of it; false
 * if a handler has jumped out of it. */
bool unwind_finds_interrupted_hook(struct thread *thread, uintptr_t sp);

bool unwind_finds_function(uintptr_t address);

/* The function's entry in .eh_frame, or NULL. */
const unsigned char *unwind_entry_of(uintptr_t function);

/* 0 unless a function with unwind tables starts there. */
size_t unwind_size_of_function(uintptr_t function);

/* For the handler of a fault: does not return if the unwinder caused it, on a stack whose last
 * return address is garbage. */
void unwind_escape_from_fault(void);

#endif
