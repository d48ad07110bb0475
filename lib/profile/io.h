/* What a process read and wrote. Starts zeroed; its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_IO_H
#define FURROW_PROFILE_IO_H

#include "base/io.h"

#include <stdint.h>

/* The calls of one call path, from one site, that did one thing to one file. Rows may repeat, and
 * add up. `thread` and `node` name the call, and like `site` may be PROFILE_NO_NODE. */
struct io_use {
    uint32_t file, operation;
    uint32_t thread, node, site;
    uint64_t calls, bytes, total_ns;
};

/* A `file` is an index into the names, and a `thread` one into the process's threads. */
struct profile_io {
    char **names;
    struct io_use *uses;
    uint32_t name_count, use_count;
};

#endif
