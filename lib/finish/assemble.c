#include "finish/assemble.h"

#include "base/files.h"
#include "base/memory.h"
#include "finish/archive.h"
#include "finish/conversion.h"
#include "finish/definitions.h"
#include "finish/groups.h"
#include "report/report.h"

#include <stdlib.h>

static void note_absentees(const struct assembly *assembly, struct part *run, uint32_t unreadable,
                           const struct error *cause)
{
    struct profile_process *first = &run->profile.processes[0];
    uint32_t missing = survey_missing_ranks(assembly->survey, run->profile.ranks);
    if (unreadable)
        add_note(first, "Processes left out because their journals cannot be read: %u (%s).",
                 unreadable, cause->text);
    if (missing)
        add_note(first, "%u of the %u ranks that were launched left no journal.", missing,
                 run->profile.ranks);
    run->facts.needs_journal |= unreadable > 0;
    run->facts.lacks_messages |= unreadable || missing;
}

static bool gather(const struct assembly *assembly, const char *parts_directory, struct part *run,
                   struct error *error)
{
    const struct survey *survey = assembly->survey;
    uint32_t unreadable = 0;
    part_start(run, parts_directory);
    fail(error, "%s holds no journal: no process got as far as recording",
         assembly->journal_directory);
    for (uint32_t i = 0; i < survey->count; i++) {
        const struct profile *profile = &run->profile;
        if (profile->process_count &&
            survey->numbers[i] <= profile->processes[profile->process_count - 1].number)
            continue;
        struct part part;
        struct part_request request = {assembly->journal_directory, survey->numbers[i],
                                       parts_directory, assembly->wants_trace,
                                       .is_only_part = survey->count == 1};
        if (groups_load(&part, parts_directory, survey->numbers[i]) ||
            convert_journal(&part, &request, error))
            part_absorb(run, &part);
        else
            unreadable++;
    }
    if (run->member_count)
        note_absentees(assembly, run, unreadable, error);
    return run->member_count;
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

/* The few files that the definitions add join the many that are there, not the other way round. */
static bool write_trace(const struct part *run, const char *directory, const char *parts_directory,
                        struct error *error)
{
    return write_definitions(run, directory, error) &&
           archive_move_files(directory, parts_directory, error) &&
           file_move(parts_directory, RESULT_EVENTS, directory, RESULT_EVENTS, error);
}

bool assemble(const struct assembly *assembly, struct part *run, struct error *error)
{
    char *parts_directory = format_text("%s/" JOURNAL_PARTS, assembly->directory);
    bool written =
        gather(assembly, parts_directory, run, error) &&
        write_profile_and_report(&run->profile, assembly->directory, error) &&
        (!part_has_events(run) || write_trace(run, assembly->directory, parts_directory, error));
    free(parts_directory);
    return written;
}
