#include "finish/mirror.h"

#include "base/files.h"
#include "base/memory.h"
#include "journal/snapshot.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/param.h>
#include <unistd.h>

/* So that neither a large job nor a slow server is kept busy with copies. */
#define COPIES_A_SECOND 1000U
#define PAUSE_TO_COPY_RATIO 4U

struct mirror {
    char *journal_directory, *copy_path;
    struct journal_identity identity;
    int live;
    struct snapshot snapshot;
};

/* Returns a descriptor of the log, or -1 if the run is finished, or another has its name now. */
static int open_own_log(const struct mirror *mirror)
{
    struct journal_identity found;
    int log =
        log_open(mirror->journal_directory, mirror->identity.number, &found, &(struct error){});
    if (log < 0 || memcmp(&found, &mirror->identity, sizeof found) == 0)
        return log;
    close(log);
    return -1;
}

/* The log goes to the server first, so that the copy never refers to blocks that are not there. */
static bool write_copy(struct mirror *mirror, enum writer_state writer, struct error *error)
{
    int log = open_own_log(mirror);
    if (log < 0)
        return !file_exists(mirror->journal_directory, ".");
    struct draft copy;
    bool written = snapshot_take(&mirror->snapshot, mirror->live, writer) ||
                   fail(error, "cannot read %s", mirror->identity.local_path);
    fdatasync(log);
    close(log);
    if (!written || !draft_open(&copy, mirror->copy_path, error))
        return false;
    fwrite(mirror->snapshot.bytes, 1, mirror->snapshot.size, copy.stream);
    return draft_commit(&copy, error);
}

static void interrupt_waiting(int)
{
}

/* The program's lock ends when it does. */
static void follow_program(struct mirror *mirror)
{
    sigset_t others;
    sigfillset(&others);
    sigdelset(&others, SIGALRM);
    sigprocmask(SIG_SETMASK, &others, NULL);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt_waiting}, NULL);
    struct error unheard;
    for (alarm(1); flock(mirror->live, LOCK_SH) != 0;) {
        uint64_t start = clock_ns(CLOCK_MONOTONIC);
        write_copy(mirror, WRITER_ALIVE, &unheard);
        uint64_t for_size =
            (clock_ns(CLOCK_MONOTONIC) - start) * PAUSE_TO_COPY_RATIO / NS_PER_SECOND;
        alarm(MAX(1, MAX((unsigned)for_size, mirror->identity.ranks / COPIES_A_SECOND)));
    }
    alarm(0);
    if (write_copy(mirror, WRITER_GONE, &unheard))
        live_remove_local(&mirror->identity);
}

/* It must hold none of the program's pipes, nor fall to a signal for the program's group. */
static void detach(int kept_descriptor)
{
    setsid();
    (void)!chdir("/");
    for (int descriptor = 0; descriptor < kept_descriptor; descriptor++)
        close(descriptor);
    closefrom(kept_descriptor + 1);
}

bool mirror_start(const char *directory, uint32_t number, struct error *error)
{
    struct mirror mirror = {.journal_directory = format_text("%s/" RESULT_JOURNAL, directory)};
    mirror.copy_path = format_text(JOURNAL_LIVE_NAME, mirror.journal_directory, number);
    bool is_known = log_identify(mirror.journal_directory, number, &mirror.identity, error);
    mirror.live =
        is_known ? live_open(mirror.journal_directory, &mirror.identity, &(enum writer_state){})
                 : -1;
    if (is_known && mirror.live < 0)
        fail(error, "cannot read %s", mirror.identity.local_path);
    bool started = mirror.live >= 0 && write_copy(&mirror, WRITER_ALIVE, error);
    pid_t child = started ? fork() : -1;
    if (child == 0) {
        detach(mirror.live);
        follow_program(&mirror);
    } else if (started && child < 0) {
        started = fail(error, "cannot start a process: %m");
    }
    free(mirror.snapshot.bytes);
    free(mirror.copy_path);
    free(mirror.journal_directory);
    return started;
}
