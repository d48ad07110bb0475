/* The content of a DEFINITION_FACT: what the job summary needs from inside the process. */
#ifndef FURROW_JOURNAL_FACTS_H
#define FURROW_JOURNAL_FACTS_H

#include "base/cores.h"

#include <stddef.h>

#define LONGEST_FACT_TEXT 255U

/* A thread that has run and waited for less is not looked at when it ends. */
#define LEAST_BUSY_NS 10000000U

enum fact_kind {
    FACT_PROCESS, /* struct fact_process, less the unused part of its values */
    FACT_MPI,     /* struct fact_mpi */
    /* A pinned thread that has ended has a node of each of these two under its root. */
    FACT_CORES, /* struct fact_cores. `calls` is its run_ns, `ticks` its wait_ns. */
    FACT_LIFE,  /* only the kind. `calls` is its age_ns, `ticks` the time of its end. */
};

static const struct stored_variable {
    const char *name, *scheduler, *witness;
} stored_variables[] = {
#define VARIABLE(name, scheduler, witness) {name, scheduler, witness},
#include "journal/variables.def"
#undef VARIABLE
};

#define STORED_VARIABLE_COUNT (sizeof stored_variables / sizeof *stored_variables)

struct fact_process {
    uint32_t kind;
    uint32_t pid; /* a forked child also has its ancestors' definitions */
    uint32_t program_module, online_cores;
    uint32_t is_preloaded, unused;
    struct cores cores;
    char variables[STORED_VARIABLE_COUNT * (LONGEST_FACT_TEXT + 1)]; /* each NAME=VALUE and a NUL */
};

struct fact_mpi {
    uint32_t kind;
    char version[LONGEST_FACT_TEXT + 1]; /* as MPI_Get_library_version() starts */
};

struct fact_cores {
    uint32_t kind, unused;
    struct cores cores;
};

#endif
