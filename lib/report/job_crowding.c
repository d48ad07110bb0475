/* Finds cores to which more busy threads are pinned than they can run at once. */
#include "report/job.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* Threads that take turns by themselves wait less than this part of the time that they run. */
#define HARMLESS_WAIT_PART 5

struct tenant {
    const struct profile_process *process;
    const struct pinned_thread *thread;
    uint32_t set;
};

struct host {
    struct tenant *tenants;
    uint32_t tenant_count;
    struct keys set_names;
    struct core_set {
        struct cores cores;
        uint32_t tenant_count;
    } *sets;
    uint32_t set_count;
};

struct crowd {
    struct cores cores;
    uint32_t threads, processes;
    const struct profile_process *first, *second;
    uint64_t run_ns, wait_ns;
    bool is_unmeasured;
};

struct change {
    uint64_t ns;
    int step;
};

static void add_tenants(struct host *host, const struct profile_process *process)
{
    const struct profile_facts *facts = &process->facts;
    for (uint32_t i = 0; i < facts->pinned_count; i++) {
        const char *list = facts->names[facts->pinned[i].cores];
        uint32_t set = keys_add(&host->set_names, list, strlen(list));
        if (set == host->set_count)
            cores_parse(&APPEND(host->sets, host->set_count)->cores, list);
        host->sets[set].tenant_count++;
        *APPEND(host->tenants, host->tenant_count) =
            (struct tenant){process, &facts->pinned[i], set};
    }
}

static uint64_t start_of(const struct tenant *tenant)
{
    return tenant->process->start_ns + tenant->thread->from_ns;
}

static uint64_t end_of(const struct tenant *tenant)
{
    return tenant->process->start_ns + tenant->thread->to_ns;
}

static int by_time(const void *left, const void *right)
{
    const struct change *a = left, *b = right;
    return a->ns != b->ns ? (a->ns > b->ns) - (a->ns < b->ns) : a->step - b->step;
}

/* The first moment at which the most of them are alive. */
static uint64_t find_rush(const struct host *host, const bool *is_within)
{
    struct change *changes = allocate(2 * (size_t)host->tenant_count, sizeof *changes);
    size_t count = 0;
    for (const struct tenant *it = host->tenants; it < host->tenants + host->tenant_count; it++) {
        if (!is_within[it->set])
            continue;
        changes[count++] = (struct change){start_of(it), 1};
        changes[count++] = (struct change){end_of(it), -1};
    }
    qsort(changes, count, sizeof *changes, by_time);
    uint64_t rush_ns = 0;
    int64_t alive = 0, most = 0;
    for (size_t i = 0; i < count; i++) {
        alive += changes[i].step;
        rush_ns = alive > most ? changes[i].ns : rush_ns;
        most = alive > most ? alive : most;
    }
    free(changes);
    return rush_ns;
}

static void gather(struct crowd *crowd, const struct host *host, const bool *is_within)
{
    uint64_t rush_ns = find_rush(host, is_within);
    const struct profile_process *latest = NULL;
    for (const struct tenant *it = host->tenants; it < host->tenants + host->tenant_count; it++) {
        if (!is_within[it->set] || rush_ns < start_of(it) || rush_ns >= end_of(it))
            continue;
        crowd->threads++;
        crowd->run_ns += it->thread->run_ns;
        crowd->wait_ns += it->thread->wait_ns;
        crowd->is_unmeasured |= !it->thread->run_ns;
        if (it->process != latest && ++crowd->processes <= 2)
            *(latest ? &crowd->second : &crowd->first) = it->process;
        latest = it->process;
    }
}

static double threads_a_core(const struct crowd *crowd)
{
    return crowd->threads ? (double)crowd->threads / cores_count(&crowd->cores) : 0;
}

/* Replaces `worst` if the threads that can run only on these cores are a denser crowd. */
static void try_cores(struct crowd *worst, const struct host *host, const struct cores *cores)
{
    bool *is_within = allocate(host->set_count, sizeof *is_within);
    uint64_t tenants = 0;
    for (uint32_t i = 0; i < host->set_count; i++) {
        is_within[i] = cores_are_within(&host->sets[i].cores, cores);
        tenants += is_within[i] ? host->sets[i].tenant_count : 0;
    }
    struct crowd crowd = {.cores = *cores};
    if (tenants > cores_count(cores))
        gather(&crowd, host, is_within);
    if (threads_a_core(&crowd) > 1 && threads_a_core(&crowd) > threads_a_core(worst) &&
        (crowd.is_unmeasured || crowd.wait_ns >= crowd.run_ns / HARMLESS_WAIT_PART))
        *worst = crowd;
    free(is_within);
}

/* Tries each set, and then the unions of those that overlap. */
static struct crowd find_crowd(const struct host *host)
{
    struct crowd worst = {};
    struct cores *unions = allocate(host->set_count, sizeof *unions);
    uint32_t union_count = 0;
    for (uint32_t i = 0; i < host->set_count; i++) {
        struct cores joined = host->sets[i].cores;
        try_cores(&worst, host, &joined);
        for (uint32_t u = union_count; u-- > 0;) {
            if (!cores_overlap(&unions[u], &joined))
                continue;
            cores_add(&joined, &unions[u]);
            unions[u] = unions[--union_count];
        }
        unions[union_count++] = joined;
    }
    for (uint32_t u = 0; union_count < host->set_count && u < union_count; u++)
        try_cores(&worst, host, &unions[u]);
    free(unions);
    return worst;
}

static char *describe_owners(const struct report *report, const struct crowd *crowd)
{
    const char *noun = process_noun(report, crowd->first);
    if (crowd->processes == 1)
        return report->profile->process_count == 1
                   ? copy_text("")
                   : format_text(" of %s %u", noun, crowd->first->number);
    if (crowd->processes == 2)
        return format_text(" of %s %u and %s %u", noun, crowd->first->number,
                           process_noun(report, crowd->second), crowd->second->number);
    return format_text(" of %s %u and %s", noun, crowd->first->number,
                       format_counted(PHRASE, crowd->processes - 1, "other", "others"));
}

static char *describe(const struct report *report, const struct crowd *crowd, uint32_t hosts)
{
    char *owners = describe_owners(report, crowd), *cores = cores_format(&crowd->cores);
    char waited[PHRASE_SIZE] = "", others[2 * PHRASE_SIZE] = "";
    bool is_one = cores_count(&crowd->cores) == 1;
    if (!crowd->is_unmeasured)
        snprintf(waited, sizeof waited, ", and waited %s in all for their turn",
                 format_duration(NUMBER_TEXT, crowd->wait_ns));
    if (hosts > 1)
        snprintf(others, sizeof others, "; the like holds on %s",
                 format_counted(PHRASE, hosts - 1, "other host", "other hosts"));
    char *sentence = format_text(
        "%s busy threads%s are pinned to the same %s (%s) of %s%s%s. Check the launcher's binding "
        "and the number of threads",
        format_count(NUMBER_TEXT, crowd->threads), owners,
        is_one ? "core" : format_counted(PHRASE, cores_count(&crowd->cores), "core", "cores"),
        cores, crowd->first->host, waited, others);
    free(owners);
    free(cores);
    return sentence;
}

char *describe_crowding(const struct report *report)
{
    struct keys names = {};
    struct host *hosts = allocate(report->process_count, sizeof *hosts);
    for (uint32_t i = 0; i < report->process_count; i++) {
        const char *name = report->processes[i]->host;
        add_tenants(&hosts[keys_add(&names, name, strlen(name))], report->processes[i]);
    }
    struct crowd worst = {};
    uint32_t crowded_hosts = 0;
    for (struct host *host = hosts; host < hosts + names.count; host++) {
        struct crowd crowd = find_crowd(host);
        crowded_hosts += crowd.threads > 0;
        worst = threads_a_core(&crowd) > threads_a_core(&worst) ? crowd : worst;
        keys_free(&host->set_names);
        free(host->sets);
        free(host->tenants);
    }
    free(hosts);
    keys_free(&names);
    return worst.first ? describe(report, &worst, crowded_hosts) : copy_text("");
}
