#include "runtime/preload.h"

#include "config/handover.h"
#include "runtime/directory.h"
#include "runtime/helper.h"
#include "runtime/modules.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

/* ./flux is somebody's own program. */
static bool is_launcher(const char *path)
{
    if (*path != '/' && strchr(path, '/'))
        return false;
    const char *name = basename(path);
    static const char launchers[] =
        " sh ash bash dash ksh mksh zsh csh tcsh fish busybox env time timeout nice ionice chrt "
        "nohup setsid setarch stdbuf prlimit unshare flock xargs taskset numactl hwloc-bind "
        "likwid-pin mpirun mpiexec orterun prterun srun aprun jsrun ibrun flux make gdb strace "
        "perf furrow ";
    char word[32];
    return format_into(word, sizeof word, " %.*s ", (int)strcspn(name, "."), name) &&
           strstr(launchers, word);
}

static bool is_system_utility(void)
{
    static const char *const homes[] = {"/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/lib"};
    static char path[PATH_MAX];
    if (!mapped_file_path(getauxval(AT_PHDR), path, sizeof path))
        return true;
    for (size_t i = 0; i < sizeof homes / sizeof *homes; i++)
        if (strncmp(path, homes[i], strlen(homes[i])) == 0)
            return true;
    return false;
}

static bool names_this_process(const char *handover)
{
    return *handover && strtol(handover + 1, NULL, 10) == getpid();
}

static enum standing find_standing(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    const char *handover = getenv(HANDOVER_VARIABLE);
    if (!preloaded || !strstr(preloaded, "libfurrow.so"))
        return STANDING_TRACED;
    if (handover && *handover == HANDOVER_TAKEN)
        return STANDING_GUEST;
    bool is_chosen =
        handover && !is_launcher(program_invocation_name) &&
        (names_this_process(handover) || (*handover == HANDOVER_TO_ALL && !is_system_utility()));
    return is_chosen ? STANDING_TRACED : STANDING_CANDIDATE;
}

enum standing preload_standing(void)
{
    struct shield shield;
    shield_raise(&shield);
    enum standing standing = find_standing();
    shield_lower(&shield);
    return standing;
}

bool preload_succeed(void)
{
    const char *handover = getenv(HANDOVER_VARIABLE);
    if (!handover || *handover != HANDOVER_TAKEN || !names_this_process(handover))
        return false;
    char *next = strchrnul(handover, ' ');
    uint32_t number = (uint32_t)strtoul(next, &next, 10);
    uint32_t ranks = (uint32_t)strtoul(next, &next, 10);
    uint64_t key = strtoull(next, &next, 16);
    settings.quiet = strtoul(next, &next, 10);
    if (*next != ' ' || !directory_recall(next + 1, key, number, ranks))
        return false;
    helper_locate();
    helper_succeed(number);
    return directory_place_is_free();
}

/* Only the entry is replaced: setenv() would call malloc. */
void preload_note_start(void)
{
    static char entry[PATH_MAX + 128];
    const struct journal_identity *identity = &process.header->identity;
    const char *value = getenv(HANDOVER_VARIABLE);
    if (!value ||
        !format_into(entry, sizeof entry, HANDOVER_VARIABLE "=%c%u %u %u %" PRIx64 " %d %s",
                     HANDOVER_TAKEN, identity->pid, identity->number, identity->ranks,
                     directory_run_key(), settings.quiet, result_directory))
        return;
    for (char **place = environ; *place; place++)
        if (*place + sizeof HANDOVER_VARIABLE == value)
            PUBLISH(*place, entry);
}
