#include "finish/id_maps.h"

#include "finish/gpu_parts.h"
#include "finish/threads.h"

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

enum { MAPPING_COUNT = sizeof mappings / sizeof *mappings };

struct map_writer {
    OTF2_Archive *archive;
    OTF2_CommRef first_team;
    OTF2_IdMap *maps[MAPPING_COUNT]; /* NULL where no id changes */
    bool has_maps, has_failed;
};

static void add_pair(struct map_writer *it, OTF2_IdMap **map, uint32_t from, uint32_t to)
{
    if (from == to || it->has_failed)
        return;
    *map = *map ? *map : OTF2_IdMap_Create(OTF2_ID_MAP_SPARSE, 64);
    it->has_failed = !*map || OTF2_IdMap_AddIdPair(*map, from, to);
    it->has_maps = true;
}

static void make_maps(struct map_writer *it, const struct member *member)
{
    const struct id_map *teams = &member->maps[TABLE_TEAMS];
    for (size_t i = 0; i < MAPPING_COUNT; i++) {
        const struct id_map *map = &member->maps[mappings[i].table];
        it->maps[i] = NULL;
        for (uint32_t id = 0; id < map->count; id++)
            add_pair(it, &it->maps[i], map->first + id, map->ids[id]);
        for (uint32_t id = 0;
             mappings[i].type == OTF2_MAPPING_COMM && id < teams->first + teams->count; id++)
            add_pair(it, &it->maps[i], FIRST_TEAM_IN_EVENTS + id,
                     it->first_team + (id < teams->first ? id : teams->ids[id - teams->first]));
    }
}

static void free_maps(struct map_writer *it)
{
    for (size_t i = 0; i < MAPPING_COUNT; i++)
        if (it->maps[i])
            OTF2_IdMap_Free(it->maps[i]);
    it->has_maps = false;
}

static void write_maps_to(struct map_writer *it, OTF2_LocationRef location)
{
    if (!it->has_maps || it->has_failed)
        return;
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(it->archive, location);
    it->has_failed = !writer;
    for (size_t i = 0; !it->has_failed && i < MAPPING_COUNT; i++)
        it->has_failed =
            it->maps[i] && OTF2_DefWriter_WriteMappingTable(writer, mappings[i].type, it->maps[i]);
    it->has_failed = it->has_failed || OTF2_Archive_CloseDefWriter(it->archive, writer);
}

static void write_thread_maps(struct map_writer *it, const struct member *member,
                              const struct profile_process *process)
{
    make_maps(it, member);
    for (uint32_t i = 0; i < process->thread_count; i++)
        write_maps_to(it, process->threads[i].location);
    free_maps(it);
}

/* A stream knows one window, which is none of MPI's. */
static void write_stream_maps(struct map_writer *it, struct member member,
                              const struct profile_gpu *gpu, uint32_t window)
{
    member.maps[TABLE_WINDOWS] = (struct id_map){OWN_GPU_WINDOW, 1, &window};
    make_maps(it, &member);
    for (uint32_t i = 0; i < gpu->stream_count; i++)
        write_maps_to(it, gpu->streams[i].location);
    free_maps(it);
}

bool write_id_maps(const struct part *run, OTF2_Archive *archive)
{
    struct map_writer writer = {archive, .first_team = first_team_communicator(run)};
    uint32_t gpu_window = part_table_size(run, TABLE_WINDOWS);
    for (uint32_t i = 0; !writer.has_failed && i < run->member_count; i++) {
        const struct profile_process *process = &run->profile.processes[i];
        if (run->members[i].has_trace)
            write_thread_maps(&writer, &run->members[i], process);
        if (streams_in_trace(run, i))
            write_stream_maps(&writer, run->members[i], &process->gpu, gpu_window++);
    }
    return !writer.has_failed;
}

uint32_t longest_id_map(const struct part *run)
{
    uint32_t longest = 0;
    for (uint32_t i = 0; i < run->member_count; i++)
        for (enum table table = 0; table < TABLE_COUNT; table++)
            longest = MAX(longest, run->members[i].maps[table].count);
    return longest + part_table_size(run, TABLE_TEAMS);
}
