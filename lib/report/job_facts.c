/* Where and with what a job ran. What its processes have in common is said once. */
#include "report/job.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_ITEMS 8

/* Also frees them. */
static char *join_items(const struct report *report, struct keys *items, const char *separator)
{
    uint32_t shown = report->overview ? MIN(items->count, OVERVIEW_ITEMS) : items->count;
    char *list = keys_join(items, separator, shown);
    if (shown < items->count) {
        char *start = list;
        list = format_text("%s%sand %s more", start, separator,
                           format_count(NUMBER_TEXT, items->count - shown));
        free(start);
    }
    keys_free(items);
    return list;
}

char *list_fact(const struct report *report, enum fact_text which)
{
    struct keys texts = {};
    for (uint32_t i = 0; i < report->process_count; i++) {
        const char *text = facts_text(&report->processes[i]->facts, which);
        if (*text)
            keys_add(&texts, text, strlen(text));
    }
    return join_items(report, &texts, "; ");
}

char *list_variables(const struct report *report)
{
    struct keys texts = {};
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_facts *facts = &report->processes[p]->facts;
        for (uint32_t i = 0; i < facts->variable_count; i++) {
            const char *text = facts->names[facts->variables[i].text];
            keys_add(&texts, text, strlen(text));
        }
    }
    return join_items(report, &texts, " ");
}

static void write_scheduler(const struct report *report)
{
    char *scheduler = list_fact(report, FACT_TEXT_SCHEDULER);
    char *id = list_fact(report, FACT_TEXT_JOB_ID);
    if (*id)
        write_paragraph(report, "Job", LABEL_WIDTH, "%s %s", scheduler, id);
    free(scheduler);
    free(id);
}

static void write_affinity(const struct report *report)
{
    uint32_t online = 0;
    bool is_confined = false, has_pinned = false;
    for (uint32_t i = 0; i < report->process_count; i++) {
        const struct profile_facts *facts = &report->processes[i]->facts;
        struct cores cores;
        if (!cores_parse(&cores, facts_text(facts, FACT_TEXT_CORES)))
            continue;
        online = MAX(online, facts->process->online_cores);
        is_confined |= cores_count(&cores) < facts->process->online_cores;
        has_pinned |= facts->pinned_count > 0;
    }
    char *lists = list_fact(report, FACT_TEXT_CORES);
    const char *host = format_counted(PHRASE, online, "core", "cores");
    if (is_confined)
        write_paragraph(report, "Affinity", LABEL_WIDTH, "%s, of a host's %s", lists, host);
    else if (online)
        write_paragraph(report, "Affinity", LABEL_WIDTH, "%s, on a host with %s",
                        has_pinned ? "single threads are pinned" : "not pinned", host);
    free(lists);
}

void write_job_facts(const struct report *report)
{
    write_scheduler(report);
    write_if_known(report, "CPU", list_fact(report, FACT_TEXT_CPU_MODEL));
    write_affinity(report);
    write_if_known(report, "MPI", list_fact(report, FACT_TEXT_MPI));
    write_if_known(report, "Compiler", list_fact(report, FACT_TEXT_COMPILER));
    write_if_known(report, "Variables", list_variables(report));
}
