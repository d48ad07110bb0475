#include "finish/finish.h"

#include "base/files.h"
#include "base/memory.h"
#include "finish/announce.h"
#include "finish/assemble.h"
#include "finish/conversion.h"
#include "finish/groups.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DELETED_JOURNAL RESULT_JOURNAL ".deleted"

/* A killed process takes a moment to go, and may have left its own finishing under way. */
#define GRACE_ATTEMPTS 40
#define GRACE_MICROSECONDS 50000

struct site {
    const char *directory;
    char *journal;
    int descriptor; /* of the journal directory; its lock orders the finishers on one host */
    struct survey survey;
};

static void site_open(struct site *site, const char *directory)
{
    *site = (struct site){directory, .journal = format_text("%s/" RESULT_JOURNAL, directory)};
    site->descriptor = open(site->journal, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void site_close(struct site *site)
{
    if (site->descriptor >= 0)
        close(site->descriptor);
    survey_free(&site->survey);
    free(site->journal);
}

static void resurvey(struct site *site)
{
    survey_free(&site->survey);
    survey_take(&site->survey, site->journal);
}

/* Of an earlier try at this same run. The anchor goes first, so no reader finds half a trace. */
static void remove_earlier_trace(const char *directory)
{
    remove_in(directory, RESULT_ANCHOR);
    remove_in(directory, RESULT_DEFINITIONS);
    remove_in(directory, RESULT_EVENTS);
}

static bool install_result(const char *work, const char *directory, struct error *error)
{
    static const char *const names[] = {RESULT_EVENTS, RESULT_DEFINITIONS, RESULT_ANCHOR,
                                        RESULT_REPORT, RESULT_PROFILE};
    remove_earlier_trace(directory);
    bool installed = true;
    for (size_t i = 0; installed && i < COUNT_OF(names); i++)
        installed = file_move(work, names[i], directory, names[i], error);
    return installed;
}

/* The rename is the moment at which the run counts as finished. */
static bool delete_journal(const struct site *site, struct error *error)
{
    struct journal_identity *locals = NULL;
    size_t local_count = 0;
    for (uint32_t i = 0; i < site->survey.count; i++) {
        struct journal_identity identity;
        if (log_identify(site->journal, site->survey.numbers[i], &identity, error) &&
            identity.local_path[0])
            *APPEND(locals, local_count) = identity;
    }
    bool deleted =
        file_move(site->directory, RESULT_JOURNAL, site->directory, DELETED_JOURNAL, error);
    for (size_t i = 0; deleted && i < local_count; i++)
        live_remove_local(&locals[i]);
    free(locals);
    /* Twice, as a mirror may just be writing its last copy. */
    if (!remove_in(site->directory, DELETED_JOURNAL))
        remove_in(site->directory, DELETED_JOURNAL);
    return deleted;
}

/* While a writer may be left, the result is provisional, and nothing of the journal is touched.
 * Otherwise the parts go first, in one step: after a kill none is found without its files. */
static bool write_result(const struct site *site, bool is_final, bool is_quiet, struct error *error)
{
    char *work = format_text("%s/%s", site->journal, is_final ? "work" : "provisional");
    remove_tree(work);
    if (is_final) {
        unlinkat(site->descriptor, JOURNAL_RESERVE, 0);
        remove_earlier_trace(site->directory);
    }
    struct part run = {};
    bool written =
        (mkdir(work, 0777) == 0 || fail(error, "cannot write to %s: %m", site->journal)) &&
        (!is_final || file_move(site->journal, JOURNAL_PARTS, work, JOURNAL_PARTS, error)) &&
        assemble(&(struct assembly){site->journal, &site->survey, work, true}, &run, error) &&
        (file_exists(site->directory, RESULT_JOURNAL) ||
         fail(error, "the run has finished by itself meanwhile")) &&
        install_result(work, site->directory, error);
    remove_tree(work);
    if (written && is_final && !run.facts.needs_journal)
        written = delete_journal(site, error);
    if (written)
        announce_result(&run, site->directory, is_quiet);
    part_free(&run);
    free(work);
    return written;
}

static bool close_run(const struct site *site)
{
    int marker =
        openat(site->descriptor, JOURNAL_CLOSED, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (marker >= 0)
        close(marker);
    return marker >= 0 || errno != EEXIST;
}

static bool others_are_done(struct site *site, const struct journal_identity *self)
{
    resurvey(site);
    return site->survey.count && !survey_missing_ranks(&site->survey, self->ranks) &&
           survey_find_writer(&site->survey, site->journal, self->number, false,
                              &(struct journal_identity){}) == WRITER_GONE;
}

/* Creating the marker elects one of several last processes. If one joins just then, the marker
 * is withdrawn, and since that one may have lost the election meanwhile, it is held again. */
static bool becomes_merger(struct site *site, const struct journal_identity *self)
{
    while (others_are_done(site, self) && close_run(site)) {
        if (others_are_done(site, self))
            return true;
        unlinkat(site->descriptor, JOURNAL_CLOSED, 0);
    }
    return false;
}

static bool leave_part(const struct site *site, const char *parts, uint32_t number,
                       struct error *error)
{
    char *path = group_path(parts, 0, number);
    struct part part;
    struct part_request request = {site->journal, number, parts, .wants_trace = true};
    bool left = convert_journal(&part, &request, error) && part_save(&part, path, error);
    part_free(&part);
    free(path);
    return left;
}

/* A survey asks about every process, so the ranks of a large job wait for the tree instead. */
static bool finish_as(struct site *site, const struct journal_identity *self, bool is_quiet,
                      struct error *error)
{
    flock(site->descriptor, LOCK_SH);
    bool is_large = self->ranks > GROUP_FAN_IN;
    bool merges = !is_large && becomes_merger(site, self);
    if (!merges) {
        char *parts = format_text("%s/" JOURNAL_PARTS, site->journal);
        bool has_left_part = leave_part(site, parts, self->number, error);
        merges = has_left_part && (!is_large || groups_climb(parts, self->number, self->ranks)) &&
                 becomes_merger(site, self);
        free(parts);
        if (!has_left_part)
            return false;
    }
    if (!merges && !is_quiet && self->ranks == 1 && self->number == 0)
        announce_waiting(site->directory);
    if (!merges)
        return true;
    flock(site->descriptor, LOCK_EX);
    return !file_exists(site->directory, RESULT_JOURNAL) ||
           write_result(site, true, is_quiet, error);
}

bool finish_process(const char *directory, uint32_t number, bool is_quiet, struct error *error)
{
    struct site site;
    site_open(&site, directory);
    struct journal_identity self;
    bool finished = log_identify(site.journal, number, &self, error) &&
                    finish_as(&site, &self, is_quiet, error);
    site_close(&site);
    return finished;
}

bool finish_after_exec(const char *directory, uint32_t number, bool is_quiet, struct error *error)
{
    char *path = format_text("%s/" RESULT_JOURNAL, directory);
    struct journal journal;
    bool is_open = journal_open(&journal, path, number, error);
    bool is_left = is_open && journal.status->writer_gone && !journal.status->ending;
    bool is_empty = is_left;
    for (uint32_t i = 0; is_empty && i < journal.thread_count; i++)
        is_empty = journal.threads[i].about.device;
    if (is_empty)
        journal_delete(&journal, path);
    if (is_open)
        journal_close(&journal);
    free(path);
    return !is_left || is_empty || finish_process(directory, number, is_quiet, error);
}

/* Returns with the lock held. */
static enum writer_state wait_for_writers(struct site *site, struct journal_identity *found)
{
    for (int attempt = 1;; attempt++) {
        flock(site->descriptor, LOCK_EX);
        resurvey(site);
        enum writer_state writer =
            survey_find_writer(&site->survey, site->journal, NO_ID, true, found);
        if (writer == WRITER_GONE && site->survey.count) {
            close_run(site);
            resurvey(site);
            writer = survey_find_writer(&site->survey, site->journal, NO_ID, true, found);
            if (writer != WRITER_GONE)
                unlinkat(site->descriptor, JOURNAL_CLOSED, 0);
        }
        if (writer != WRITER_ALIVE || attempt == GRACE_ATTEMPTS)
            return writer;
        flock(site->descriptor, LOCK_UN);
        usleep(GRACE_MICROSECONDS);
    }
}

/* Nothing is touched in a directory that only looks like a run's. */
static bool has_readable_log(const struct site *site, struct error *error)
{
    struct journal_identity identity;
    for (uint32_t i = 0; i < site->survey.count; i++)
        if (log_identify(site->journal, site->survey.numbers[i], &identity, error))
            return true;
    return false;
}

static bool recover_at(struct site *site, struct error *error)
{
    struct journal_identity found;
    resurvey(site);
    if (site->survey.count && !has_readable_log(site, error) &&
        file_exists(site->directory, RESULT_JOURNAL))
        return false;
    enum writer_state writer = wait_for_writers(site, &found);
    if (!file_exists(site->directory, RESULT_JOURNAL) &&
        file_exists(site->directory, RESULT_PROFILE)) {
        remove_in(site->directory, DELETED_JOURNAL);
        announce_nothing_to_do(site->directory);
        return true;
    }
    if (site->descriptor < 0)
        return access(site->directory, X_OK) == 0
                   ? fail(error, "%s is not a result directory of Furrow's", site->directory)
                   : fail(error, "cannot open %s: %m", site->directory);
    if (writer == WRITER_ALIVE)
        return fail(error,
                    "%s is in use: pid %u is still running. `furrow report` shows its state so far",
                    site->directory, found.pid);
    if (!site->survey.count)
        return fail(error, "%s holds no journal: no process got as far as recording",
                    site->journal);
    if (!write_result(site, writer == WRITER_GONE, false, error))
        return false;
    if (writer == WRITER_UNKNOWN)
        announce_unknown_writer(&found, site->journal);
    return true;
}

bool finish_killed_run(const char *directory, struct error *error)
{
    struct site site;
    site_open(&site, directory);
    bool finished = recover_at(&site, error);
    site_close(&site);
    return finished;
}
