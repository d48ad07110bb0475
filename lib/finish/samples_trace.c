/* The monitor's samples in the trace, laid out as Score-P lays out asynchronous metrics: a
 * location of their own, a class for each series, and an instance that says what it is about. */
#include "finish/samples.h"

#include "base/memory.h"

#include <stdlib.h>

/* Events name a series by its index in the process; a mapping table leads to its instance. */
bool write_samples(const struct conversion *conversion, struct window window, OTF2_Archive *archive)
{
    const struct journal *journal = conversion->journal;
    struct profile_facts *facts = &conversion->process->facts;
    if (!conversion->reading_count)
        return true;
    uint32_t last_thread =
        journal->thread_count ? journal->threads[journal->thread_count - 1].about.number : 0;
    facts->location_count = 0; /* a first try may have found too little room */
    free(facts->location);
    facts->location = NULL;
    struct monitor_location *own = APPEND(facts->location, facts->location_count);
    own->location = ((uint64_t)last_thread + 1) << 32 | journal->identity->number;
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, own->location);
    for (size_t i = 0; writer && i < conversion->reading_count; i++) {
        const struct monitor_reading *reading = &conversion->readings[i];
        if (reading->ticks >= window.from && reading->ticks <= window.to &&
            OTF2_EvtWriter_Metric(writer, NULL, journal_time(journal, reading->ticks),
                                  reading->series, 1, &(OTF2_Type){OTF2_TYPE_DOUBLE},
                                  &(OTF2_MetricValue){.floating_point = reading->value}))
            return false;
    }
    return writer && !OTF2_EvtWriter_GetNumberOfEvents(writer, &own->events) &&
           !OTF2_Archive_CloseEvtWriter(archive, writer) &&
           archive_add_empty_definitions(archive, own->location);
}

struct metric_definer {
    struct definer *definer;
    OTF2_MetricRef next_metric;
    OTF2_MetricMemberRef first_member;
    struct keys names;
    OTF2_MetricRef *classes; /* by name */
    uint32_t class_count;
};

static OTF2_MetricRef class_of(struct metric_definer *it, const struct profile_facts *facts,
                               const struct monitor_series *series)
{
    static const OTF2_MetricMode modes[] = {[SERIES_LEVEL] = OTF2_METRIC_ABSOLUTE_POINT,
                                            [SERIES_TOTAL] = OTF2_METRIC_ACCUMULATED_START,
                                            [SERIES_SHARE] = OTF2_METRIC_ABSOLUTE_NEXT};
    struct definer *definer = it->definer;
    const char *text = facts->names[series->name];
    uint32_t index = keys_add(&it->names, text, strlen(text));
    if (index < it->class_count)
        return it->classes[index];
    OTF2_MetricMemberRef member = it->first_member + index;
    OTF2_StringRef name = definer_string(definer, text);
    OTF2_StringRef none = definer_string(definer, "");
    OTF2_StringRef unit = definer_string(definer, facts->names[series->unit]);
    definer_check(definer, OTF2_GlobalDefWriter_WriteMetricMember(
                               definer->writer, member, name, none, OTF2_METRIC_TYPE_OTHER,
                               modes[series->mode], OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, unit));
    definer_check(definer, OTF2_GlobalDefWriter_WriteMetricClass(
                               definer->writer, it->next_metric, 1, &member,
                               OTF2_METRIC_ASYNCHRONOUS, OTF2_RECORDER_KIND_ABSTRACT));
    return *APPEND(it->classes, it->class_count) = it->next_metric++;
}

static bool write_map(OTF2_Archive *archive, OTF2_LocationRef location, const uint32_t *instances,
                      uint32_t count)
{
    OTF2_IdMap *map = OTF2_IdMap_CreateFromUint32Array(count, instances, false);
    OTF2_DefWriter *writer = map ? OTF2_Archive_GetDefWriter(archive, location) : NULL;
    bool written = writer && !OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_METRIC, map) &&
                   !OTF2_Archive_CloseDefWriter(archive, writer);
    OTF2_IdMap_Free(map);
    return written;
}

static void define_monitor(struct metric_definer *it, const struct profile_facts *facts,
                           struct seat seat)
{
    struct definer *definer = it->definer;
    const struct monitor_location *own = facts->location;
    definer_check(definer, OTF2_GlobalDefWriter_WriteLocation(
                               definer->writer, own->location, definer_string(definer, "Monitor"),
                               OTF2_LOCATION_TYPE_METRIC, own->events, seat.group));
    uint32_t *instances = allocate(facts->series_count, sizeof *instances);
    for (uint32_t i = 0; i < facts->series_count; i++) {
        bool is_of_node = facts->series[i].is_of_node;
        OTF2_MetricRef class = class_of(it, facts, &facts->series[i]);
        instances[i] = it->next_metric++;
        definer_check(definer,
                      OTF2_GlobalDefWriter_WriteMetricInstance(
                          definer->writer, instances[i], class, own->location,
                          is_of_node ? OTF2_SCOPE_SYSTEM_TREE_NODE : OTF2_SCOPE_LOCATION_GROUP,
                          is_of_node ? seat.host : seat.group));
    }
    definer->has_failed |=
        !write_map(definer->archive, own->location, instances, facts->series_count);
    free(instances);
}

void define_samples(struct definer *definer, const struct seat *seats, OTF2_MetricRef metric,
                    OTF2_MetricMemberRef member)
{
    const struct part *run = definer->run;
    struct metric_definer it = {definer, metric, .first_member = member};
    for (uint32_t i = 0; i < run->member_count && !definer->has_failed; i++)
        if (run->members[i].has_trace && run->profile.processes[i].facts.location_count)
            define_monitor(&it, &run->profile.processes[i].facts, seats[i]);
    keys_free(&it.names);
    free(it.classes);
}
