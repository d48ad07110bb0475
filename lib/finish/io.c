#include "finish/io.h"

void convert_io(struct conversion *conversion)
{
    (void)conversion;
}

bool write_io_record(struct record_writer *writer, const struct event *event)
{
    (void)writer, (void)event;
    return false;
}

void define_io(struct definer *definer)
{
    (void)definer;
}
