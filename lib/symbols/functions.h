/* The function symbols of a module, by address. Starts zeroed, and borrows from its ELF files. */
#ifndef FURROW_SYMBOLS_FUNCTIONS_H
#define FURROW_SYMBOLS_FUNCTIONS_H

#include "symbols/symbols.h"

#include <gelf.h>

struct function {
    uint64_t address, size;
    const char *symbol;
    uint32_t scope; /* numbers the object file of a static function; else 0 */
    uint8_t binding;
    struct symbol *description; /* the user's to fill in and free */
};

struct functions {
    struct function *list;
    size_t count;
    struct relative *by_stem;             /* made when the first clone is met */
    bool calls_hooks;                     /* the module imports a compiler hook */
    bool has_fortran, has_other_language; /* going by the names of its source files */
};

/* `debug_file` may be NULL. False if memory ran out. */
bool functions_read(struct functions *functions, Elf *module, Elf *debug_file);

/* The best named of the functions that cover `address`, or NULL. */
struct function *functions_at(const struct functions *functions, uint64_t address);

/* The function that `clone` was made from or, if none is left, the first clone made from it.
 * `is_static` rules out functions of other object files. */
struct function *functions_original(struct functions *functions, struct function *clone,
                                    bool is_static);

void functions_free(struct functions *functions);

#endif
