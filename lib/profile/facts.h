/* What the job summary and the monitor know of a process. Starts zeroed; its arrays grow with
 * APPEND. */
#ifndef FURROW_PROFILE_FACTS_H
#define FURROW_PROFILE_FACTS_H

#include "base/cores.h"

enum fact_text {
    FACT_TEXT_CPU_MODEL,
    FACT_TEXT_CORES, /* on which any of its threads could run, such as 0-3,8 */
    FACT_TEXT_SCHEDULER,
    FACT_TEXT_JOB_ID,
    FACT_TEXT_MPI,
    FACT_TEXT_COMPILER,
    FACT_TEXT_COUNT
};

/* What is unknown is 0 or "". */
struct process_facts {
    uint64_t cpu_user_ns, cpu_system_ns, peak_bytes;
    uint32_t online_cores; /* of its host */
    uint32_t texts[FACT_TEXT_COUNT];
};

struct process_variable {
    uint32_t text; /* NAME=VALUE */
};

/* A busy thread that could not use all of its host's cores. */
struct pinned_thread {
    uint32_t cores;
    uint64_t from_ns, to_ns;  /* its life, from the start of its process */
    uint64_t run_ns, wait_ns; /* as in struct core_use; both 0 if they were not measured */
};

enum series_mode {
    SERIES_LEVEL, /* such as memory in use */
    SERIES_TOTAL, /* a running total, such as bytes sent: its rate is what varies */
    SERIES_SHARE, /* a running total of seconds, whose rate is given in percent */
    SERIES_MODE_COUNT
};

#define SERIES_SCALE 1000 /* so that integers hold a series' figures */

/* Something that the monitor has sampled. Of a running total, the first three figures are of its
 * rate. The processes of a host take turns at what is the node's. */
struct monitor_series {
    uint32_t name, unit, mode, is_of_node;
    uint64_t samples, span_ns;
    uint64_t min, mean, max, total;
};

/* Where the trace has the samples. */
struct monitor_location {
    uint64_t location, events;
};

/* Any text, name, unit or cores in these is an index into `names`. */
struct profile_facts {
    char **names;
    struct process_facts *process; /* one at most */
    struct process_variable *variables;
    struct pinned_thread *pinned;
    struct monitor_series *series;
    struct monitor_location *location; /* one at most */
    uint32_t name_count, process_count, variable_count, pinned_count, series_count, location_count;
};

/* Takes the text. */
uint32_t facts_add_name(struct profile_facts *facts, char *text);

/* "" if unknown. */
const char *facts_text(const struct profile_facts *facts, enum fact_text which);

/* For the caller to free. */
char *cores_format(const struct cores *cores);

/* False unless it is such a list, and not an empty one. */
bool cores_parse(struct cores *cores, const char *list);

#endif
