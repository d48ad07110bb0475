#include "finish/threads.h"

bool write_thread_record(struct record_writer *writer, const struct event *event)
{
    (void)writer, (void)event;
    return false;
}

void define_threading(struct definer *definer)
{
    (void)definer;
}
