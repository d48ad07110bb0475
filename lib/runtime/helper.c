#include "runtime/helper.h"

#include "base/error.h"
#include "base/text.h"
#include "runtime/directory.h"
#include "runtime/modules.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SPAWN_STACK_BYTES (64U << 10)

char helper_directory[PATH_MAX];
static char helper_path[PATH_MAX];
static cpu_set_t first_cores;
static char library_path_variable[4 * PATH_MAX];

struct spawn {
    char *const *arguments;
    int output; /* its stdout, or -1 */
    bool has_stderr;
    char *stack_top;
    bool succeeded;
};

static bool try_library_directory(const char *directory, size_t length)
{
    return format_into(helper_directory, PATH_MAX, "%.*s/furrow", (int)length, directory) &&
           format_into(helper_path, PATH_MAX, "%s/furrow-helper", helper_directory) &&
           access(helper_path, X_OK) == 0;
}

void helper_locate(void)
{
    sched_getaffinity(0, sizeof first_cores, &first_cores);
    const char *library_path = getenv("LD_LIBRARY_PATH");
    format_into(library_path_variable, sizeof library_path_variable, "LD_LIBRARY_PATH=%s",
                library_path ? library_path : "");

    static char own_path[PATH_MAX];
    if (mapped_file_path((uintptr_t)helper_locate, own_path, sizeof own_path) &&
        try_library_directory(own_path, (size_t)(strrchr(own_path, '/') - own_path)))
        return;
    /* Linked statically, the only hint of a moved install is the program's run path. */
    for (const char *next = program_run_path(); *next; next += *next == ':') {
        size_t length = strcspn(next, ":");
        if (*next == '/' && try_library_directory(next, length))
            return;
        next += length;
    }
    try_library_directory(FURROW_LIBDIR, strlen(FURROW_LIBDIR));
}

void *helper_load(const char *library, const char *symbol)
{
    char *path = pages_take(PATH_MAX);
    if (!path || !format_into(path, PATH_MAX, "%s/%s", helper_directory, library))
        return NULL;
    void *loaded = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    pages_give_back(path, PATH_MAX);
    void *found = loaded ? dlsym(loaded, symbol) : NULL;
    if (!found)
        say("cannot load %s: %s", library, dlerror());
    return found;
}

/* These two share the program's memory, so they use bare system calls, which nobody wraps. */
__attribute__((no_sanitize("address", "thread"))) static int become_helper(void *argument)
{
    const struct spawn *spawn = argument;
    if (spawn->output >= 0 && spawn->output != STDOUT_FILENO)
        syscall(SYS_dup3, spawn->output, STDOUT_FILENO, 0);
    if (spawn->output >= 0)
        syscall(SYS_fcntl, STDOUT_FILENO, F_SETFD, 0);
    if (!spawn->has_stderr)
        syscall(SYS_close, STDERR_FILENO);
    /* The program may have used up its descriptors, and have bound this thread to one core. */
    syscall(SYS_close_range, STDERR_FILENO + 1, ~0U, 0);
    syscall(SYS_sched_setaffinity, 0, sizeof first_cores, &first_cores);
    syscall(SYS_execve, helper_path, spawn->arguments, (char *[]){library_path_variable, NULL});
    return EXIT_CANNOT;
}

__attribute__((no_sanitize("address", "thread"))) static int wait_for_helper(void *argument)
{
    struct spawn *spawn = argument;
    /* If the program ignores SIGCHLD, the status would be thrown away. */
    static const uint64_t default_action[4];
    syscall(SYS_rt_sigaction, SIGCHLD, default_action, NULL, sizeof(uint64_t));
    int status = -1;
    int helper = __clone(become_helper, spawn->stack_top - SPAWN_STACK_BYTES,
                         CLONE_VM | CLONE_VFORK | SIGCHLD, spawn);
    if (helper > 0)
        syscall(SYS_wait4, helper, &status, 0, NULL);
    spawn->succeeded = status == 0;
    return 0;
}

/* The helper is a grandchild, behind a child that ends without a signal, so that the program's
 * SIGCHLD handler and its wait() never see either. */
static bool run_helper(char *const *arguments, int output)
{
    char *stacks = pages_take(2 * SPAWN_STACK_BYTES);
    if (!stacks)
        return false;
    struct spawn spawn = {arguments, output, stderr_is_unchanged(), stacks + 2 * SPAWN_STACK_BYTES,
                          false};
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    int child = __clone(wait_for_helper, spawn.stack_top, CLONE_VM | CLONE_VFORK, &spawn);
    if (child > 0)
        syscall(SYS_wait4, child, NULL, __WCLONE, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pages_give_back(stacks, 2 * SPAWN_STACK_BYTES);
    if (!spawn.succeeded && access(helper_path, X_OK) != 0)
        say("cannot run %s: %m", helper_path);
    return spawn.succeeded;
}

bool helper_read_settings(const char *path, struct settings *read_into,
                          struct complaints *complaints)
{
    int ends[2];
    bool has_read = pipe2(ends, O_CLOEXEC | O_NONBLOCK) == 0;
    if (has_read) {
        has_read = run_helper((char *[]){helper_path, "settings", (char *)path, NULL}, ends[1]) &&
                   read(ends[0], read_into, sizeof *read_into) == sizeof *read_into &&
                   read(ends[0], &complaints->count, sizeof complaints->count) > 0;
        close(ends[0]);
        close(ends[1]);
    }
    if (!has_read) {
        say("the settings in %s were not read", path);
        complaints->count++;
    }
    return has_read;
}

static bool run_on_journal(char *job, uint32_t number, char *option)
{
    char digits[NUMBER_TEXT_SIZE];
    *put_number(digits, number) = '\0';
    return run_helper((char *[]){helper_path, job, result_directory, digits, option, NULL}, -1);
}

bool helper_start_mirror(uint32_t number)
{
    return run_on_journal("mirror", number, NULL);
}

void helper_start_monitor(uint32_t number)
{
    char interval[NUMBER_TEXT_SIZE];
    *put_number(interval, settings.monitor_interval) = '\0';
    run_on_journal("monitor", number, interval);
}

bool helper_share_definitions(uint32_t number)
{
    return run_on_journal("share", number, NULL);
}

bool helper_finish(uint32_t number)
{
    return run_on_journal("finish", number, settings.quiet ? "quiet" : NULL);
}

void helper_succeed(uint32_t number)
{
    run_on_journal("succeed", number, settings.quiet ? "quiet" : NULL);
}
