#include "finish/mpi.h"

bool write_mpi_record(struct record_writer *writer, const struct event *event)
{
    (void)writer, (void)event;
    return false;
}
