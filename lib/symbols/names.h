/* From the linker's spelling of a function to the programmer's. */
#ifndef FURROW_SYMBOLS_NAMES_H
#define FURROW_SYMBOLS_NAMES_H

#include <stddef.h>

/* Prefixes of a symbol such as "solve.lto_priv.1.part.0@V2". */
struct name_parts {
    size_t base; /* "solve" */
    size_t stem; /* "solve.lto_priv.1": that number tells apart two functions called solve */
    bool is_clone;
};

struct name_parts name_split(const char *symbol);

/* For the caller to free; NULL if memory ran out. Spellings that C could have too, such as a
 * trailing underscore, are decoded only if `is_fortran`. Needs up to 5 MiB of stack. */
char *name_demangle(const char *mangled, bool is_fortran);

bool name_is_fortran_program(const char *mangled);

#endif
