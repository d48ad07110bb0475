#include "finish/assemble.h"

#include "base/memory.h"

#include <stdlib.h>
#include <unistd.h>

static bool get_part(const struct assembly *assembly, uint32_t number, struct part *part,
                     struct error *error)
{
    char *left = part_directory(assembly->journal_directory, number);
    char *own = part_directory(assembly->directory, number);
    struct part_request request = {assembly->journal_directory, number, own, assembly->wants_trace,
                                   .is_only_part = assembly->survey->count == 1};
    bool has_part =
        (assembly->takes_parts && part_load(part, left)) || part_make(part, &request, error);
    free(left);
    free(own);
    return has_part;
}

static void note_missing_ranks(const struct assembly *assembly, struct profile_process *first)
{
    struct journal_identity identity;
    int log = log_open(assembly->journal_directory, first->number, &identity, &(struct error){0});
    if (log < 0)
        return;
    close(log);
    uint32_t missing = survey_missing_ranks(assembly->survey, identity.ranks);
    if (missing)
        add_note(first, "%u of the %u ranks that were launched left no journal.", missing,
                 identity.ranks);
}

bool assemble(const struct assembly *assembly, struct merge *merge, struct error *error)
{
    uint32_t unreadable = 0;
    struct error cause;
    fail(&cause, "%s holds no journal: no process got as far as recording",
         assembly->journal_directory);
    for (uint32_t i = 0; i < assembly->survey->count; i++) {
        struct part part;
        if (get_part(assembly, assembly->survey->numbers[i], &part, &cause))
            merge_add(merge, &part);
        else
            unreadable++;
    }
    if (!merge->part_count) {
        *error = cause;
        return false;
    }
    struct profile_process *first = &merge->profile.processes[0];
    if (unreadable)
        add_note(first, "Processes left out because their journals cannot be read: %u (%s).",
                 unreadable, cause.text);
    merge->needs_journal |= unreadable > 0;
    note_missing_ranks(assembly, first);
    return merge_write(merge, assembly->directory, error);
}
