#include "finish/definer.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

/* A definition must fit into one chunk, even if each byte becomes four. */
#define LONGEST_STRING (SMALL_CHUNK_BYTES / 5)

void definer_check(struct definer *definer, OTF2_ErrorCode code)
{
    definer->has_failed |= code != OTF2_SUCCESS;
}

OTF2_StringRef definer_string(struct definer *definer, const char *text)
{
    uint32_t known = definer->strings.count;
    uint32_t id = keys_add(&definer->strings, text, strnlen(text, LONGEST_STRING));
    if (id == known && !definer->has_failed) {
        /* Other readers stop at a name, such as a file's, that is not UTF-8. */
        char *valid = text_escape(keys_get(&definer->strings, id), TEXT_PLAIN);
        definer_check(definer, OTF2_GlobalDefWriter_WriteString(definer->writer, id, valid));
        free(valid);
    }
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
