/* The executable and the shared libraries that functions lie in. Call under a shield. */
#ifndef FURROW_RUNTIME_MODULES_H
#define FURROW_RUNTIME_MODULES_H

#include "runtime/definitions.h"

/* Defines the module, if it is new. */
struct journal_function locate_address(uintptr_t address);

/* Changes when a library with known functions is unloaded: another may take its addresses. */
unsigned modules_unloaded(void);

/* The absolute path of the file that is mapped at `address`. */
bool mapped_file_path(uintptr_t address, char *path, size_t size);

/* The executable's DT_RUNPATH, or "". */
const char *program_run_path(void);

#endif
