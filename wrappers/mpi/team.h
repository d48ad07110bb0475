/* The wrappers' own communication, in MPI_Init and MPI_Finalize, on a communicator of their own.
 * Waiting yields the core: ranks that spin would slow down those that are measuring. */
#ifndef FURROW_MPI_TEAM_H
#define FURROW_MPI_TEAM_H

#include "library.h"

/* These five are collective over MPI_COMM_WORLD. */
void team_open(void);
void team_close(void);
void team_broadcast(uint32_t root, void *bytes, size_t size);
int64_t team_least(int64_t own);
uint64_t *team_gather(uint64_t own); /* one word for each rank, for the caller to free */

/* Valid from team_open() on. */
extern struct furrow_exchange team __attribute__((visibility("hidden")));

#endif
