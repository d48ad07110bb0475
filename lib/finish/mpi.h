/* The OTF2 form of what journal/mpi.h describes. */
#ifndef FURROW_FINISH_MPI_H
#define FURROW_FINISH_MPI_H

#include "finish/definer.h"
#include "finish/events.h"

/* For the types from RECORD_FIRST_MPI on. False if the record makes no sense. */
bool write_mpi_record(struct record_writer *writer, const struct event *event);

/* Comes after the locations and before any other group. Entry i of TABLE_GROUPS,
 * TABLE_COMMUNICATORS, TABLE_WINDOWS and TABLE_FILES must become the group, communicator, window or
 * I/O handle i. */
void define_mpi(struct definer *definer);

#endif
