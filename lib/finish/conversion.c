#include "finish/conversion.h"

#include "base/memory.h"
#include "finish/call_tree.h"
#include "finish/facts.h"
#include "finish/gpu_parts.h"
#include "finish/heap.h"
#include "finish/io.h"
#include "finish/measures.h"
#include "finish/regions.h"
#include "finish/samples.h"
#include "finish/summary.h"
#include "finish/tallies.h"
#include "finish/threads.h"
#include "finish/timeline.h"

#include <stdlib.h>
#include <sys/stat.h>

void part_start(struct part *part, const char *parts_directory)
{
    char *path = format_text("%s/" SHARED_PART, parts_directory);
    part_load(part, path);
    free(path);
}

static void add_member(struct conversion *conversion)
{
    struct part *part = conversion->part;
    convert_call_trees(conversion);
    convert_tallies(conversion);
    convert_gpu(conversion);
    convert_parallel_regions(conversion);
    convert_io(conversion);
    convert_heap(conversion);
    summarize_process(conversion);
    convert_facts(conversion);
    for (uint32_t i = 0; i < conversion->journal->thread_count; i++)
        free(conversion->places[i]);
    free((void *)conversion->places);
    find_rosters(conversion);
    struct member member = {.has_trace = conversion->request->wants_trace &&
                                         conversion->journal->identity->trace &&
                                         convert_timeline(conversion)};
    free(conversion->rosters.list);
    if (!member.has_trace)
        keys_free(&part->tables[TABLE_TEAMS]);
    separate_streams(conversion);
    part->facts.lacks_messages |= !member.has_trace;
    for (enum table table = 0; table < TABLE_COUNT; table++)
        member.maps[table].first = part_table_size(part, table);
    *APPEND(part->members, part->member_count) = member;
}

static bool convert(struct part *part, const struct part_request *request, bool only_names,
                    struct error *error)
{
    struct journal journal;
    *part = (struct part){};
    if (!journal_open(&journal, request->journal_directory, request->number, error))
        return false;
    mkdir(request->parts_directory, 0777);
    part_start(part, request->parts_directory);
    part->facts.needs_journal = journal.damaged;
    part->profile.ranks = journal.identity->ranks;
    struct profile nobody = {};
    struct profile *owner = only_names ? &nobody : &part->profile;
    struct conversion conversion = {request, &journal, part,
                                    .process = APPEND(owner->processes, owner->process_count)};
    name_definitions(&conversion);
    name_measures(&conversion);
    if (!only_names) {
        read_samples(&conversion, &journal);
        add_member(&conversion);
    }
    profile_free(&nobody);
    free(conversion.readings);
    free(conversion.measures);
    free(conversion.is_folded);
    free(conversion.region_ids);
    free(conversion.table_ids);
    journal_close(&journal);
    return true;
}

bool convert_journal(struct part *part, const struct part_request *request, struct error *error)
{
    return convert(part, request, false, error);
}

bool share_definitions(const char *directory, uint32_t number, struct error *error)
{
    char *journal = format_text("%s/" RESULT_JOURNAL, directory);
    char *parts = format_text("%s/" JOURNAL_PARTS, journal);
    char *path = format_text("%s/" SHARED_PART, parts);
    struct part part;
    bool shared = convert(&part, &(struct part_request){journal, number, .parts_directory = parts},
                          true, error) &&
                  part_save(&part, path, error);
    part_free(&part);
    free(path);
    free(parts);
    free(journal);
    return shared;
}
