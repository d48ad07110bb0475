/* Teams of threads in the trace, laid out as Score-P does it. */
#include "base/memory.h"
#include "finish/gpu_parts.h"
#include "finish/threads.h"

#include <stdlib.h>

static const struct model {
    OTF2_Paradigm paradigm;
    OTF2_ParadigmClass class;
    const char *name, *team;
    bool (*has_role)(enum region_role);
} models[] = {
    {OTF2_PARADIGM_OPENMP, OTF2_PARADIGM_CLASS_THREAD_FORK_JOIN, "OpenMP", "Thread team",
     role_is_openmp},
    {OTF2_PARADIGM_PTHREAD, OTF2_PARADIGM_CLASS_THREAD_CREATE_WAIT, "Pthread", "Pthread contingent",
     role_is_pthread},
};

struct entry {
    const struct model *model;
    uint64_t *words; /* for the caller to free */
    uint32_t count;  /* of the locations, which start at the second word */
};

static struct entry read_entry(const struct keys *table, uint32_t position)
{
    size_t size = keys_size(table, position);
    uint64_t *words = memcpy(allocate(size, 1), keys_get(table, position), size);
    return (struct entry){&models[words[0] == OTF2_PARADIGM_PTHREAD], words,
                          (uint32_t)(size / sizeof *words - 1)};
}

/* A team's members are positions in this list of all locations that the model has. */
static void define_locations(struct definer *definer, const struct model *model,
                             struct keys *positions)
{
    const struct keys *table = &definer->run->tables[TABLE_TEAMS];
    uint64_t *locations = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        struct entry entry = read_entry(table, i);
        for (uint32_t m = 1; entry.model == model && m <= entry.count; m++)
            if (keys_add(positions, &entry.words[m], sizeof *entry.words) == count)
                *APPEND(locations, count) = entry.words[m];
        free(entry.words);
    }
    if (count || profile_has_role(&definer->run->profile, model->has_role))
        definer_check(definer, OTF2_GlobalDefWriter_WriteParadigm(
                                   definer->writer, model->paradigm,
                                   definer_string(definer, model->name), model->class));
    if (count)
        definer_group(definer, OTF2_GROUP_TYPE_COMM_LOCATIONS, model->paradigm, locations, count);
    free(locations);
}

OTF2_CommRef first_team_communicator(const struct part *run)
{
    OTF2_CommRef first = part_table_size(run, TABLE_COMMUNICATORS);
    for (uint32_t member = 0; member < run->member_count; member++)
        first += streams_in_trace(run, member) > 0;
    return first;
}

static void declare_completeness(struct definer *definer)
{
    static const char *const properties[] = {"OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE",
                                             "OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE",
                                             "OTF2::THREAD_LOCK_EVENT_COMPLETE"};
    for (size_t i = 0; i < COUNT_OF(properties); i++)
        definer_check(definer,
                      OTF2_Archive_SetBoolProperty(definer->archive, properties[i],
                                                   !definer->run->facts.lacks_messages, false));
    definer_check(definer, OTF2_Archive_SetBoolProperty(
                               definer->archive, "OTF2::PTHREAD_LOCATION_REUSED", false, false));
}

void define_threading(struct definer *definer)
{
    const struct keys *table = &definer->run->tables[TABLE_TEAMS];
    struct keys positions[COUNT_OF(models)] = {};
    for (size_t i = 0; i < COUNT_OF(models); i++)
        define_locations(definer, &models[i], &positions[i]);
    OTF2_CommRef first = first_team_communicator(definer->run);
    for (uint32_t i = 0; i < table->count; i++) {
        struct entry it = read_entry(table, i);
        for (uint32_t m = 1; m <= it.count; m++)
            it.words[m] = keys_find(&positions[it.model - models], &it.words[m], sizeof *it.words);
        OTF2_GroupRef group = definer_group(definer, OTF2_GROUP_TYPE_COMM_GROUP, it.model->paradigm,
                                            it.words + 1, it.count);
        OTF2_StringRef name = definer_own_string(definer, format_text("%s %u", it.model->team, i));
        definer_check(definer,
                      OTF2_GlobalDefWriter_WriteComm(definer->writer, first + i, name, group,
                                                     OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
        free(it.words);
    }
    if (table->count)
        declare_completeness(definer);
    for (size_t i = 0; i < COUNT_OF(models); i++)
        keys_free(&positions[i]);
}
