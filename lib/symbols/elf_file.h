/* An ELF file in memory. Its descriptor is closed at once: the traced program owns those. */
#ifndef FURROW_SYMBOLS_ELF_FILE_H
#define FURROW_SYMBOLS_ELF_FILE_H

#include "base/error.h"

#include <gelf.h>

/* For the caller to elf_end(). */
Elf *elf_file_open(const char *path, struct error *error);

bool elf_file_has_build_id(Elf *elf, const void *build_id, size_t size);
bool elf_file_has_section(Elf *elf, const char *name);

enum debug_info { DEBUG_INFO_NONE, DEBUG_INFO_PLAIN, DEBUG_INFO_COMPRESSED };

enum debug_info elf_file_debug_info(Elf *elf);

#endif
