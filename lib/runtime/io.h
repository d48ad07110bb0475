#ifndef FURROW_RUNTIME_IO_H
#define FURROW_RUNTIME_IO_H

#include "runtime/thread.h"

/* Whether it is that of a POSIX or stdio call. */
bool frame_is_io(const struct frame *frame);

#endif
