/* The profile's and the trace's form of what journal/io.h describes. */
#ifndef FURROW_FINISH_IO_H
#define FURROW_FINISH_IO_H

#include "finish/definer.h"
#include "finish/events.h"

/* While conversion->places is there. */
void convert_io(struct conversion *conversion);

/* For the types from RECORD_FIRST_IO on. False if the record makes no sense. */
bool write_io_record(struct record_writer *writer, const struct event *event);

/* Comes after define_mpi(). */
void define_io(struct definer *definer);

#endif
