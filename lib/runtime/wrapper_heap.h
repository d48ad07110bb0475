/* What the wrappers of malloc see of the runtime. These keep errno, and ignore Furrow's own calls
 * and blocks that they were not told of. */
#ifndef FURROW_RUNTIME_WRAPPER_HEAP_H
#define FURROW_RUNTIME_WRAPPER_HEAP_H

#include <stddef.h>
#include <stdint.h>

/* The program's call: where it returns to, and the stack pointer there. That is 0 for a call from
 * before the recording, which is told of afterwards. */
struct heap_caller {
    uintptr_t pc, sp;
};

/* A macro, as it describes the caller of the function that it stands in. */
#define HEAP_CALLER ((struct heap_caller){(uintptr_t)__builtin_return_address(0), CALLERS_SP()})

struct heap_block {
    uint64_t size;
    uint32_t tag; /* of its account; 0 if the block is unknown */
};

#pragma GCC visibility push(default)

/* `rival` is the path of a module whose malloc the program calls in place of the wrapper's. */
void furrow_wrapper_heap_begin(const char *rival);

/* Whether a module other than the one that holds `own` has or needs a symbol with this text. */
bool furrow_wrapper_others_have_symbol(const char *text, const void *own);

/* Puts the present size into the trace. */
void furrow_wrapper_heap_end(void);

/* Around work for which Furrow has another library allocate, such as its own messages in MPI. */
void furrow_wrapper_heap_hide(bool is_hidden);

void furrow_wrapper_allocated(const void *address, size_t size, struct heap_caller caller);

/* Before the real call, after which the address may be another thread's. The result goes to one of
 * the next two afterwards: a realloc() may fail. */
struct heap_block furrow_wrapper_freeing(const void *address);
void furrow_wrapper_freed(struct heap_block block);
void furrow_wrapper_not_freed(const void *address, struct heap_block block);

#pragma GCC visibility pop

#endif
