#include "finish/definitions.h"

#include "base/memory.h"
#include "finish/archive.h"
#include "trace/errors.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A definition must fit into one chunk. */
#define LONGEST_STRING (SMALL_CHUNK_BYTES / 2)
#define BYTES_A_LIST_ENTRY 12U

/* Viewers want the ids of each kind dense, ascending, and defined before use. */
struct definer {
    const struct merge *merge;
    OTF2_GlobalDefWriter *writer;
    struct keys strings;
    OTF2_GroupRef group_count;
    bool has_failed;
};

static void check(struct definer *definer, OTF2_ErrorCode code)
{
    definer->has_failed |= code != OTF2_SUCCESS;
}

static OTF2_StringRef string(struct definer *definer, const char *text)
{
    uint32_t known = definer->strings.count;
    uint32_t id = keys_add(&definer->strings, text, strnlen(text, LONGEST_STRING));
    if (id == known && !definer->has_failed)
        check(definer, OTF2_GlobalDefWriter_WriteString(definer->writer, id,
                                                        keys_get(&definer->strings, id)));
    return id;
}

static OTF2_StringRef own_string(struct definer *definer, char *text)
{
    OTF2_StringRef id = string(definer, text);
    free(text);
    return id;
}

static void define_clock(struct definer *definer)
{
    const struct profile *profile = &definer->merge->profile;
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (uint32_t i = 0; i < profile->process_count; i++) {
        start = MIN(start, profile->processes[i].start_ns);
        end = MAX(end, profile->processes[i].start_ns + profile->processes[i].wall_ns);
    }
    check(definer, OTF2_GlobalDefWriter_WriteClockProperties(definer->writer, NS_PER_SECOND, start,
                                                             end - start + 1, start));
}

/* Their texts are the first strings, so that a mark's number is its string id. */
static void define_marks(struct definer *definer)
{
    for (uint32_t i = 0; i < definer->merge->marks.count; i++)
        string(definer, keys_get(&definer->merge->marks, i));
    check(definer,
          OTF2_GlobalDefWriter_WriteParameter(definer->writer, MARK_PARAMETER,
                                              string(definer, "mark"), OTF2_PARAMETER_TYPE_STRING));
}

static void define_tree_node(struct definer *definer, uint32_t id, const char *name)
{
    bool is_root = id == 0;
    OTF2_StringRef class = string(definer, is_root ? "machine" : "node");
    check(definer, OTF2_GlobalDefWriter_WriteSystemTreeNode(
                       definer->writer, id, string(definer, name), class,
                       is_root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : 0));
    check(definer,
          OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
              definer->writer, id,
              is_root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY));
}

static void define_processes(struct definer *definer)
{
    const struct profile *profile = &definer->merge->profile;
    struct keys hosts = {0};
    define_tree_node(definer, 0, "machine");
    for (uint32_t i = 0; i < profile->process_count; i++) {
        const struct profile_process *process = &profile->processes[i];
        uint32_t known = hosts.count;
        uint32_t host = keys_add(&hosts, process->host, strlen(process->host));
        if (host == known)
            define_tree_node(definer, host + 1, process->host);
        check(definer,
              OTF2_GlobalDefWriter_WriteLocationGroup(
                  definer->writer, i,
                  own_string(definer, format_text("Process %u", process->number)),
                  OTF2_LOCATION_GROUP_TYPE_PROCESS, host + 1, OTF2_UNDEFINED_LOCATION_GROUP));
    }
    keys_free(&hosts);
}

/* A thread inherits its name, so one that equals the first thread's says nothing. */
static char *name_location(const struct profile_process *process,
                           const struct profile_thread *thread)
{
    if (thread->number == 0)
        return copy_text("Main thread");
    bool has_own_name = strcmp(thread->name, process->threads[0].name) != 0;
    return format_text(has_own_name ? "Thread %u (%s)" : "Thread %u", thread->number, thread->name);
}

static void define_locations(struct definer *definer)
{
    const struct merge *merge = definer->merge;
    for (uint32_t i = 0; i < merge->part_count; i++) {
        const struct profile_process *process = &merge->profile.processes[i];
        for (uint32_t t = 0; merge->parts[i].directory && t < process->thread_count; t++) {
            const struct profile_thread *thread = &process->threads[t];
            check(definer, OTF2_GlobalDefWriter_WriteLocation(
                               definer->writer, thread->location,
                               own_string(definer, name_location(process, thread)),
                               OTF2_LOCATION_TYPE_CPU_THREAD, thread->events, i));
        }
    }
}

static const struct {
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
} otf2_roles[] = {
    [ROLE_FUNCTION] = {OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [ROLE_USER] = {OTF2_REGION_ROLE_CODE, OTF2_PARADIGM_USER},
    [ROLE_ARTIFICIAL] = {OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM},
};

static void define_regions(struct definer *definer)
{
    const struct profile *profile = &definer->merge->profile;
    for (uint32_t i = 0; i < profile->region_count; i++) {
        const struct profile_region *region = &profile->regions[i];
        OTF2_StringRef name = string(definer, region->name);
        OTF2_StringRef mangled = string(definer, region->mangled);
        OTF2_StringRef file = *region->file ? string(definer, region->file) : OTF2_UNDEFINED_STRING;
        check(definer, OTF2_GlobalDefWriter_WriteRegion(
                           definer->writer, i, name, mangled, string(definer, ""),
                           otf2_roles[region->role].role, otf2_roles[region->role].paradigm,
                           OTF2_REGION_FLAG_NONE, file, region->line, 0));
    }
}

/* Vampir takes its function groups from these. */
static void define_region_groups(struct definer *definer)
{
    const struct profile *profile = &definer->merge->profile;
    struct keys names = {0};
    struct group {
        uint64_t *members;
        uint32_t count;
    } *groups = allocate(profile->region_count, sizeof *groups);
    for (uint32_t i = 0; i < profile->region_count; i++) {
        const char *name = profile->regions[i].group;
        struct group *group = &groups[keys_add(&names, name, strlen(name))];
        *APPEND(group->members, group->count) = i;
    }
    for (uint32_t i = 0; i < names.count; i++) {
        OTF2_Paradigm paradigm = otf2_roles[profile->regions[groups[i].members[0]].role].paradigm;
        check(definer, OTF2_GlobalDefWriter_WriteGroup(
                           definer->writer, definer->group_count++,
                           string(definer, keys_get(&names, i)), OTF2_GROUP_TYPE_REGIONS, paradigm,
                           OTF2_GROUP_FLAG_NONE, groups[i].count, groups[i].members));
        free(groups[i].members);
    }
    free(groups);
    keys_free(&names);
}

static void define_counters(struct definer *definer)
{
    for (uint32_t id = 0; id < definer->merge->counters.count; id++) {
        OTF2_StringRef name = string(definer, keys_get(&definer->merge->counters, id));
        OTF2_StringRef none = string(definer, "");
        check(definer,
              OTF2_GlobalDefWriter_WriteMetricMember(
                  definer->writer, id, name, none, OTF2_METRIC_TYPE_USER,
                  OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, none));
        check(definer, OTF2_GlobalDefWriter_WriteMetricClass(definer->writer, id, 1, &id,
                                                             OTF2_METRIC_ASYNCHRONOUS,
                                                             OTF2_RECORDER_KIND_CPU));
    }
}

static bool write_global_definitions(const struct merge *merge, OTF2_Archive *archive)
{
    struct definer definer = {merge, .writer = OTF2_Archive_GetGlobalDefWriter(archive)};
    void (*const steps[])(struct definer *) = {
        define_clock,   define_marks,         define_processes, define_locations,
        define_regions, define_region_groups, define_counters,
    };
    for (size_t i = 0; definer.writer && !definer.has_failed && i < COUNT_OF(steps); i++)
        steps[i](&definer);
    keys_free(&definer.strings);
    return definer.writer && !definer.has_failed &&
           !OTF2_Archive_CloseGlobalDefWriter(archive, definer.writer);
}

static bool write_location_maps(const struct merged_part *part,
                                const struct profile_process *process, OTF2_Archive *archive)
{
    const OTF2_MappingType types[] = {OTF2_MAPPING_REGION, OTF2_MAPPING_METRIC,
                                      OTF2_MAPPING_STRING};
    const struct id_map *ids[] = {&part->regions, &part->counters, &part->marks};
    OTF2_IdMap *maps[COUNT_OF(types)]; /* NULL where no id changes */
    for (size_t i = 0; i < COUNT_OF(types); i++)
        maps[i] = ids[i]->count ? OTF2_IdMap_CreateFromUint32Array(ids[i]->count, ids[i]->ids, true)
                                : NULL;
    bool written = true;
    for (uint32_t thread = 0; written && thread < process->thread_count; thread++) {
        OTF2_DefWriter *writer =
            OTF2_Archive_GetDefWriter(archive, process->threads[thread].location);
        written = writer;
        for (size_t i = 0; written && i < COUNT_OF(types); i++)
            written = !maps[i] || !OTF2_DefWriter_WriteMappingTable(writer, types[i], maps[i]);
        written = written && !OTF2_Archive_CloseDefWriter(archive, writer);
    }
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (maps[i])
            OTF2_IdMap_Free(maps[i]);
    return written;
}

static bool write_local_definitions(const struct merge *merge, OTF2_Archive *archive)
{
    bool written = !OTF2_Archive_OpenDefFiles(archive);
    for (uint32_t i = 0; written && i < merge->part_count; i++)
        if (merge->parts[i].directory)
            written = write_location_maps(&merge->parts[i], &merge->profile.processes[i], archive);
    return written && !OTF2_Archive_CloseDefFiles(archive);
}

static uint64_t definition_chunk_size(const struct merge *merge)
{
    uint64_t locations = 0;
    uint64_t longest_list = MAX(merge->profile.region_count, merge->counters.count);
    for (uint32_t i = 0; i < merge->part_count; i++) {
        locations += merge->profile.processes[i].thread_count;
        if (i > 0)
            longest_list = MAX(longest_list, merge->parts[i].marks.count);
    }
    return MIN(MAX(MAX(longest_list, locations) * BYTES_A_LIST_ENTRY, SMALL_CHUNK_BYTES),
               OTF2_CHUNK_SIZE_MAX);
}

bool write_definitions(const struct merge *merge, const char *directory, struct error *error)
{
    OTF2_Archive *archive =
        archive_create(directory, merge->chunk_size, definition_chunk_size(merge));
    bool written = archive && !OTF2_Archive_SetCreator(archive, "Furrow " FURROW_VERSION) &&
                   write_local_definitions(merge, archive) &&
                   write_global_definitions(merge, archive) && !OTF2_Archive_Close(archive);
    return (written && !trace_has_error()) ||
           fail(error, "cannot write the trace: %s", trace_last_error());
}
