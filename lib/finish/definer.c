#include "finish/definer.h"

#include <stdlib.h>
#include <string.h>

/* A definition must fit into one chunk. */
#define LONGEST_STRING (SMALL_CHUNK_BYTES / 2)

void definer_check(struct definer *definer, OTF2_ErrorCode code)
{
    definer->has_failed |= code != OTF2_SUCCESS;
}

OTF2_StringRef definer_string(struct definer *definer, const char *text)
{
    uint32_t known = definer->strings.count;
    uint32_t id = keys_add(&definer->strings, text, strnlen(text, LONGEST_STRING));
    if (id == known && !definer->has_failed)
        definer_check(definer, OTF2_GlobalDefWriter_WriteString(definer->writer, id,
                                                                keys_get(&definer->strings, id)));
    return id;
}

OTF2_StringRef definer_own_string(struct definer *definer, char *text)
{
    OTF2_StringRef id = definer_string(definer, text);
    free(text);
    return id;
}

OTF2_GroupRef definer_group(struct definer *definer, OTF2_GroupType type, OTF2_Paradigm paradigm,
                            const uint64_t *members, uint32_t count)
{
    definer_check(definer, OTF2_GlobalDefWriter_WriteGroup(
                               definer->writer, definer->group_count, definer_string(definer, ""),
                               type, paradigm, OTF2_GROUP_FLAG_NONE, count, members));
    return definer->group_count++;
}
