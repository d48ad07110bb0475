/* What the generated entry points use. */
#ifndef FURROW_MPI_ENTRY_H
#define FURROW_MPI_ENTRY_H

#include "call.h"

/* The name in C is another, as mpi.h has declared this one with its true types. */
#define EXPORTED(declaration, symbol) \
    declaration __asm__(symbol) __attribute__((visibility("default")))

static inline word as_word(word result)
{
    return result;
}

static inline double as_double(word result)
{
    double value;
    _Static_assert(sizeof value == sizeof result, "a word holds a double");
    memcpy(&value, &result, sizeof value);
    return value;
}

#endif
