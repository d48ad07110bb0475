/* What `furrow run` needs to know of the program that it is about to become. */
#ifndef FURROW_BIN_PROGRAM_H
#define FURROW_BIN_PROGRAM_H

#include "base/error.h"

struct program {
    char *path;
    char *mpi_library;   /* the file name of the MPI that it needs, however indirectly; or NULL */
    bool probes_for_mpi; /* by a weak symbol, which any wrapper would satisfy */
};

/* Finds it as a shell would. False if it is missing, or nothing can be preloaded into it. */
bool program_inspect(struct program *program, const char *name, struct error *error);

void program_free(struct program *program);

#endif
