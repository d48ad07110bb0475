/* What a process allocated. Starts zeroed; its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_HEAP_H
#define FURROW_PROFILE_HEAP_H

#include <stdint.h>

struct profile_heap {
    char **names;
    uint32_t name_count;
};

#endif
