/* What the files of this wrapper share. */
#ifndef FURROW_MEMORY_WATCH_H
#define FURROW_MEMORY_WATCH_H

#include "base/compiler.h"
#include "runtime/wrapper.h"
#include "runtime/wrapper_heap.h"

#define HIDDEN __attribute__((visibility("hidden")))

enum mode { MODE_OFF, MODE_ON, MODE_UNRESOLVED };

struct watch {
    bool is_inside; /* the real allocator, whose functions may call each other */
    /* Of a function such as strdup(), for the malloc() that this calls. No pc otherwise. */
    struct heap_caller outer;
};

extern HIDDEN enum mode mode;
extern HIDDEN __thread struct watch watch __attribute__((tls_model("initial-exec")));

/* Finds the real new and delete, if the program has any yet. */
void operators_resolve(void);

#endif
