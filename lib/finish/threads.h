/* The trace's form of what journal/threads.h describes. */
#ifndef FURROW_FINISH_THREADS_H
#define FURROW_FINISH_THREADS_H

#include "finish/definer.h"
#include "finish/events.h"

/* For the types from RECORD_FIRST_THREAD on. False if the record makes no sense. */
bool write_thread_record(struct record_writer *writer, const struct event *event);

/* Comes after define_gpu(). */
void define_threading(struct definer *definer);

#endif
