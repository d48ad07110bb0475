/* Each case is a function, so that its name is in the trace. A wrong result ends the job. */
#ifndef CASES_H
#define CASES_H

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNTRACED __attribute__((no_instrument_function))
#define EXPECT(condition) expect(condition, #condition, __LINE__)
#define WORLD MPI_COMM_WORLD

static int rank, ranks;

UNTRACED static inline void expect(int holds, const char *condition, int line)
{
    if (!holds) {
        fprintf(stderr, "rank %d, line %d: not true: %s\n", rank, line, condition);
        abort();
    }
}

UNTRACED static inline void learn_rank(void)
{
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
}

#endif
