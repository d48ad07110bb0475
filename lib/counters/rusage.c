/* The kernel's accounts of a thread, which need neither PAPI nor any permission. */
#include "base/memory.h"
#include "config/spelling.h"
#include "counters/source.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

static const struct field {
    const char *name, *unit, *description;
} fields[] = {
    {RUSAGE_PREFIX "minor_faults", "", "Page faults served from memory"},
    {RUSAGE_PREFIX "major_faults", "", "Page faults that waited for a disk"},
    {RUSAGE_PREFIX "voluntary_switches", "", "Times the thread gave up its CPU to wait"},
    {RUSAGE_PREFIX "involuntary_switches", "", "Times the CPU was taken from the thread"},
    {RUSAGE_PREFIX "bytes_read", "B", "Bytes read from disks, not from the page cache"},
    {RUSAGE_PREFIX "bytes_written", "B", "Bytes written that are bound for a disk"},
    {RUSAGE_PREFIX "user_time", "ns", "CPU time in the program, as fine as the kernel's tick"},
    {RUSAGE_PREFIX "system_time", "ns", "CPU time in the kernel, as fine as its tick"},
};

static long long nanoseconds(struct timeval time)
{
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

static int read_fields(int, long long *values)
{
    enum { BLOCK_BYTES = 512 };
    struct rusage usage;
    if (getrusage(RUSAGE_THREAD, &usage) != 0)
        return -1;
    const long long all[COUNT_OF(fields)] = {
        usage.ru_minflt,
        usage.ru_majflt,
        usage.ru_nvcsw,
        usage.ru_nivcsw,
        usage.ru_inblock * BLOCK_BYTES,
        usage.ru_oublock * BLOCK_BYTES,
        nanoseconds(usage.ru_utime),
        nanoseconds(usage.ru_stime),
    };
    memcpy(values, all, sizeof all);
    return 0;
}

void rusage_open(struct event_set *set)
{
    *set = (struct event_set){.read = read_fields};
}

void rusage_consider(struct guess *guess)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        guess_consider(guess, fields[i].name);
}

enum availability rusage_try(struct event *event, struct error *why)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (strcmp(event->name, fields[i].name) == 0) {
            snprintf(event->unit, sizeof event->unit, "%s", fields[i].unit);
            event->component = COMPONENT_RUSAGE;
            event->code = (int)i;
            return COUNTER_COUNTS;
        }
    }
    struct guess guess = {.word = event->name};
    rusage_consider(&guess);
    if (why)
        fail_unknown_counter(guess.nearest, why);
    return COUNTER_UNKNOWN;
}

bool fail_unknown_counter(const char *nearest, struct error *why)
{
    return nearest ? fail(why, "no counter has this name here; did you mean %s?", nearest)
                   : fail(why, "no counter has this name here; `furrow counters` lists them");
}

void rusage_list(event_visitor *visit)
{
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        visit(fields[i].name, fields[i].description);
}
