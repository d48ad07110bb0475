/* What a process read and wrote. Starts zeroed; its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_IO_H
#define FURROW_PROFILE_IO_H

#include <stdint.h>

struct profile_io {
    char **names;
    uint32_t name_count;
};

#endif
