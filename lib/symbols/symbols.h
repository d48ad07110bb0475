/* Names and source lines for the functions of one executable or shared library.
 * Also runs inside the traced program, so it checks every allocation, never exits, holds no
 * descriptor and needs little of the caller's stack. One thread at a time may use a handle. */
#ifndef FURROW_SYMBOLS_SYMBOLS_H
#define FURROW_SYMBOLS_SYMBOLS_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

struct symbols;

struct symbol {
    const char *name;    /* C as written, C++ demangled, Fortran module::procedure */
    const char *mangled; /* the linker's name, less any suffix of a compiler-made clone */
    const char *file;    /* "" if unknown */
    uint32_t line;       /* 0 if unknown */
    uint64_t offset;     /* the same for a function and all its clones, distinct otherwise */
};

/* NULL if the file cannot be read, or is not the one with this build id (size 0: any will do).
 * Uses a separate debug file where there is one, and never the network. */
struct symbols *symbols_open(const char *path, const uint8_t *build_id, size_t build_id_size,
                             struct error *error);

/* `offset` is the function's address less the module's load bias (dlpi_addr). The strings are
 * borrowed until symbols_close(). False if no symbol covers it. */
bool symbols_find(struct symbols *symbols, uint64_t offset, struct symbol *symbol);

/* The call that returns to `offset`: the innermost function that it was written in, even if that
 * was inlined, and the file and line of the call itself.
 * The strings are borrowed until the next call of this function. */
bool symbols_find_call(struct symbols *symbols, uint64_t offset, struct symbol *symbol);

/* Level 0 is that call. Each further one is the function that the last was inlined into, with the
 * line at which it was. False beyond the outermost. */
bool symbols_find_inlined_call(struct symbols *symbols, uint64_t offset, unsigned level,
                               struct symbol *symbol);

void symbols_close(struct symbols *symbols);

#endif
