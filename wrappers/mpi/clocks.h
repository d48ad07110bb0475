/* Ties each rank's ticks to the clock of the first rank that records. */
#ifndef FURROW_MPI_CLOCKS_H
#define FURROW_MPI_CLOCKS_H

/* Collective. */
void clocks_plan(void);

/* For all ranks at once, at the start and at the end. */
void clocks_align(void);

#endif
