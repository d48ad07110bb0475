#include "finish/merge.h"

#include "base/files.h"
#include "base/memory.h"
#include "finish/definitions.h"
#include "report/report.h"

#include <stdlib.h>
#include <string.h>

static struct id_map absorb_texts(struct keys *whole, const struct keys *part)
{
    struct id_map map = {allocate(part->count, sizeof *map.ids), part->count};
    for (uint32_t i = 0; i < part->count; i++)
        map.ids[i] = keys_add(whole, keys_get(part, i), strlen(keys_get(part, i)));
    return map;
}

void merge_add(struct merge *merge, struct part *part)
{
    struct merged_part *merged = APPEND(merge->parts, merge->part_count);
    merged->regions.count = part->profile.region_count;
    merged->regions.ids = profile_absorb(&merge->profile, &part->profile);
    merged->counters = absorb_texts(&merge->counters, &part->counters);
    merged->marks = absorb_texts(&merge->marks, &part->marks);
    if (part->has_trace) {
        merged->directory = copy_text(part->directory);
        merge->chunk_size = part->chunk_size;
    }
    merge->needs_journal |= part->needs_journal;
    part_free(part);
}

bool merge_has_events(const struct merge *merge)
{
    for (uint32_t i = 0; i < merge->part_count; i++)
        for (uint32_t thread = 0; thread < merge->profile.processes[i].thread_count; thread++)
            if (merge->profile.processes[i].threads[thread].events)
                return true;
    return false;
}

static bool take_event_files(const struct merged_part *part, const struct profile_process *process,
                             const char *directory, struct error *error)
{
    bool taken = true;
    for (uint32_t i = 0; part->directory && taken && i < process->thread_count; i++) {
        char *from = part_event_file(part->directory, process->threads[i].location);
        char *to = part_event_file(directory, process->threads[i].location);
        taken = rename(from, to) == 0 || fail(error, "cannot move %s: %m", from);
        free(from);
        free(to);
    }
    return taken;
}

static bool write_trace(struct merge *merge, const char *directory, struct error *error)
{
    bool written = write_definitions(merge, directory, error);
    for (uint32_t i = 0; written && i < merge->part_count; i++)
        written =
            take_event_files(&merge->parts[i], &merge->profile.processes[i], directory, error);
    return written;
}

static bool write_profile_and_report(const struct profile *profile, const char *directory,
                                     struct error *error)
{
    char *profile_path = format_text("%s/" RESULT_PROFILE, directory);
    char *report_path = format_text("%s/" RESULT_REPORT, directory);
    struct draft report;
    bool written =
        profile_write(profile, profile_path, error) && draft_open(&report, report_path, error);
    if (written) {
        report_write_default(report.stream, profile);
        written = draft_commit(&report, error);
    }
    free(profile_path);
    free(report_path);
    return written;
}

bool merge_write(struct merge *merge, const char *directory, struct error *error)
{
    return write_profile_and_report(&merge->profile, directory, error) &&
           (!merge_has_events(merge) || write_trace(merge, directory, error));
}

void merge_free(struct merge *merge)
{
    for (struct merged_part *part = merge->parts; part < merge->parts + merge->part_count; part++) {
        free(part->directory);
        free(part->regions.ids);
        free(part->counters.ids);
        free(part->marks.ids);
    }
    free(merge->parts);
    profile_free(&merge->profile);
    keys_free(&merge->counters);
    keys_free(&merge->marks);
}
