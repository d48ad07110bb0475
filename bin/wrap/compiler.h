/* Asks the compiler what it is. Nothing is cached: a question takes it a few milliseconds, and the
 * answer for an MPI compiler changes with the environment. */
#ifndef FURROW_BIN_WRAP_COMPILER_H
#define FURROW_BIN_WRAP_COMPILER_H

#include "job.h"

/* For nvcc, all but `is_nvcc` describe its host compiler. */
struct compiler {
    bool is_gcc, is_clang, is_nvcc;
    bool has_return_hook; /* -minstrument-return */
    bool is_32_bit;
};

/* `probe` is the path of probe.c. */
struct compiler compiler_identify(const struct job *job, const char *probe);

/* The real path of the MPI library that the job would link, for the caller to free; or NULL. */
char *compiler_find_mpi(const struct job *job, const struct compiler *compiler, const char *probe);

#endif
