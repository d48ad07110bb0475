/* Whole-file operations for Furrow's own executables. */
#ifndef FURROW_BASE_FILES_H
#define FURROW_BASE_FILES_H

#include "base/error.h"

#include <stdio.h>

/* The content of a regular file, NUL-terminated, for the caller to free. `size` may be NULL. */
char *file_read(const char *path, size_t *size, struct error *error);

/* A file that appears under its name whole or not at all. */
struct draft {
    FILE *stream;
    char *path, *temporary_path;
};

bool draft_open(struct draft *draft, const char *path, struct error *error);
bool draft_commit(struct draft *draft, struct error *error);

/* A missing source counts as moved. */
bool file_move(const char *from_directory, const char *from_name, const char *to_directory,
               const char *to_name, struct error *error);

/* TMPDIR, or /tmp. */
const char *temporary_directory(void);

bool file_exists(const char *directory, const char *name);

/* Follows no links. A missing path counts as removed. */
bool remove_tree(const char *path);
bool remove_in(const char *directory, const char *name);

#endif
