/* The libraries that `furrow run` preloads and `furrow wrap` links. */
#ifndef FURROW_BIN_LIBRARIES_H
#define FURROW_BIN_LIBRARIES_H

#include "base/error.h"

struct wrapper {
    const char *name, *title;
    long abi_number;
};

/* One for each MPI. The default comes first, and the last has no name. */
extern const struct wrapper wrappers[];

/* Whether a library with this file name is part of an MPI. */
bool names_mpi(const char *file);

/* For a name such as libmpi.so.40. NULL, after a warning, if no wrappers fit. */
const struct wrapper *wrapper_for_library(const char *file);

/* For the caller to free. */
char *library_directory(struct error *error);

#endif
