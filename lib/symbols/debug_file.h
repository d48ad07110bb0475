/* Finds separate debug files where gdb does, on local paths only. A file counts only if its build
 * id or checksum matches. Both functions return NULL, or a file for the caller to elf_end(). */
#ifndef FURROW_SYMBOLS_DEBUG_FILE_H
#define FURROW_SYMBOLS_DEBUG_FILE_H

#include <elfutils/libdw.h>

/* The debug file of the module at `path`. Sets `found_path`, for the caller to free. */
Elf *debug_file_open(Elf *module, const char *path, char **found_path);

/* The file into which dwz moved what `dwarf`, read from `path`, shares with other modules. */
Elf *debug_file_open_shared(Dwarf *dwarf, const char *path);

#endif
