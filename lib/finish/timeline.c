#include "finish/timeline.h"

#include "base/files.h"
#include "base/kernel.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "finish/events.h"
#include "finish/samples.h"
#include "journal/events.h"
#include "trace/errors.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define SMALLEST_RETRY_BYTES (16U << 10)
#define PROFILE_BYTES_A_NODE 32U

struct job {
    struct replay replay;
    OTF2_Archive *archive;
    bool has_failed;
    struct error error;
};

static void write_thread(void *argument, size_t index)
{
    struct job *job = argument;
    const struct conversion *conversion = job->replay.conversion;
    struct profile_thread *thread = &conversion->process->threads[index];
    if (OBSERVE(job->has_failed))
        return;
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(job->archive, thread->location);
    bool written =
        writer && replay_thread(&job->replay, &conversion->journal->threads[index], writer) &&
        !OTF2_EvtWriter_GetNumberOfEvents(writer, &thread->events) &&
        !OTF2_Archive_CloseEvtWriter(job->archive, writer) &&
        archive_add_empty_definitions(job->archive, thread->location) && !trace_has_error();
    if (!written && !__atomic_test_and_set(&job->has_failed, __ATOMIC_ACQ_REL))
        fail(&job->error, "%s", trace_last_error());
}

static void discard_event_files(const struct conversion *conversion, const char *directory)
{
    for (uint32_t i = 0; i < conversion->process->thread_count; i++) {
        /* Deleting would not free the space of a file that libotf2 has left open. */
        char *path = format_text("%s/" RESULT_EVENTS "/%" PRIu64 ".evt", directory,
                                 conversion->process->threads[i].location);
        (void)!truncate(path, 0);
        free(path);
        conversion->process->threads[i].events = 0;
    }
    keys_free(&conversion->part->tables[TABLE_MARKS]);
}

static size_t count_busy_threads(const struct journal *journal)
{
    size_t count = 0;
    for (uint32_t i = 0; i < journal->thread_count; i++)
        count +=
            journal_thread_words(&journal->threads[i]) * call_event_cost(0) > LARGE_CHUNK_BYTES;
    return count;
}

/* Each process has an archive of its own, of which only the files of its locations are kept. */
static bool write_event_files(struct job *job)
{
    const struct conversion *conversion = job->replay.conversion;
    const struct part_request *request = conversion->request;
    char *directory = format_text("%s/%u.archive", request->parts_directory, request->number);
    remove_tree(directory);
    job->archive = archive_create(directory, conversion->part->facts.chunk_size, SMALL_CHUNK_BYTES,
                                  count_busy_threads(conversion->journal) < count_cores());
    if (job->archive)
        run_in_parallel(conversion->process->thread_count, write_thread, job);
    bool written = !job->has_failed &&
                   ((job->archive && write_samples(conversion, job->replay.window, job->archive) &&
                     archive_close(job->archive)) ||
                    fail(&job->error, "%s", trace_last_error())) &&
                   archive_move_files(directory, request->parts_directory, &job->error);
    if (!written)
        discard_event_files(conversion, directory);
    remove_tree(directory);
    free(directory);
    return written;
}

static char *describe_bound(const struct journal_status *status)
{
    static const char *const names[] = {
        [BOUND_TRACE_LIMIT] = "trace_limit",
        [BOUND_JOB_LIMIT] = "this process's share of trace_job_limit",
        [BOUND_TRACE_LAST] = "trace_last",
        [BOUND_FREE_SPACE] = "all that fits into half of the free disk space",
    };
    if (status->bound == BOUND_WRITE_ERROR)
        return format_text("the journal could not be written (%s)", strerror(status->write_errno));
    if (status->bound >= COUNT_OF(names))
        return copy_text("it reached its size limit");
    return format_text("it reached %s (%s)", names[status->bound],
                       format_bytes(NUMBER_TEXT, status->trace_limit));
}

static char *note_cut(const struct conversion *conversion, const char *verb, uint64_t ticks,
                      const char *reason)
{
    const struct journal *journal = conversion->journal;
    uint64_t ns = journal_duration_ns(journal, ticks - journal->identity->start.ticks);
    return format_text("The timeline %s %s into the run: %s. The profile covers the whole run.",
                       verb, format_duration(NUMBER_TEXT, ns), reason);
}

/* `shortage` says why fewer bytes are allowed now than the run had planned for, or is NULL. */
static bool write_window(struct conversion *conversion, struct window window, const char *shortage,
                         struct error *error)
{
    const struct journal *journal = conversion->journal;
    struct window asked = window_asked_for(journal);
    char *bound = shortage ? copy_text(shortage) : describe_bound(journal->status);
    char *start_note = window.from == journal->identity->start.ticks
                           ? NULL
                           : note_cut(conversion, "starts", window.from,
                                      window.from == asked.from ? "trace_delay is set" : bound);
    char *end_note = window.to == journal->end_ticks
                         ? NULL
                         : note_cut(conversion, "ends", window.to,
                                    window.to == asked.to ? "trace_duration is over" : bound);
    struct job job = {.replay = {conversion, window, start_note, end_note,
                                 PTHREAD_MUTEX_INITIALIZER, 0, regions_in_timeline(conversion)}};
    bool written = write_event_files(&job);
    if (written && start_note)
        add_note(conversion->process, "%s", start_note);
    if (written && end_note)
        add_note(conversion->process, "%s", end_note);
    if (written && job.replay.damaged_buffers) {
        add_note(conversion->process,
                 "Damaged buffers of events left out of the timeline: %" PRIu64 ".",
                 job.replay.damaged_buffers);
        conversion->part->facts.needs_journal = true;
    }
    conversion->part->facts.lacks_messages |= start_note || end_note || job.replay.damaged_buffers;
    *error = job.error;
    free(job.replay.region_ids);
    free(bound);
    free(start_note);
    free(end_note);
    return written;
}

static uint64_t room_on_disk(const struct conversion *conversion)
{
    uint64_t for_profile = 0;
    for (uint32_t i = 0; i < conversion->process->thread_count; i++)
        for_profile += (uint64_t)conversion->process->threads[i].node_count * PROFILE_BYTES_A_NODE;
    uint64_t room = free_space(conversion->request->parts_directory);
    struct rlimit file_size;
    getrlimit(RLIMIT_FSIZE, &file_size);
    return MIN((room - MIN(room, for_profile)) / 2, file_size.rlim_cur);
}

static uint64_t bytes_of_busiest_thread(const struct journal *journal)
{
    uint64_t most = 0;
    for (uint32_t i = 0; i < journal->thread_count; i++)
        most = MAX(most, journal_thread_words(&journal->threads[i]));
    return most * call_event_cost(0);
}

bool convert_timeline(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct part_facts *facts = &conversion->part->facts;
    if (!journal->thread_count && !conversion->reading_count)
        return false;
    uint64_t busiest = bytes_of_busiest_thread(journal);
    bool is_small = conversion->request->is_only_part && busiest < 4 * LARGE_CHUNK_BYTES;
    facts->chunk_size = is_small ? SMALL_CHUNK_BYTES : LARGE_CHUNK_BYTES;
    const struct window planned =
        window_fit(conversion, window_recorded(journal), journal->status->trace_limit);

    /* A quota shows only when a write fails. */
    struct error error = {"there is no room on the disk"};
    for (uint64_t room = room_on_disk(conversion); room >= SMALLEST_RETRY_BYTES;
         room = MIN(room, busiest * journal->thread_count) / 2) {
        struct window window =
            room < journal->status->trace_limit ? window_fit(conversion, planned, room) : planned;
        bool is_short = window.from != planned.from || window.to != planned.to;
        facts->needs_journal |= is_short;
        if (write_window(conversion, window,
                         is_short ? "there was no room to write more of it" : NULL, &error))
            return true;
    }
    add_note(conversion->process, "The timeline could not be written: %s.", error.text);
    facts->needs_journal = true;
    return false;
}
