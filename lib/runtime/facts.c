#include "runtime/facts.h"

#include "base/kernel.h"
#include "config/handover.h"
#include "journal/facts.h"
#include "runtime/modules.h"
#include "runtime/timeline.h"
#include "runtime/tree.h"

#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

static struct fact_process own;
static struct rusage at_start; /* of the loader, and of what ran here before an exec */

/* Returns the bytes used. */
static size_t copy_variables(char *to)
{
    size_t used = 0;
    for (size_t i = 0; i < STORED_VARIABLE_COUNT; i++) {
        const struct stored_variable *variable = &stored_variables[i];
        const char *value = getenv(variable->name);
        if (!value || (variable->witness && !getenv(variable->witness)))
            continue;
        format_into(to + used, LONGEST_FACT_TEXT + 1, "%s=%s", variable->name, value);
        used += strlen(to + used) + 1;
    }
    return used;
}

void facts_at_start(void)
{
    getrusage(RUSAGE_SELF, &at_start);
    own.kind = FACT_PROCESS;
    own.pid = (uint32_t)process.pid;
    own.program_module = (uint32_t)locate_address(getauxval(AT_ENTRY)).module;
    own.online_cores = (uint32_t)get_nprocs();
    own.is_preloaded = getenv(HANDOVER_VARIABLE) != NULL;
    cores_of_thread(&own.cores, 0);
    define(DEFINITION_FACT, &own,
           offsetof(struct fact_process, variables) + copy_variables(own.variables));
}

static void add_node(struct thread *thread, const void *fact, size_t size, uint64_t calls,
                     uint64_t ticks)
{
    const struct definition *definition = define(DEFINITION_FACT, fact, size);
    uint32_t node = definition ? tree_child(thread, NODE_ROOT, definition->id, 0) : NODE_ROOT;
    if (node == NODE_ROOT)
        return;
    thread->nodes[node].calls = calls;
    thread->nodes[node].ticks = ticks;
}

void facts_of_thread(struct thread *thread)
{
    struct fact_cores where = {.kind = FACT_CORES};
    struct core_use use;
    /* Threads that come and go by the thousand are spared the files. */
    if (!cores_of_thread(&where.cores, 0) || cores_count(&where.cores) >= own.online_cores ||
        clock_ns(CLOCK_THREAD_CPUTIME_ID) < LEAST_BUSY_NS ||
        !core_use_of_thread(&use, process.pid, gettid()))
        return;
    add_node(thread, &(uint32_t){FACT_LIFE}, sizeof(uint32_t), use.age_ns, clock_now());
    add_node(thread, &where, sizeof where, use.run_ns, use.wait_ns);
}

static uint64_t ns_between(struct timeval start, struct timeval end)
{
    return (uint64_t)((end.tv_sec - start.tv_sec) * 1000000 + end.tv_usec - start.tv_usec) * 1000;
}

/* Not ru_maxrss, which outlasts an exec, and so may be the launcher's. */
static uint64_t read_peak_bytes(void)
{
    static char text[16384];
    read_small_file("/proc/thread-self/status", text, sizeof text);
    const char *line = strstr(text, "\nVmHWM:");
    return line ? strtoull(line + strlen("\nVmHWM:"), NULL, 10) * 1024 : 0;
}

void facts_at_end(void)
{
    struct journal_status *status = &process.header->status;
    struct rusage now;
    if (getrusage(RUSAGE_SELF, &now) == 0) {
        status->cpu_user_ns = ns_between(at_start.ru_utime, now.ru_utime);
        status->cpu_system_ns = ns_between(at_start.ru_stime, now.ru_stime);
    }
    status->peak_bytes = read_peak_bytes();
}
