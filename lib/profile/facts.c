#include "profile/annex.h"

#include "base/memory.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#define TEXT_COLUMN(type, member) COLUMN(type, #member, member, REFERS_TO_NAME)
#define PROCESS_TEXT(name, which) COLUMN(process_facts, name, texts[which], REFERS_TO_NAME)

static const struct profile_field process_fields[] = {
    PLAIN_COLUMN(process_facts, cpu_user_ns),
    PLAIN_COLUMN(process_facts, cpu_system_ns),
    PLAIN_COLUMN(process_facts, peak_bytes),
    PLAIN_COLUMN(process_facts, online_cores),
    PROCESS_TEXT("cpu_model", FACT_TEXT_CPU_MODEL),
    PROCESS_TEXT("cores", FACT_TEXT_CORES),
    PROCESS_TEXT("scheduler", FACT_TEXT_SCHEDULER),
    PROCESS_TEXT("job_id", FACT_TEXT_JOB_ID),
    PROCESS_TEXT("mpi", FACT_TEXT_MPI),
    PROCESS_TEXT("compiler", FACT_TEXT_COMPILER),
};

static const struct profile_field variable_fields[] = {TEXT_COLUMN(process_variable, text)};

static const struct profile_field pinned_fields[] = {
    TEXT_COLUMN(pinned_thread, cores),    PLAIN_COLUMN(pinned_thread, from_ns),
    PLAIN_COLUMN(pinned_thread, to_ns),   PLAIN_COLUMN(pinned_thread, run_ns),
    PLAIN_COLUMN(pinned_thread, wait_ns),
};

static const struct profile_field series_fields[] = {
    TEXT_COLUMN(monitor_series, name),     TEXT_COLUMN(monitor_series, unit),
    PLAIN_COLUMN(monitor_series, mode),    PLAIN_COLUMN(monitor_series, is_of_node),
    PLAIN_COLUMN(monitor_series, samples), PLAIN_COLUMN(monitor_series, span_ns),
    PLAIN_COLUMN(monitor_series, min),     PLAIN_COLUMN(monitor_series, mean),
    PLAIN_COLUMN(monitor_series, max),     PLAIN_COLUMN(monitor_series, total),
};

static const struct profile_field location_fields[] = {PLAIN_COLUMN(monitor_location, location),
                                                       PLAIN_COLUMN(monitor_location, events)};

static const struct annex_table tables[] = {
    ANNEX_TABLE("process", process_fields, facts.process, facts.process_count),
    ANNEX_TABLE("variables", variable_fields, facts.variables, facts.variable_count),
    ANNEX_TABLE("pinned", pinned_fields, facts.pinned, facts.pinned_count),
    ANNEX_TABLE("monitor", series_fields, facts.series, facts.series_count),
    ANNEX_TABLE("monitor_location", location_fields, facts.location, facts.location_count),
};

static const char *find_fault(const struct profile_process *process)
{
    const struct profile_facts *facts = &process->facts;
    if (facts->process_count > 1 || facts->location_count > 1)
        return facts->process_count > 1 ? "process" : "monitor_location";
    for (uint32_t i = 0; i < facts->pinned_count; i++)
        if (!cores_parse(&(struct cores){}, facts->names[facts->pinned[i].cores]))
            return "cores";
    for (uint32_t i = 0; i < facts->series_count; i++)
        if (facts->series[i].mode >= SERIES_MODE_COUNT)
            return "mode";
    return NULL;
}

const struct annex facts_annex = ANNEX("facts", facts, tables, find_fault);

uint32_t facts_add_name(struct profile_facts *facts, char *text)
{
    *APPEND(facts->names, facts->name_count) = text;
    return facts->name_count - 1;
}

const char *facts_text(const struct profile_facts *facts, enum fact_text which)
{
    return facts->process_count ? facts->names[facts->process->texts[which]] : "";
}

char *cores_format(const struct cores *cores)
{
    char *list;
    size_t size;
    FILE *out = must(open_memstream(&list, &size));
    for (uint32_t core = 0; core < MOST_CORES; core++) {
        if (!cores_have(cores, core))
            continue;
        if (!cores_have(cores, core - 1))
            fprintf(out, ftell(out) ? ",%u" : "%u", core);
        else if (!cores_have(cores, core + 1))
            fprintf(out, "-%u", core);
    }
    fclose(out);
    return must(list);
}

static bool take_core(const char **list, unsigned long *core)
{
    const char *start = *list;
    *core = strtoul(start, (char **)list, 10);
    return isdigit((unsigned char)*start) && *core < MOST_CORES;
}

bool cores_parse(struct cores *cores, const char *list)
{
    *cores = (struct cores){};
    do {
        unsigned long core, last;
        if (!take_core(&list, &core))
            return false;
        last = core;
        if (*list == '-' && (list++, !take_core(&list, &last) || last < core))
            return false;
        for (; core <= last; core++)
            cores->words[core / 64] |= UINT64_C(1) << core % 64;
    } while (*list++ == ',');
    return list[-1] == '\0';
}
