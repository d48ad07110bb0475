#include "finish/definitions.h"

#include "base/memory.h"
#include "finish/gpu_parts.h"
#include "finish/id_maps.h"
#include "finish/measures.h"
#include "finish/mpi.h"
#include "finish/threads.h"
#include "trace/errors.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MAIN_THREAD_NAME "Main thread"
#define BYTES_A_LIST_ENTRY 12U

static void define_clock(struct definer *definer)
{
    const struct profile *profile = &definer->run->profile;
    uint64_t start = UINT64_MAX;
    uint64_t end = 0;
    for (uint32_t i = 0; i < profile->process_count; i++) {
        start = MIN(start, profile->processes[i].start_ns);
        end = MAX(end, profile->processes[i].start_ns + profile->processes[i].wall_ns);
    }
    definer_check(definer, OTF2_GlobalDefWriter_WriteClockProperties(
                               definer->writer, NS_PER_SECOND, start, end - start + 1, start));
}

/* Their texts are the first strings, so that a mark's number is its string id. */
static void define_marks(struct definer *definer)
{
    for (uint32_t i = 0; i < definer->run->tables[TABLE_MARKS].count; i++)
        definer_string(definer, keys_get(&definer->run->tables[TABLE_MARKS], i));
    definer_check(definer, OTF2_GlobalDefWriter_WriteParameter(definer->writer, MARK_PARAMETER,
                                                               definer_string(definer, "mark"),
                                                               OTF2_PARAMETER_TYPE_STRING));
}

static void define_tree_node(struct definer *definer, uint32_t id, const char *name)
{
    bool is_root = id == 0;
    OTF2_StringRef class = definer_string(definer, is_root ? "machine" : "node");
    definer_check(definer, OTF2_GlobalDefWriter_WriteSystemTreeNode(
                               definer->writer, id, definer_string(definer, name), class,
                               is_root ? OTF2_UNDEFINED_SYSTEM_TREE_NODE : 0));
    definer_check(definer, OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
                               definer->writer, id,
                               is_root ? OTF2_SYSTEM_TREE_DOMAIN_MACHINE
                                       : OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY));
}

/* A thread inherits its name, so one that equals the first thread's says nothing. */
static char *name_location(const struct profile_process *process,
                           const struct profile_thread *thread)
{
    if (thread->number == 0)
        return copy_text(MAIN_THREAD_NAME);
    bool has_own_name = strcmp(thread->name, process->threads[0].name) != 0;
    return format_text(has_own_name ? "Thread %u (%s)" : "Thread %u", thread->number, thread->name);
}

struct placer {
    struct definer *definer;
    struct keys hosts;
    OTF2_LocationGroupRef group_count;
};

static void define_location(struct placer *placer, uint64_t location, char *name, uint64_t events)
{
    struct definer *definer = placer->definer;
    definer_check(definer, OTF2_GlobalDefWriter_WriteLocation(
                               definer->writer, location, definer_own_string(definer, name),
                               OTF2_LOCATION_TYPE_CPU_THREAD, events, placer->group_count - 1));
}

/* `process` is NULL for a rank without events. Communicators need its main thread all the same. */
static struct seat define_process(struct placer *placer, uint32_t number, const char *host,
                                  const struct profile_process *process)
{
    struct definer *definer = placer->definer;
    bool is_rank = definer->ranks > 1 && number < definer->ranks;
    uint32_t known = placer->hosts.count;
    uint32_t node = keys_add(&placer->hosts, host, strlen(host));
    if (node == known)
        define_tree_node(definer, node + 1, host);
    definer_check(definer,
                  OTF2_GlobalDefWriter_WriteLocationGroup(
                      definer->writer, placer->group_count++,
                      definer_own_string(
                          definer, format_text(is_rank ? "MPI Rank %u" : "Process %u", number)),
                      OTF2_LOCATION_GROUP_TYPE_PROCESS, node + 1, OTF2_UNDEFINED_LOCATION_GROUP));
    if (!process || !process->thread_count ||
        (number < definer->ranks && process->threads[0].number != 0)) {
        define_location(placer, number, copy_text(MAIN_THREAD_NAME), 0);
        definer->has_failed |= !archive_add_empty_events(definer->archive, number) ||
                               !archive_add_empty_definitions(definer->archive, number);
    }
    for (uint32_t i = 0; process && i < process->thread_count; i++)
        define_location(placer, process->threads[i].location,
                        name_location(process, &process->threads[i]), process->threads[i].events);
    return (struct seat){placer->group_count - 1, node + 1};
}

static void define_processes(struct definer *definer)
{
    const struct part *run = definer->run;
    struct placer placer = {.definer = definer};
    struct seat *seats = allocate(run->member_count, sizeof *seats);
    define_tree_node(definer, 0, "machine");
    for (uint32_t i = 0; i <= run->member_count; i++) {
        const struct profile_process *process =
            i < run->member_count ? &run->profile.processes[i] : NULL;
        while (placer.group_count <
               (process ? MIN(process->number, definer->ranks) : definer->ranks))
            define_process(&placer, placer.group_count, "unknown", NULL);
        if (process)
            seats[i] = define_process(&placer, process->number, process->host,
                                      run->members[i].has_trace ? process : NULL);
    }
    define_streams(definer, seats, (struct seat){placer.group_count, placer.hosts.count + 1});
    define_metrics(definer, seats);
    free(seats);
    keys_free(&placer.hosts);
}

static const struct {
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
} otf2_roles[] = {
#define ROLE(id, name, group, role, paradigm) {OTF2_REGION_ROLE_##role, OTF2_PARADIGM_##paradigm},
#include "base/roles.def"
#undef ROLE
};

static void define_regions(struct definer *definer)
{
    const struct profile *profile = &definer->run->profile;
    for (uint32_t i = 0; i < profile->region_count; i++) {
        const struct profile_region *region = &profile->regions[i];
        OTF2_StringRef name = definer_string(definer, region->name);
        OTF2_StringRef mangled = definer_string(definer, region->mangled);
        OTF2_StringRef file =
            *region->file ? definer_string(definer, region->file) : OTF2_UNDEFINED_STRING;
        definer_check(definer, OTF2_GlobalDefWriter_WriteRegion(
                                   definer->writer, i, name, mangled, definer_string(definer, ""),
                                   otf2_roles[region->role].role, otf2_roles[region->role].paradigm,
                                   OTF2_REGION_FLAG_NONE, file, region->line, 0));
    }
}

/* Vampir takes its function groups from these. */
static void define_region_groups(struct definer *definer)
{
    const struct profile *profile = &definer->run->profile;
    struct keys names = {};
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
        definer_check(definer,
                      OTF2_GlobalDefWriter_WriteGroup(
                          definer->writer, definer->group_count++,
                          definer_string(definer, keys_get(&names, i)), OTF2_GROUP_TYPE_REGIONS,
                          paradigm, OTF2_GROUP_FLAG_NONE, groups[i].count, groups[i].members));
        free(groups[i].members);
    }
    free(groups);
    keys_free(&names);
}

static bool write_global_definitions(const struct part *run, OTF2_Archive *archive)
{
    struct definer definer = {run, archive, OTF2_Archive_GetGlobalDefWriter(archive),
                              .ranks = run->profile.ranks};
    void (*const steps[])(struct definer *) = {
        define_clock, define_marks, define_processes, define_regions,
        define_mpi,   define_gpu,   define_threading, define_region_groups,
    };
    for (size_t i = 0; definer.writer && !definer.has_failed && i < COUNT_OF(steps); i++)
        steps[i](&definer);
    keys_free(&definer.strings);
    return definer.writer && !definer.has_failed &&
           !OTF2_Archive_CloseGlobalDefWriter(archive, definer.writer);
}

static uint64_t definition_chunk_size(const struct part *run)
{
    uint64_t locations = run->profile.ranks;
    for (uint32_t i = 0; i < run->member_count; i++)
        locations += run->profile.processes[i].thread_count + streams_in_trace(run, i);
    uint64_t longest_list = MAX(MAX(locations, run->profile.region_count), longest_id_map(run));
    return MIN(MAX(longest_list * BYTES_A_LIST_ENTRY, SMALL_CHUNK_BYTES), OTF2_CHUNK_SIZE_MAX);
}

bool write_definitions(const struct part *run, const char *directory, struct error *error)
{
    OTF2_Archive *archive =
        archive_create(directory, run->facts.chunk_size, definition_chunk_size(run), false);
    bool written = archive && !OTF2_Archive_SetCreator(archive, "Furrow " FURROW_VERSION) &&
                   !OTF2_Archive_SetBoolProperty(archive, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                                 !run->facts.lacks_messages, false) &&
                   write_id_maps(run, archive) && write_global_definitions(run, archive) &&
                   archive_close(archive);
    return written || fail(error, "cannot write the trace: %s", trace_last_error());
}
