#include "finish/run.h"

#include "base/files.h"
#include "base/memory.h"
#include "finish/assemble.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static char *existing(const char *directory, const char *name)
{
    return file_exists(directory, name) ? format_text("%s/%s", directory, name) : NULL;
}

static void find_result(struct run *run, const char *directory)
{
    run->profile_path = existing(directory, RESULT_PROFILE);
    run->anchor_path = existing(directory, RESULT_ANCHOR);
}

/* A process that removes the directory once this one closes the pipe, or ends in any way. */
static void start_janitor(struct run *run, const char *scratch)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    run->janitor = fork();
    if (run->janitor == 0) {
        sigset_t all;
        sigfillset(&all);
        sigprocmask(SIG_BLOCK, &all, NULL);
        dup2(ends[0], STDIN_FILENO);
        closefrom(STDIN_FILENO + 1);
        (void)!read(STDIN_FILENO, ends, 1);
        _exit(!remove_tree(scratch));
    }
    close(ends[0]);
    run->janitor_pipe = ends[1];
}

static bool recover_into_scratch(struct run *run, const char *journal, const struct survey *survey,
                                 enum run_need need, struct error *error)
{
    char *scratch = format_text("%s/furrow-XXXXXX", temporary_directory());
    bool recovered = mkdtemp(scratch) || fail(error, "cannot create %s: %m", scratch);
    if (recovered) {
        start_janitor(run, scratch);
        struct part whole;
        struct assembly assembly = {journal, survey, scratch, .wants_trace = need == RUN_TRACE};
        recovered = assemble(&assembly, &whole, error);
        part_free(&whole);
    }
    if (recovered)
        find_result(run, scratch);
    free(scratch);
    return recovered;
}

static bool open_directory(struct run *run, const char *directory, enum run_need need,
                           struct error *error)
{
    char *journal = format_text("%s/" RESULT_JOURNAL, directory);
    struct survey survey;
    survey_take(&survey, journal);
    bool opened = survey.count && recover_into_scratch(run, journal, &survey, need, error);
    /* The run may have finished meanwhile, or have a result beside a journal that is damaged. */
    if (!opened) {
        find_result(run, directory);
        opened = run->profile_path || run->anchor_path;
    }
    if (!opened && !survey.count)
        fail(error, "%s holds no " RESULT_PROFILE ", " RESULT_ANCHOR " or journal", directory);
    survey_free(&survey);
    free(journal);
    return opened;
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && strcmp(text + strlen(text) - strlen(end), end) == 0;
}

static bool open_file(struct run *run, const char *path, enum run_need need, struct error *error)
{
    char *copy = copy_text(path);
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *directory = dirname(copy);
    bool opened = true;
    if (strcmp(name, RESULT_ANCHOR) == 0 || strcmp(name, RESULT_PROFILE) == 0 ||
        strcmp(name, RESULT_REPORT) == 0)
        find_result(run, directory);
    else if (ends_with(name, ".otf2"))
        run->anchor_path = copy_text(path);
    else if (ends_with(name, ".json") && need == RUN_PROFILE)
        run->profile_path = copy_text(path);
    if (!run->profile_path && !run->anchor_path)
        opened = fail(error, "%s is neither a result directory nor an .otf2 file", path);
    free(copy);
    return opened;
}

bool run_open(struct run *run, const char *path, enum run_need need, struct error *error)
{
    *run = (struct run){};
    struct stat status;
    if (stat(path, &status) != 0)
        return fail(error, "cannot open %s: %m", path);
    bool opened = (S_ISDIR(status.st_mode) ? open_directory : open_file)(run, path, need, error);
    if (opened && need == RUN_TRACE && !run->anchor_path)
        opened = fail(error,
                      "%s has a profile but no timeline: `trace` was off, or nothing was recorded",
                      path);
    if (!opened)
        run_close(run);
    return opened;
}

void run_close(struct run *run)
{
    if (run->janitor > 0) {
        close(run->janitor_pipe);
        waitpid(run->janitor, NULL, 0);
    }
    free(run->profile_path);
    free(run->anchor_path);
    *run = (struct run){};
}
