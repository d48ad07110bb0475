/* What the files of this wrapper share. */
#ifndef FURROW_MEMORY_WATCH_H
#define FURROW_MEMORY_WATCH_H

#include "backlog.h"
#include "base/compiler.h"
#include "runtime/wrapper.h"

#define HIDDEN __attribute__((visibility("hidden")))

enum mode { MODE_OFF, MODE_ON, MODE_BACKLOG, MODE_UNRESOLVED };

struct watch {
    bool is_inside; /* the real allocator, whose functions may call each other */
    /* Of a function such as strdup(), for the malloc() that this calls. No pc otherwise. */
    struct heap_caller outer;
    size_t asked; /* of new */
};

extern HIDDEN enum mode mode;
extern HIDDEN thread_local struct watch watch __attribute__((tls_model("initial-exec")));

void tell_allocated_early(const void *block, size_t size, struct heap_caller caller);

static inline void tell_allocated(const void *block, size_t size, struct heap_caller caller)
{
    if (__builtin_expect(OBSERVE(mode) == MODE_ON, 1))
        furrow_wrapper_allocated(block, size, caller);
    else
        tell_allocated_early(block, size, caller);
}

static inline struct heap_block tell_freeing(const void *block)
{
    return __builtin_expect(OBSERVE(mode) == MODE_ON, 1) ? furrow_wrapper_freeing(block)
                                                         : backlog_freeing(block);
}

/* Finds the real new and delete, or steps back if the program has none. */
void operators_resolve(void);

#endif
