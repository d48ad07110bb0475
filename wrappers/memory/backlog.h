/* The constructors of a program's libraries run before those of a preloaded one, and so before
 * anyone knows whether the heap is to be recorded. Until then the calls are listed here. So are
 * those of a forked child, which must not start a recording on its way to an exec. */
#ifndef FURROW_MEMORY_BACKLOG_H
#define FURROW_MEMORY_BACKLOG_H

#include "runtime/wrapper_heap.h"

void backlog_allocated(const void *address, size_t size, uintptr_t pc);

/* The result has no tag. Its size is for backlog_not_freed(). */
struct heap_block backlog_freeing(const void *address);
void backlog_not_freed(struct heap_block block);

/* Empties the list, in a child that has just been forked. */
void backlog_begin_child(void);

/* Whether this is such a child, and it records or earns a recording with a block of this size. */
bool backlog_child_is_at_work(size_t size);

void backlog_replay(void);

#endif
