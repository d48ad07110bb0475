/* What mpirun or srun tells a process about its siblings, before any MPI_Init. */
#ifndef FURROW_RUNTIME_LAUNCHER_H
#define FURROW_RUNTIME_LAUNCHER_H

#include <stdint.h>

struct launch {
    uint32_t rank, ranks;
    char job[96]; /* for people; fit for a file name */
    uint64_t key; /* the same for all ranks of this launch, and for no other */
};

/* False if no known launcher started this process. */
bool launcher_detect(struct launch *launch);

#endif
