#include "runtime/directory.h"

#include "base/kernel.h"
#include "runtime/launcher.h"
#include "runtime/monitor.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define RESERVE_BYTES (2U << 20)

enum outcome { JOINED, TAKEN, FAILED };

char result_directory[PATH_MAX];
char journal_directory[PATH_MAX];

/* These are static because the first hook may run on a small stack; process.lock guards them. */
static char wanted_directory[PATH_MAX];
static char scratch[PATH_MAX];
static uint32_t *next_free_number; /* shared by all forks of one process */

static struct launch launch;
static char run_key[32]; /* the name of an entry of the journal directory */

static const char *path_in(const char *directory, const char *name)
{
    return format_into(scratch, sizeof scratch, "%s/%s", directory, name) ? scratch : "";
}

static bool holds(const char *directory, const char *name)
{
    struct stat status;
    return lstat(path_in(directory, name), &status) == 0;
}

static bool holds_result(void)
{
    return holds(result_directory, RESULT_PROFILE) || holds(result_directory, RESULT_REPORT) ||
           holds(result_directory, RESULT_ANCHOR) || holds(result_directory, RESULT_EVENTS) ||
           holds(result_directory, RESULT_DEFINITIONS);
}

/* In UTC and by hand: even gmtime_r() loads the time zone, before the program can choose one. */
static void format_date(char *text, size_t size, uint64_t seconds)
{
    unsigned days = (unsigned)(seconds / 86400);
    unsigned clock = (unsigned)(seconds % 86400);
    unsigned year = 1970;
    unsigned month = 0;
    for (;;) {
        static const unsigned char lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
        unsigned length = lengths[month] + (month == 1 && __isleap(year));
        if (days < length)
            break;
        days -= length;
        month = (month + 1) % 12;
        year += month == 0;
    }
    format_into(text, size, "%u%02u%02uT%02u%02u%02uZ", year, month + 1, days + 1, clock / 3600,
                clock / 60 % 60, clock % 60);
}

static bool make_directories(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777);
        *slash = '/';
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

static bool choose_name(void)
{
    if (settings.output[0])
        format_into(result_directory, PATH_MAX, "%s", settings.output);
    else
        format_into(result_directory, PATH_MAX, "furrow-%.100s-%s", program_invocation_short_name,
                    launch.job);
    return make_directories(result_directory) && realpath(result_directory, wanted_directory);
}

static void reserve_space(void)
{
    struct rlimit file_size;
    getrlimit(RLIMIT_FSIZE, &file_size);
    uint64_t size = MIN(MIN(RESERVE_BYTES, file_size.rlim_cur), free_space(journal_directory) / 8);
    int file =
        open(path_in(journal_directory, JOURNAL_RESERVE), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file >= 0) {
        posix_fallocate(file, 0, (off_t)size);
        close(file);
    }
}

bool directory_release_reserve(size_t size)
{
    int cause = errno;
    struct stat reserve;
    const char *path = path_in(journal_directory, JOURNAL_RESERVE);
    bool released = stat(path, &reserve) == 0 && reserve.st_size > 0 &&
                    truncate(path, MAX(reserve.st_size - (off_t)size, 0)) == 0;
    errno = cause;
    return released;
}

/* The journal directory appears with its key in it, so that a sibling never finds it without. */
static enum outcome claim(const struct journal_identity *identity)
{
    static char draft[PATH_MAX];
    if (!format_into(draft, sizeof draft, "%s.%s.%u.%" PRIu64, journal_directory, identity->host,
                     identity->pid, identity->start.ticks) ||
        mkdir(draft, 0777) != 0)
        return FAILED;
    if (mkdir(path_in(draft, run_key), 0777) != 0 || rename(draft, journal_directory) != 0) {
        int cause = errno;
        rmdir(path_in(draft, run_key));
        rmdir(draft);
        errno = cause;
        return cause == ENOTEMPTY || cause == EEXIST ? TAKEN : FAILED;
    }
    /* An earlier run may have finished here since the caller looked. */
    if (holds_result()) {
        rmdir(path_in(journal_directory, run_key));
        rmdir(journal_directory);
        return TAKEN;
    }
    reserve_space();
    return JOINED;
}

/* A process that closes the run looks for logs afterwards, so one of the two sees the other. */
static enum outcome create_journal(struct journal_identity *identity)
{
    if (!log_create(identity->number))
        return errno == EEXIST || errno == ENOENT ? TAKEN : FAILED;
    bool created = live_create(identity) && log_begin(identity);
    int cause = errno;
    bool run_is_open =
        !holds(journal_directory, JOURNAL_CLOSED) && holds(journal_directory, run_key);
    if (created && run_is_open)
        return JOINED;
    live_discard();
    log_discard();
    errno = cause;
    return run_is_open ? FAILED : TAKEN;
}

static enum outcome try_directory(unsigned attempt, struct journal_identity *identity)
{
    if (!format_into(result_directory, PATH_MAX, attempt > 1 ? "%s-%u" : "%s", wanted_directory,
                     attempt) ||
        !format_into(journal_directory, PATH_MAX, "%s/" RESULT_JOURNAL, result_directory) ||
        (mkdir(result_directory, 0777) != 0 && errno != EEXIST))
        return FAILED;
    if (!holds(result_directory, RESULT_JOURNAL) && !holds_result() && claim(identity) == FAILED)
        return FAILED;
    return holds(journal_directory, run_key) ? create_journal(identity) : TAKEN;
}

static void set_key(uint64_t key)
{
    launch.key = key;
    format_into(run_key, sizeof run_key, "run-%016" PRIx64, key);
}

static void start_numbering_forks(void)
{
    next_free_number = mmap(NULL, sizeof *next_free_number, PROT_READ | PROT_WRITE,
                            MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (next_free_number == MAP_FAILED)
        next_free_number = NULL;
    else
        *next_free_number = launch.rank + launch.ranks;
}

static enum outcome start_run(struct journal_identity *identity)
{
    set_key(launch.key);
    identity->number = launch.rank;
    identity->ranks = launch.ranks;
    enum outcome outcome = TAKEN;
    for (unsigned attempt = 1; outcome == TAKEN; attempt++)
        outcome = try_directory(attempt, identity);
    start_numbering_forks();
    return outcome;
}

/* Rank r numbers its descendants r + ranks, r + 2 ranks and so on, so no two ranks collide. */
static enum outcome join_parent(struct journal_identity *identity)
{
    if (!next_free_number || !holds(journal_directory, run_key))
        return TAKEN;
    identity->number = __atomic_fetch_add(next_free_number, launch.ranks, __ATOMIC_RELAXED);
    identity->ranks = launch.ranks;
    return create_journal(identity);
}

static void set_place(const char *directory, uint64_t key, uint32_t number, uint32_t ranks)
{
    format_into(result_directory, PATH_MAX, "%s", directory);
    format_into(journal_directory, PATH_MAX, "%s/" RESULT_JOURNAL, directory);
    launch.rank = number;
    launch.ranks = ranks;
    set_key(key);
}

bool directory_recall(const char *directory, uint64_t key, uint32_t number, uint32_t ranks)
{
    set_place(directory, key, number, ranks);
    return holds(journal_directory, run_key);
}

bool directory_place_is_free(void)
{
    return launch.ranks && holds(journal_directory, run_key) &&
           format_into(scratch, sizeof scratch, JOURNAL_LOG_NAME, journal_directory, launch.rank) &&
           access(scratch, F_OK) != 0;
}

bool directory_join(struct journal_identity *identity, bool is_first_process)
{
    if (is_first_process && directory_place_is_free()) {
        format_into(wanted_directory, PATH_MAX, "%s", result_directory);
        return start_run(identity) == JOINED;
    }
    enum outcome outcome = is_first_process ? TAKEN : join_parent(identity);
    if (outcome == TAKEN && !(is_first_process && launcher_detect(&launch))) {
        launch = (struct launch){.ranks = 1, .key = identity_checksum(identity)};
        format_date(launch.job, sizeof launch.job, identity->start_unix_ns / NS_PER_SECOND);
    }
    if (is_first_process && !choose_name())
        outcome = FAILED;
    if (outcome == TAKEN)
        outcome = start_run(identity);
    if (outcome == FAILED)
        say("cannot write to %s: %m. The program runs untraced; FURROW_OUTPUT names another place",
            result_directory);
    return outcome == JOINED;
}

uint64_t directory_run_key(void)
{
    return launch.key;
}

/* The directories stay if anything else is in them. */
static void abandon_run(void)
{
    unlink(path_in(journal_directory, JOURNAL_RESERVE));
    rmdir(path_in(journal_directory, run_key));
    rmdir(journal_directory);
    rmdir(result_directory);
}

bool directory_move_to(const char *directory, uint64_t key, uint32_t number, uint32_t ranks)
{
    static char target[PATH_MAX];
    static struct journal_identity identity;
    identity = process.header->identity;
    identity.number = number;
    identity.ranks = ranks;
    identity.checksum = identity_checksum(&identity);
    if (!format_into(target, sizeof target, "%s/" RESULT_JOURNAL, directory) ||
        !log_move(target, &identity))
        return false;
    monitor_discard();
    live_move(target, &identity);
    if (key != launch.key)
        abandon_run();
    set_place(directory, key, number, ranks);
    start_numbering_forks();
    return true;
}
