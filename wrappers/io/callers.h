/* Fortran's statements and C++'s file streams call from deep within their runtime library, a place
 * that tells the user nothing. This finds the place in the program instead. */
#ifndef FURROW_WRAPPERS_IO_CALLERS_H
#define FURROW_WRAPPERS_IO_CALLERS_H

#include "functions.h"

enum { LANGUAGE_FORTRAN, LANGUAGE_CXX, LANGUAGE_COUNT };

struct span {
    uintptr_t start, size;
};

/* The code of each language's library, if the program was started with it. */
extern struct span language_code[LANGUAGE_COUNT] __attribute__((visibility("hidden")));

void find_languages(void);

INLINE bool is_in_language(uintptr_t address)
{
    return address - language_code[LANGUAGE_FORTRAN].start < language_code[LANGUAGE_FORTRAN].size ||
           address - language_code[LANGUAGE_CXX].start < language_code[LANGUAGE_CXX].size;
}

const void *caller_beyond_language(const void *caller);

/* `caller` is the return address of the wrapper that is running. */
INLINE const void *caller_in_program(const void *caller)
{
    return UNLIKELY(is_in_language((uintptr_t)caller)) ? caller_beyond_language(caller) : caller;
}

#endif
