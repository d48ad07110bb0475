#include "finish/id_maps.h"

#include "base/memory.h"
#include "finish/gpu_parts.h"
#include "finish/threads.h"

#include <stdlib.h>
#include <sys/param.h>

/* Events do not refer to the tables that have no entry here. */
static const struct {
    enum table table;
    OTF2_MappingType type;
} mappings[] = {
    {TABLE_REGIONS, OTF2_MAPPING_REGION},     {TABLE_MARKS, OTF2_MAPPING_STRING},
    {TABLE_COUNTERS, OTF2_MAPPING_METRIC},    {TABLE_GROUPS, OTF2_MAPPING_GROUP},
    {TABLE_COMMUNICATORS, OTF2_MAPPING_COMM}, {TABLE_WINDOWS, OTF2_MAPPING_RMA_WIN},
    {TABLE_FILES, OTF2_MAPPING_IO_HANDLE},    {TABLE_PATHS, OTF2_MAPPING_IO_FILE},
};

/* From one location's ids to the run's. */
struct pairs {
    struct pair {
        uint32_t from, to;
    } *list;
    uint32_t count;
};

static OTF2_ErrorCode add_pair(OTF2_IdMap **map, uint32_t from, uint32_t to)
{
    if (from == to)
        return OTF2_SUCCESS;
    *map = *map ? *map : must(OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 64));
    return OTF2_IdMap_AddIdPair(*map, from, to);
}

/* Opens the location's writer if it is the first table in which an id changes. */
static bool write_table(OTF2_Archive *archive, OTF2_DefWriter **writer, OTF2_LocationRef location,
                        OTF2_MappingType type, const struct id_map *ids, struct pairs more)
{
    OTF2_IdMap *map = NULL;
    bool is_sound = true;
    for (uint32_t i = 0; is_sound && i < ids->count; i++)
        is_sound = !add_pair(&map, ids->first + i, ids->ids[i]);
    for (uint32_t i = 0; is_sound && i < more.count; i++)
        is_sound = !add_pair(&map, more.list[i].from, more.list[i].to);
    if (!map)
        return is_sound;
    *writer = *writer ? *writer : OTF2_Archive_GetDefWriter(archive, location);
    is_sound = is_sound && *writer && !OTF2_DefWriter_WriteMappingTable(*writer, type, map);
    OTF2_IdMap_Free(map);
    return is_sound;
}

static bool write_maps(OTF2_Archive *archive, OTF2_LocationRef location,
                       const struct member *member, struct pairs teams)
{
    OTF2_DefWriter *writer = NULL;
    bool is_written = true;
    for (size_t i = 0; is_written && i < COUNT_OF(mappings); i++)
        is_written = write_table(archive, &writer, location, mappings[i].type,
                                 &member->maps[mappings[i].table],
                                 mappings[i].type == OTF2_MAPPING_COMM ? teams : (struct pairs){});
    return is_written && (!writer || !OTF2_Archive_CloseDefWriter(archive, writer));
}

/* By thread, only the teams that it is in: nested regions can make thousands of both. */
static struct pairs *find_teams(const struct part *run, uint32_t member, OTF2_CommRef first_team)
{
    const struct profile_process *process = &run->profile.processes[member];
    const struct id_map *map = &run->members[member].maps[TABLE_TEAMS];
    struct pairs *teams = allocate(process->thread_count, sizeof *teams);
    struct keys threads = {};
    for (uint32_t i = 0; i < process->thread_count; i++)
        keys_add(&threads, &process->threads[i].location, sizeof(uint64_t));
    for (uint32_t id = 0; id < map->first + map->count; id++) {
        uint32_t position = id < map->first ? id : map->ids[id - map->first];
        const char *entry = keys_get(&run->tables[TABLE_TEAMS], position);
        for (size_t at = sizeof(uint64_t); at < keys_size(&run->tables[TABLE_TEAMS], position);
             at += sizeof(uint64_t)) {
            uint32_t thread = keys_find(&threads, entry + at, sizeof(uint64_t));
            if (thread != KEY_ABSENT)
                *APPEND(teams[thread].list, teams[thread].count) =
                    (struct pair){FIRST_TEAM_IN_EVENTS + id, first_team + position};
        }
    }
    keys_free(&threads);
    return teams;
}

static bool write_thread_maps(OTF2_Archive *archive, const struct part *run, uint32_t member,
                              OTF2_CommRef first_team)
{
    const struct profile_process *process = &run->profile.processes[member];
    struct pairs *teams = find_teams(run, member, first_team);
    bool is_written = true;
    for (uint32_t i = 0; i < process->thread_count; i++) {
        is_written = is_written && write_maps(archive, process->threads[i].location,
                                              &run->members[member], teams[i]);
        free(teams[i].list);
    }
    free(teams);
    return is_written;
}

/* A stream knows one window, which is none of MPI's. */
static bool write_stream_maps(OTF2_Archive *archive, struct member member,
                              const struct profile_gpu *gpu, uint32_t window)
{
    member.maps[TABLE_WINDOWS] = (struct id_map){OWN_GPU_WINDOW, 1, &window};
    bool is_written = true;
    for (uint32_t i = 0; is_written && i < gpu->stream_count; i++)
        is_written = write_maps(archive, gpu->streams[i].location, &member, (struct pairs){});
    return is_written;
}

bool write_id_maps(const struct part *run, OTF2_Archive *archive)
{
    OTF2_CommRef first_team = first_team_communicator(run);
    uint32_t gpu_window = part_table_size(run, TABLE_WINDOWS);
    bool is_written = true;
    for (uint32_t i = 0; is_written && i < run->member_count; i++) {
        is_written = !run->members[i].has_trace || write_thread_maps(archive, run, i, first_team);
        if (is_written && streams_in_trace(run, i))
            is_written = write_stream_maps(archive, run->members[i], &run->profile.processes[i].gpu,
                                           gpu_window++);
    }
    return is_written;
}

uint32_t longest_id_map(const struct part *run)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < run->member_count; i++)
        for (enum table table = 0; table < TABLE_COUNT; table++)
            longest = MAX(longest, run->members[i].maps[table].count);
    return longest + part_table_size(run, TABLE_TEAMS);
}
