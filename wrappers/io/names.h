/* The definitions of files. These keep errno, and give WRAPPER_NO_DEFINITION if there is no room.
 */
#ifndef FURROW_WRAPPERS_IO_NAMES_H
#define FURROW_WRAPPERS_IO_NAMES_H

#include "functions.h"

uint32_t file_named(const char *prefix, const char *rest);

/* `path` must be one that the kernel has accepted. No file system is asked. */
uint32_t file_at(int directory, const char *path);

/* As the kernel names it. */
uint32_t file_behind(int number);

/* Whether it is one of the kernel's own, in /proc or /sys. */
bool is_kernel_file(int number);

#endif
