/* What the wrappers of POSIX and stdio calls need beyond wrapper.h. The same rules hold. */
#ifndef FURROW_RUNTIME_WRAPPER_IO_H
#define FURROW_RUNTIME_WRAPPER_IO_H

#include "journal/io.h"
#include "runtime/wrapper.h"

/* Who is making a call. */
enum io_caller {
    CALLER_FURROW,
    CALLER_VFORK_CHILD,
    CALLER_NEW_CHILD, /* forked, and not recording yet */
    CALLER_PAUSED,
    CALLER_LIBRARY, /* MPI or a GPU's runtime, for ends of its own */
    CALLER_MPI_FILE_OPEN,
    CALLER_PROGRAM,
};

/* What one call did to one file. */
struct io_deed {
    uint32_t file;
    enum io_operation operation;
    uint64_t bytes;
};

#pragma GCC visibility push(default)

/* Makes a system call, and starts nothing. */
enum io_caller furrow_wrapper_io_caller(void);

/* The id of the file whose name has that length; of OTHER_FILES once there are too many. */
uint32_t furrow_wrapper_io_file(const struct journal_file *file, size_t length);

/* Returns when the call began: at `ticks`, or for 0 now. If it returns 0, the call is Furrow's own
 * or cannot be recorded, and is not to be left. */
uint64_t furrow_wrapper_io_enter(furrow_handle region, const void *caller, uint64_t ticks);

/* Credits the open call in the profile. */
void furrow_wrapper_io_tally(const struct io_deed *deed, uint64_t calls, uint64_t ticks);

void furrow_wrapper_io_record(uint64_t ticks, enum io_operation operation,
                              const struct record_transfer *transfer);

/* Ends the call that began at `start`: one tally, one record and the leave. */
void furrow_wrapper_io_leave(furrow_handle region, uint64_t start, const struct io_deed *deed,
                             const struct record_transfer *transfer);

/* Adds a whole call to the profile alone. It took the time since `start`, or for 0 none. False, and
 * nothing is done, unless the same call path has done the same to that file before. */
bool furrow_wrapper_io_count(furrow_handle region, const void *caller, uint64_t start,
                             const struct io_deed *deed);

#pragma GCC visibility pop

#endif
