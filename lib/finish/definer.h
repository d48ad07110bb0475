/* Writes global definitions. Viewers want the ids of each kind dense, ascending, and defined
 * before use. */
#ifndef FURROW_FINISH_DEFINER_H
#define FURROW_FINISH_DEFINER_H

#include "finish/archive.h"
#include "finish/part.h"

struct definer {
    const struct part *run;
    OTF2_Archive *archive;
    OTF2_GlobalDefWriter *writer;
    struct keys strings;
    OTF2_GroupRef group_count;
    uint32_t ranks; /* Each has the location whose id is its rank, even if it left no journal. */
    bool has_failed;
};

void definer_check(struct definer *definer, OTF2_ErrorCode code);

/* Defines the string if it is new. */
OTF2_StringRef definer_string(struct definer *definer, const char *text);

/* The same, and frees the text. */
OTF2_StringRef definer_own_string(struct definer *definer, char *text);

/* A group without a name, such as a communicator's. */
OTF2_GroupRef definer_group(struct definer *definer, OTF2_GroupType type, OTF2_Paradigm paradigm,
                            const uint64_t *members, uint32_t count);

#endif
