/* For a wrapper that stands in front of a function of the C library. */
#ifndef FURROW_RUNTIME_WRAPPER_NEXT_H
#define FURROW_RUNTIME_WRAPPER_NEXT_H

#include "base/compiler.h"

#include <dlfcn.h>

/* The function that the program would have called. A constructor would be too late to look. */
#define NEXT(name)                                                                            \
    ({                                                                                        \
        static typeof(name) *next;                                                            \
        if (UNLIKELY(!__atomic_load_n(&next, __ATOMIC_RELAXED)))                              \
            __atomic_store_n(&next, (typeof(next))dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
        __atomic_load_n(&next, __ATOMIC_RELAXED);                                             \
    })

#endif
