#include "finish/id_maps.h"

#include <sys/param.h>

/* Events do not refer to the tables that have no entry here. */
static const struct {
    enum table table;
    OTF2_MappingType type;
} mappings[] = {
    {TABLE_REGIONS, OTF2_MAPPING_REGION},     {TABLE_MARKS, OTF2_MAPPING_STRING},
    {TABLE_COUNTERS, OTF2_MAPPING_METRIC},    {TABLE_GROUPS, OTF2_MAPPING_GROUP},
    {TABLE_COMMUNICATORS, OTF2_MAPPING_COMM}, {TABLE_WINDOWS, OTF2_MAPPING_RMA_WIN},
    {TABLE_FILES, OTF2_MAPPING_IO_HANDLE},
};

enum { MAPPING_COUNT = sizeof mappings / sizeof *mappings };

/* NULL if no id changes. */
static OTF2_IdMap *make_map(const struct id_map *map, bool *has_failed)
{
    OTF2_IdMap *made = NULL;
    for (uint32_t i = 0; i < map->count && !*has_failed; i++) {
        if (map->ids[i] == map->first + i)
            continue;
        made = made ? made : OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, map->count);
        *has_failed = !made || OTF2_IdMap_AddIdPair(made, map->first + i, map->ids[i]);
    }
    return made;
}

static bool write_maps_of(const struct member *member, const struct profile_process *process,
                          OTF2_Archive *archive)
{
    OTF2_IdMap *maps[MAPPING_COUNT];
    bool has_failed = false;
    bool has_maps = false;
    for (size_t i = 0; i < MAPPING_COUNT; i++) {
        maps[i] = make_map(&member->maps[mappings[i].table], &has_failed);
        has_maps |= maps[i] != NULL;
    }
    for (uint32_t thread = 0; has_maps && !has_failed && thread < process->thread_count; thread++) {
        OTF2_DefWriter *writer =
            OTF2_Archive_GetDefWriter(archive, process->threads[thread].location);
        has_failed = !writer;
        for (size_t i = 0; !has_failed && i < MAPPING_COUNT; i++)
            has_failed =
                maps[i] && OTF2_DefWriter_WriteMappingTable(writer, mappings[i].type, maps[i]);
        has_failed = has_failed || OTF2_Archive_CloseDefWriter(archive, writer);
    }
    for (size_t i = 0; i < MAPPING_COUNT; i++)
        if (maps[i])
            OTF2_IdMap_Free(maps[i]);
    return !has_failed;
}

bool write_id_maps(const struct part *run, OTF2_Archive *archive)
{
    bool written = true;
    for (uint32_t i = 0; written && i < run->member_count; i++)
        if (run->members[i].has_trace)
            written = write_maps_of(&run->members[i], &run->profile.processes[i], archive);
    return written;
}

uint32_t longest_id_map(const struct part *run)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < run->member_count; i++)
        for (enum table table = 0; table < TABLE_COUNT; table++)
            longest = MAX(longest, run->members[i].maps[table].count);
    return longest;
}
