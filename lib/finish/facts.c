#include "finish/facts.h"

#include "base/kernel.h"
#include "base/memory.h"
#include "finish/facts_compiler.h"
#include "journal/facts.h"

#include <ctype.h>
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A busy thread has wanted a core for this part of the run. Progress threads stay far below. */
#define BUSY_PART 20

struct gatherer {
    const struct journal *journal;
    struct profile_facts *facts;
    uint64_t wall_ns;
    uint32_t online_cores;
    struct cores cores; /* of all threads that were seen at their end */
};

/* NULL unless it is such a fact, and at least that large. */
static const void *fact_of(const struct journal_definition *definition, enum fact_kind kind,
                           size_t size)
{
    const uint32_t *fact = definition_content(definition);
    return definition->kind == DEFINITION_FACT && definition->size >= size && *fact == kind ? fact
                                                                                            : NULL;
}

static void set_text(struct profile_facts *facts, enum fact_text which, char *text)
{
    facts->process->texts[which] = facts_add_name(facts, text);
}

/* Its first line, with single blanks. */
static char *copy_phrase(const char *text, size_t room)
{
    char *phrase = allocate(room + 1, 1), *to = phrase;
    for (size_t i = 0; i < room && text[i] && text[i] != '\n'; i++) {
        if (isspace((unsigned char)text[i]))
            continue;
        if (to > phrase && isspace((unsigned char)text[i - 1]))
            *to++ = ' ';
        *to++ = text[i];
    }
    return phrase;
}

/* The rest of the line is "" if there is none that starts so. */
static char *find_cpu_line(const char *text, const char *start)
{
    const char *line = strstr(text, start), *colon = line ? strchr(line, ':') : NULL;
    return copy_phrase(colon ? colon + 1 : "", LONGEST_FACT_TEXT);
}

/* Arm's kernels give only numbers. */
static char *find_cpu_model(void)
{
    char text[2048];
    read_small_file("/proc/cpuinfo", text, sizeof text);
    if (strstr(text, "\nmodel name") || !strstr(text, "\nCPU part"))
        return find_cpu_line(text, "\nmodel name");
    char *maker = find_cpu_line(text, "\nCPU implementer");
    char *part = find_cpu_line(text, "\nCPU part");
    char *model = format_text("Arm, implementer %s, part %s", maker, part);
    free(maker);
    free(part);
    return model;
}

static void add_variable(struct profile_facts *facts, char *text)
{
    for (size_t i = 0; i < STORED_VARIABLE_COUNT; i++) {
        const struct stored_variable *variable = &stored_variables[i];
        size_t length = strlen(variable->name);
        if (!variable->scheduler || strncmp(text, variable->name, length) != 0 ||
            text[length] != '=')
            continue;
        if (!*facts_text(facts, FACT_TEXT_JOB_ID) && text[length + 1]) {
            set_text(facts, FACT_TEXT_SCHEDULER, copy_text(variable->scheduler));
            set_text(facts, FACT_TEXT_JOB_ID, copy_text(text + length + 1));
        }
        free(text);
        return;
    }
    APPEND(facts->variables, facts->variable_count)->text = facts_add_name(facts, text);
}

static void add_variables(struct profile_facts *facts, const char *next, const char *end)
{
    for (; next < end; next += strnlen(next, (size_t)(end - next)) + 1)
        add_variable(facts, must(strndup(next, (size_t)(end - next))));
}

static void add_pinned(struct gatherer *gatherer, const struct cores *cores,
                       struct pinned_thread thread)
{
    struct profile_facts *facts = gatherer->facts;
    if (!cores_count(cores) || cores_count(cores) >= gatherer->online_cores)
        return;
    thread.cores = facts_add_name(facts, cores_format(cores));
    *APPEND(facts->pinned, facts->pinned_count) = thread;
}

static void add_thread(struct gatherer *gatherer, const struct cores *cores, struct core_use use,
                       uint64_t end_ns)
{
    cores_add(&gatherer->cores, cores);
    if (use.run_ns >= LEAST_BUSY_NS && use.run_ns + use.wait_ns >= gatherer->wall_ns / BUSY_PART)
        add_pinned(gatherer, cores,
                   (struct pinned_thread){0, end_ns - MIN(use.age_ns, end_ns),
                                          MIN(end_ns, gatherer->wall_ns), use.run_ns, use.wait_ns});
}

static uint64_t ns_into_run(const struct journal *journal, uint64_t ticks)
{
    uint64_t start = journal->identity->start.ticks;
    return journal_duration_ns(journal, ticks - MIN(start, ticks));
}

/* Returns whether the thread has said how it ended. */
static bool add_ended_thread(struct gatherer *gatherer, const struct journal_thread_view *thread)
{
    const struct journal_node *life = NULL;
    for (uint32_t i = NODE_FIRST_CALL; i < thread->about.node_count; i++) {
        const struct journal_node *node = &thread->nodes[i];
        const struct journal_definition *definition = gatherer->journal->definitions[node->region];
        const struct fact_cores *where = fact_of(definition, FACT_CORES, sizeof *where);
        life = fact_of(definition, FACT_LIFE, sizeof(uint32_t)) ? node : life;
        if (where && life) {
            add_thread(gatherer, &where->cores,
                       (struct core_use){node->calls, node->ticks, life->calls},
                       ns_into_run(gatherer->journal, life->ticks));
            return true;
        }
    }
    return false;
}

/* While a process is being finished it is still there, with threads that Furrow never saw.
 * Returns whether the kernel has told what they did. */
static bool add_live_threads(struct gatherer *gatherer, const struct keys *ended)
{
    const struct journal_identity *identity = gatherer->journal->identity;
    char *path = format_text("/proc/%u/task", identity->pid);
    DIR *tasks = opendir(path);
    free(path);
    bool is_measured = false;
    for (const struct dirent *entry; tasks && (entry = readdir(tasks));) {
        pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);
        struct cores cores;
        struct core_use use = {};
        if (tid <= 0 || keys_find(ended, &tid, sizeof tid) != KEY_ABSENT ||
            !cores_of_thread(&cores, tid))
            continue;
        if (cores_count(&cores) < gatherer->online_cores || !is_measured)
            is_measured |= core_use_of_thread(&use, (pid_t)identity->pid, tid);
        add_thread(gatherer, &cores, use,
                   ns_into_run(gatherer->journal, clock_ticks(identity->clock_kind)));
    }
    if (tasks)
        closedir(tasks);
    return is_measured;
}

static void add_affinity(struct gatherer *gatherer, const struct cores *at_start, bool is_running)
{
    const struct journal *journal = gatherer->journal;
    struct keys ended = {};
    for (const struct journal_thread_view *thread = journal->threads;
         thread && thread < journal->threads + journal->thread_count; thread++)
        if (add_ended_thread(gatherer, thread))
            keys_add(&ended, &thread->about.tid, sizeof thread->about.tid);
    if (!is_running)
        cores_add(&gatherer->cores, at_start);
    /* A rank's main thread is busy, if nothing else is known. */
    if (!(is_running && add_live_threads(gatherer, &ended)) && !ended.count &&
        journal->identity->ranks > 1 && journal->identity->number < journal->identity->ranks)
        add_pinned(gatherer, at_start, (struct pinned_thread){.to_ns = gatherer->wall_ns});
    keys_free(&ended);
    set_text(gatherer->facts, FACT_TEXT_CORES, cores_format(&gatherer->cores));
}

static void add_process(const struct journal *journal, struct profile_facts *facts,
                        const struct fact_process *own, size_t size)
{
    const struct journal_status *status = journal->status;
    struct journal_identity here = {};
    journal_identify_host(&here);
    bool is_same_boot = !memcmp(here.boot_id, journal->identity->boot_id, sizeof here.boot_id);
    *APPEND(facts->process, facts->process_count) =
        (struct process_facts){status->cpu_user_ns, status->cpu_system_ns, status->peak_bytes,
                               .online_cores = own->online_cores};
    uint32_t unknown = facts_add_name(facts, copy_text(""));
    for (enum fact_text which = 0; which < FACT_TEXT_COUNT; which++)
        facts->process->texts[which] = unknown;
    add_variables(facts, own->variables, (const char *)own + size);
    if (is_same_boot || !strcmp(here.host, journal->identity->host))
        set_text(facts, FACT_TEXT_CPU_MODEL, find_cpu_model());
    if (own->program_module < journal->definition_count &&
        journal->definitions[own->program_module]->kind == DEFINITION_MODULE)
        set_text(facts, FACT_TEXT_COMPILER,
                 find_compilers(definition_content(journal->definitions[own->program_module]),
                                own->pid));
    struct gatherer gatherer = {journal, facts, ns_into_run(journal, journal->end_ticks),
                                .online_cores = own->online_cores};
    add_affinity(&gatherer, &own->cores, is_same_boot && !status->writer_gone);
}

/* NULL in a journal of version 1. */
static const struct journal_definition *find_own_fact(const struct journal *journal)
{
    for (uint32_t id = journal->definition_count; id-- > 0;) {
        const struct fact_process *own = fact_of(journal->definitions[id], FACT_PROCESS,
                                                 offsetof(struct fact_process, variables));
        if (own && own->pid == journal->identity->pid)
            return journal->definitions[id];
    }
    return NULL;
}

bool was_preloaded(const struct journal *journal)
{
    const struct journal_definition *own = find_own_fact(journal);
    return own && ((const struct fact_process *)definition_content(own))->is_preloaded;
}

void convert_facts(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct profile_facts *facts = &conversion->process->facts;
    const struct journal_definition *own = find_own_fact(journal);
    if (!own)
        return;
    add_process(journal, facts, definition_content(own), own->size);
    for (uint32_t id = 0; id < journal->definition_count; id++) {
        const struct fact_mpi *mpi = fact_of(journal->definitions[id], FACT_MPI, sizeof *mpi);
        if (mpi)
            set_text(facts, FACT_TEXT_MPI, copy_phrase(mpi->version, sizeof mpi->version));
    }
}
