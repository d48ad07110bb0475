/* What the job summary knows of a process. Starts zeroed; its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_FACTS_H
#define FURROW_PROFILE_FACTS_H

#include <stdint.h>

struct profile_facts {
    char **names;
    uint32_t name_count;
};

#endif
