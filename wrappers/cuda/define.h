/* Definitions that more than one of the GPU modules makes. */
#ifndef FURROW_CUDA_DEFINE_H
#define FURROW_CUDA_DEFINE_H

#include "journal/gpu.h"
#include "runtime/wrapper.h"

/* The id of the region, as struct journal_work wants it. */
static inline uint32_t define_region(const char *name, enum region_role role)
{
    struct journal_wrapped wrapped;
    size_t length = strnlen(name, sizeof wrapped.name);
    wrapped.role = (uint8_t)role;
    memcpy(wrapped.name, name, length);
    return furrow_wrapper_define(DEFINITION_WRAPPED, &wrapped,
                                 offsetof(struct journal_wrapped, name) + length);
}

/* `size` covers what follows the work too. */
static inline uint32_t define_work(const struct journal_work *work, size_t size)
{
    return work->wrapped == WRAPPER_NO_DEFINITION
               ? WRAPPER_NO_DEFINITION
               : furrow_wrapper_define(DEFINITION_WORK, work, size);
}

#endif
