/* File access that does not allocate, for use inside the traced program too. */
#ifndef FURROW_BASE_KERNEL_H
#define FURROW_BASE_KERNEL_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to size - 1 bytes and ends them with a NUL. Returns their number, 0 on failure. */
size_t read_small_file(const char *path, char *text, size_t size);

/* All of it or false; errno is ENODATA if the file ends first. */
bool read_at(int descriptor, void *bytes, size_t size, uint64_t offset);

/* Bytes that this user may still write beside `path`; UINT64_MAX if the file system cannot say. */
uint64_t free_space(const char *path);

#endif
