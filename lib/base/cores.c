#include "base/cores.h"

#include "base/kernel.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define START_FIELD 22 /* of /proc/PID/stat, where the name is the second */

bool cores_of_thread(struct cores *cores, pid_t tid)
{
    *cores = (struct cores){};
    return sched_getaffinity(tid, sizeof *cores, (cpu_set_t *)cores) == 0;
}

uint32_t cores_count(const struct cores *cores)
{
    return (uint32_t)CPU_COUNT_S(sizeof *cores, (const cpu_set_t *)cores);
}

void cores_add(struct cores *cores, const struct cores *more)
{
    for (uint32_t i = 0; i < CORE_WORDS; i++)
        cores->words[i] |= more->words[i];
}

bool cores_are_within(const struct cores *cores, const struct cores *others)
{
    for (uint32_t i = 0; i < CORE_WORDS; i++)
        if (cores->words[i] & ~others->words[i])
            return false;
    return true;
}

bool cores_overlap(const struct cores *cores, const struct cores *others)
{
    for (uint32_t i = 0; i < CORE_WORDS; i++)
        if (cores->words[i] & others->words[i])
            return true;
    return false;
}

static bool read_task_file(pid_t pid, pid_t tid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/%s", pid, tid, name);
    return read_small_file(path, text, size);
}

bool core_use_of_thread(struct core_use *use, pid_t pid, pid_t tid)
{
    char text[512], *field;
    if (!read_task_file(pid, tid, "schedstat", text, sizeof text))
        return false;
    use->run_ns = strtoull(text, &field, 10);
    use->wait_ns = strtoull(field, NULL, 10);
    field = read_task_file(pid, tid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    for (int number = 2; field && number < START_FIELD; number++)
        field = strchr(field + 1, ' ');
    if (!field)
        return false;
    /* Rounded up, so that a thread never seems to start before the one that it follows ends. */
    uint64_t start_ns = (strtoull(field, NULL, 10) + 1) * (1000000000 / sysconf(_SC_CLK_TCK));
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    uint64_t now_ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    use->age_ns = now_ns > start_ns ? now_ns - start_ns : 0;
    return use->run_ns > 0;
}
