/* The executable and the shared libraries that functions lie in. Call under a shield. */
#ifndef FURROW_RUNTIME_MODULES_H
#define FURROW_RUNTIME_MODULES_H

#include "runtime/definitions.h"

struct module {
    struct module *next, *next_in_bucket;
    uintptr_t start, end, bias; /* `end` is 0 once it is unloaded */
    uint32_t definition;
    unsigned last_roll_call;
};

static inline bool module_holds(const struct module *module, uintptr_t address)
{
    return module->start <= address && address < OBSERVE(module->end);
}

/* NULL if the address lies in none. */
const struct module *module_at(uintptr_t address);

/* False unless the address lies in a module that is known already. */
bool locate_known_address(uintptr_t address, struct journal_function *place);

/* Defines the module, if it is new. */
struct journal_function locate_address(uintptr_t address);

/* Changes when a library with known functions is unloaded: another may take its addresses. */
unsigned modules_unloaded(void);

/* The absolute path of the file that is mapped at `address`. */
bool mapped_file_path(uintptr_t address, char *path, size_t size);

/* The executable's DT_RUNPATH, or "". */
const char *program_run_path(void);

#endif
