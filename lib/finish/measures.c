#include "finish/measures.h"

#include "base/memory.h"
#include "counters/counters.h"
#include "finish/call_tree.h"
#include "finish/samples.h"

#include <stdlib.h>
#include <string.h>

/* The reader has checked that all three are there. */
static void split_texts(const char *content, char *texts[3])
{
    texts[0] = (char *)content + 1;
    for (int i = 1; i < 3; i++)
        texts[i] = texts[i - 1] + strlen(texts[i - 1]) + 1;
}

/* The root's node for the counter at this place of a record. NULL if the thread has none. */
static const struct journal_node *
latest_of(const struct journal *journal, const struct journal_thread_view *thread, uint32_t place)
{
    uint32_t node = NODE_FIRST_CALL + place;
    return node < thread->about.node_count && thread->nodes[node].parent == NODE_ROOT &&
                   journal->definitions[thread->nodes[node].region]->kind == DEFINITION_MEASURE
               ? &thread->nodes[node]
               : NULL;
}

static bool has_counted(const struct journal *journal, uint32_t place)
{
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        const struct journal_node *latest = latest_of(journal, &journal->threads[i], place);
        if (latest && latest->calls)
            return true;
    }
    return false;
}

static void mark_as_never_registered(struct conversion *conversion, const char *content)
{
    char *texts[3];
    split_texts(content, texts);
    char *why = "the program never registered it, or it never counted; check the spelling";
    profile_add_counter(&conversion->part->profile,
                        &(struct profile_counter){texts[0], texts[1], why, false});
    add_note(conversion->process, "%s is missing: %s.", texts[0], why);
}

/* Returns a bit for each place of a record that has a counter which the program knew. */
static uint32_t find_real_counters(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    uint32_t real = 0, place = 0;
    for (const struct journal_node *latest;
         place < LIMIT_MEASURES && (latest = latest_of(journal, journal->threads, place));
         place++) {
        const char *content = definition_content(journal->definitions[latest->region]);
        if (*content & MEASURE_IS_LATE && !has_counted(journal, place))
            mark_as_never_registered(conversion, content);
        else
            real |= UINT32_C(1) << place;
    }
    conversion->recorded_measures = place;
    return real;
}

/* The entry is their definitions, behind a NUL that tells it from the name of a user's counter. */
static struct measures add_metric_class(struct conversion *conversion,
                                        const struct journal_thread_view *thread, uint32_t real)
{
    const struct journal *journal = conversion->journal;
    const struct journal_node *first = latest_of(journal, thread, 0);
    struct measures kept = {};
    if (!first || first->ticks == MEASURES_FAILED || thread->about.device)
        return kept;
    char *entry = NULL;
    size_t size = 0;
    (void)APPEND(entry, size);
    for (uint32_t place = 0; place < conversion->recorded_measures; place++) {
        const struct journal_node *latest = latest_of(journal, thread, place);
        if (!latest || latest->ticks == MEASURE_LOST || !(real >> place & 1))
            continue;
        const struct journal_definition *definition = journal->definitions[latest->region];
        for (uint32_t at = 0; at < definition->size; at++)
            *APPEND(entry, size) = ((const char *)definition_content(definition))[at];
        kept.places[kept.count++] = (uint8_t)place;
    }
    if (kept.count)
        kept.metric = keys_add(&conversion->part->tables[TABLE_COUNTERS], entry, size);
    free(entry);
    return kept;
}

void name_measures(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct profile *profile = &conversion->part->profile;
    for (uint32_t id = 0; id < journal->definition_count; id++) {
        const char *content = definition_content(journal->definitions[id]);
        uint32_t kind = journal->definitions[id]->kind;
        char *texts[3];
        if (kind == DEFINITION_MEASURE || kind == DEFINITION_FORMULA)
            split_texts(content, texts);
        if (kind == DEFINITION_MEASURE)
            conversion->table_ids[id] = profile_add_counter(
                profile, &(struct profile_counter){texts[0], texts[1], texts[2],
                                                   *content & MEASURE_IS_ESTIMATE});
        else if (kind == DEFINITION_FORMULA)
            profile_add_metric(profile, &(struct profile_metric){texts[0], texts[1], texts[2]});
    }
    uint32_t real = journal->thread_count ? find_real_counters(conversion) : 0;
    conversion->measures = allocate(journal->thread_count, sizeof *conversion->measures);
    for (uint32_t i = 0; i < journal->thread_count; i++)
        conversion->measures[i] = add_metric_class(conversion, &journal->threads[i], real);
}

static void add_column(const struct conversion *conversion, const struct journal_thread_view *from,
                       const uint32_t *places, struct profile_thread *thread,
                       const struct journal_node *latest)
{
    uint64_t *totals = allocate(thread->node_count, sizeof *totals);
    for (uint32_t i = NODE_FIRST_CALL; i < from->about.node_count; i++) {
        const struct journal_node *node = &from->nodes[i];
        if (node->region != latest->region || node->parent < NODE_FIRST_CALL ||
            from->nodes[node->parent].parent == NODE_OVERFLOW ||
            conversion->is_folded[from->nodes[node->parent].region])
            continue;
        totals[places[node->parent]] += stopwatch_read(node->ticks, latest->calls);
    }
    keep_children_within_parents(thread, totals, sizeof *totals);
    *APPEND(thread->columns, thread->column_count) =
        (struct profile_column){conversion->table_ids[latest->region], totals};
}

void convert_measures(const struct conversion *conversion, const struct journal_thread_view *from,
                      const uint32_t *places, struct profile_thread *thread)
{
    const struct measures *kept = measures_of(conversion, from);
    for (uint32_t i = 0; i < kept->count; i++)
        add_column(conversion, from, places, thread,
                   latest_of(conversion->journal, from, kept->places[i]));
}

/* The entry is its name, perhaps followed by a NUL and its unit. Not only CPU threads record it. */
static void define_user_counter(struct definer *definer, OTF2_MetricRef id,
                                OTF2_MetricMemberRef member, const char *entry, size_t size)
{
    OTF2_StringRef name = definer_string(definer, entry);
    OTF2_StringRef none = definer_string(definer, "");
    OTF2_StringRef unit =
        strlen(entry) < size ? definer_string(definer, entry + strlen(entry) + 1) : none;
    definer_check(definer,
                  OTF2_GlobalDefWriter_WriteMetricMember(
                      definer->writer, member, name, none, OTF2_METRIC_TYPE_USER,
                      OTF2_METRIC_ABSOLUTE_POINT, OTF2_TYPE_DOUBLE, OTF2_BASE_DECIMAL, 0, unit));
    definer_check(definer, OTF2_GlobalDefWriter_WriteMetricClass(definer->writer, id, 1, &member,
                                                                 OTF2_METRIC_ASYNCHRONOUS,
                                                                 OTF2_RECORDER_KIND_UNKNOWN));
}

/* As Score-P writes them. Returns the number of members. */
static uint8_t define_measures(struct definer *definer, OTF2_MetricRef id,
                               OTF2_MetricMemberRef first, const char *next, const char *end)
{
    OTF2_MetricMemberRef members[LIMIT_MEASURES];
    uint8_t count = 0;
    for (; next < end; count++) {
        char *texts[3];
        split_texts(next, texts);
        OTF2_StringRef name = definer_string(definer, texts[0]);
        OTF2_StringRef description =
            definer_string(definer, *next & MEASURE_IS_ESTIMATE ? "estimate: multiplexed" : "");
        OTF2_StringRef unit = definer_string(definer, *texts[1] ? texts[1] : "#");
        OTF2_MetricType type = strncmp(texts[0], RUSAGE_PREFIX, strlen(RUSAGE_PREFIX)) == 0
                                   ? OTF2_METRIC_TYPE_RUSAGE
                                   : OTF2_METRIC_TYPE_PAPI;
        members[count] = first + count;
        definer_check(definer, OTF2_GlobalDefWriter_WriteMetricMember(
                                   definer->writer, members[count], name, description, type,
                                   OTF2_METRIC_ACCUMULATED_START, OTF2_TYPE_UINT64,
                                   OTF2_BASE_DECIMAL, 0, unit));
        next = texts[2] + strlen(texts[2]) + 1;
    }
    definer_check(definer, OTF2_GlobalDefWriter_WriteMetricClass(
                               definer->writer, id, count, members, OTF2_METRIC_SYNCHRONOUS_STRICT,
                               OTF2_RECORDER_KIND_CPU));
    return count;
}

void define_metrics(struct definer *definer, const struct seat *seats)
{
    const struct keys *table = &definer->run->tables[TABLE_COUNTERS];
    OTF2_MetricMemberRef member_count = 0;
    for (uint32_t id = 0; id < table->count; id++) {
        const char *entry = keys_get(table, id);
        if (*entry || !keys_size(table, id))
            define_user_counter(definer, id, member_count++, entry, keys_size(table, id));
        else
            member_count +=
                define_measures(definer, id, member_count, entry + 1, entry + keys_size(table, id));
    }
    define_samples(definer, seats, table->count, member_count);
}
