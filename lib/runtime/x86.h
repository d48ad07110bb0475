/* Just enough decoding of x86-64 to walk through a compiled function. */
#ifndef FURROW_RUNTIME_X86_H
#define FURROW_RUNTIME_X86_H

#include <stddef.h>

/* 0 if it is none that compilers emit. */
size_t x86_length(const unsigned char *instruction);

struct x86_function {
    const unsigned char *start;
    size_t size;
    size_t (*length)(const unsigned char *instruction, const void *context); /* like x86_length() */
    const void *context;
};

/* Compilers merge the hook calls of different inlined functions, which differ only in their first
 * argument. True if the call or jump at `site` is reached on one path alone since that was set. */
bool x86_has_own_argument(const struct x86_function *function, const unsigned char *site);

#endif
