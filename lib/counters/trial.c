/* Whether one event really counts. PAPI lists, and even adds, many that do not. */
#include "counters/library.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WITHOUT_HARDWARE \
    "; perf::TASK-CLOCK, perf::PAGE-FAULTS and the " RUSAGE_PREFIX " counters need none"

static bool has_prefix(const char *name, const char *prefix)
{
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* Asks the kernel, since PAPI may not know this CPU. */
static enum { PMU_ABSENT, PMU_STUCK, PMU_PRESENT } state_of_pmu(void)
{
    struct perf_event_attr instructions = {.type = PERF_TYPE_HARDWARE,
                                           .size = sizeof instructions,
                                           .config = PERF_COUNT_HW_INSTRUCTIONS,
                                           .exclude_kernel = 1,
                                           .exclude_hv = 1};
    int counter = (int)syscall(SYS_perf_event_open, &instructions, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (counter < 0)
        return errno == ENOENT || errno == ENODEV || errno == EOPNOTSUPP ? PMU_ABSENT : PMU_PRESENT;
    uint64_t count = 0;
    bool counts = read(counter, &count, sizeof count) > 0 && count > 0;
    close(counter);
    return counts ? PMU_PRESENT : PMU_STUCK;
}

static bool explain_absent_pmu(struct error *why)
{
    return fail(why, "it needs hardware counters, and this machine has no PMU, as is usual in a "
                     "virtual machine" WITHOUT_HARDWARE);
}

static bool asked_for_hardware(void)
{
    uint32_t type = papi->last_request->event.type;
    return papi->last_request->was_made && type != PERF_TYPE_SOFTWARE &&
           type != PERF_TYPE_TRACEPOINT && type != PERF_TYPE_BREAKPOINT;
}

/* A zero proves nothing about a rare event, so this goes by what the event is. */
static bool can_count(const struct event *event, long long first_value, struct error *why)
{
    const struct perf_event_attr *asked = &papi->last_request->event;
    if (asked_for_hardware())
        return first_value != 0 || state_of_pmu() != PMU_STUCK ||
               fail(why, "it would read 0: this machine's PMU opens but counts nothing, not even "
                         "instructions" WITHOUT_HARDWARE);
    if (!papi->last_request->was_made || asked->type != PERF_TYPE_SOFTWARE)
        return true;
    enum { BPF_OUTPUT = 10, CGROUP_SWITCHES = 11 }; /* newer than some kernel headers */
    if (asked->config == PERF_COUNT_SW_DUMMY || asked->config == BPF_OUTPUT)
        return fail(why, "it would read 0: it is a placeholder of the kernel's, not a count");
    bool is_of_scheduler = asked->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                           asked->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
                           asked->config == CGROUP_SWITCHES;
    return !is_of_scheduler || !asked->exclude_kernel ||
           fail(why,
                "it would read 0: it happens in the kernel, which PAPI leaves out; take "
                "%s" WITH_KERNEL " (needs perf_event_paranoid 1), or " RUSAGE_PREFIX
                "voluntary_switches and " RUSAGE_PREFIX "involuntary_switches",
                event->name);
}

static bool explain_preset(struct error *why)
{
    if (state_of_pmu() == PMU_ABSENT)
        return explain_absent_pmu(why);
    if (*papi->cpu_is_unknown)
        return fail(why,
                    "this CPU is newer than PAPI's tables; update PAPI and libpfm, or take "
                    "the kernel's generic events, such as perf::CYCLES and perf::INSTRUCTIONS");
    return fail(why, "PAPI does not define this preset for this CPU; `furrow counters` lists the "
                     "native events");
}

static bool is_of_cpu_component(const struct event *event)
{
    return event->component == papi->get_component_index("perf_event");
}

static bool is_running_count(const PAPI_event_info_t *info)
{
    return (info->data_type == PAPI_DATATYPE_INT64 || info->data_type == PAPI_DATATYPE_UINT64) &&
           info->value_type == PAPI_VALUETYPE_RUNNING_SUM &&
           info->timescope == PAPI_TIMESCOPE_SINCE_START;
}

static bool describe(struct event *event, const struct settings *settings, struct error *why)
{
    PAPI_event_info_t info = {};
    papi->get_event_info(event->code, &info);
    snprintf(event->unit, sizeof event->unit, "%.*s", METRIC_NAME_SIZE - 1, info.units);
    event->component = papi->get_event_component(event->code);
    if (IS_PRESET(event->code) && info.count == 0)
        return explain_preset(why);
    const PAPI_component_info_t *component = papi->get_component_info(event->component);
    if (!component)
        return explain_refusal(event->component, why);
    event->is_multiplexed = settings->multiplex && is_of_cpu_component(event);
    event->may_dip = event->is_multiplexed || info.count > 1;
    event->is_process_wide = strcmp(component->name, "sde") == 0;
    if (event->is_process_wide && program_uses_papi())
        return fail(why, "%s", papi_read_failure(TAKEN_BY_PROGRAM));
    return is_running_count(&info) ||
           fail(why,
                "it is a level, such as a temperature, and Furrow adds up running counts only");
}

static bool is_clock(const struct perf_event_attr *event)
{
    return event->type == PERF_TYPE_SOFTWARE &&
           (event->config == PERF_COUNT_SW_CPU_CLOCK || event->config == PERF_COUNT_SW_TASK_CLOCK);
}

static bool run_alone(struct event *event, struct error *why)
{
    int set;
    long long value = 0;
    int status = start_events(&set, (const struct event *[]){event}, 1);
    if (status == PAPI_OK) {
        status = papi->read(set, &value);
        stop_events(set);
    }
    if (status != PAPI_OK)
        return asked_for_hardware() && state_of_pmu() == PMU_ABSENT ? explain_absent_pmu(why)
                                                                    : explain_refusal(status, why);
    if (papi->last_request->was_made && is_clock(&papi->last_request->event))
        snprintf(event->unit, sizeof event->unit, "ns");
    if (asked_for_hardware() && program_has_papi())
        return fail(why, "the program has PAPI linked in, and Furrow leaves the CPU's few hardware "
                         "counters to it" WITHOUT_HARDWARE);
    /* PAPI takes any name of a software-defined event, in case a library registers it later. */
    event->is_late = event->is_process_wide && value == -1;
    return can_count(event, value, why);
}

static bool explain_unknown(const char *name, struct error *why)
{
    const PAPI_component_info_t *cpu = papi->get_component_info(0);
    const char *colons = strstr(name, ":::");
    if (colons) {
        char prefix[EVENT_NAME_SIZE];
        snprintf(prefix, sizeof prefix, "%.*s", (int)(colons - name), name);
        const PAPI_component_info_t *its =
            papi->get_component_info(papi->get_component_index(prefix));
        if (!its)
            return fail(why, "this PAPI was built without a component of that name");
        if (its->disabled && has_prefix(name, SDE_PREFIX))
            return fail(why, "software-defined events exist only inside a program that is linked "
                             "with -lsde");
        if (its->disabled)
            return fail(why, "PAPI's component %s is disabled: %s", its->name,
                        its->disabled_reason);
    } else if (cpu->disabled) {
        return strstr(cpu->disabled_reason, "paranoid")
                   ? explain_refusal(PAPI_EPERM, why)
                   : fail(why,
                          "PAPI cannot use perf events here: %s; the " RUSAGE_PREFIX
                          " counters do without",
                          cpu->disabled_reason);
    }
    if (explain_name(name, why) || colons || has_prefix(name, "perf::"))
        return false;
    /* It may well be right for this CPU. */
    if (state_of_pmu() == PMU_ABSENT || *papi->cpu_is_unknown) {
        struct error cause;
        explain_preset(&cause);
        fail(why, "no counter has this name here; as one of the CPU's own events, %s", cause.text);
    }
    return false;
}

enum availability papi_try(struct event *event, const struct settings *settings, struct error *why)
{
    struct error unwanted;
    if (!papi_load(why ? why : &unwanted))
        return COUNTER_UNKNOWN;
    *papi->last_request = (struct perf_request){};
    if (papi->event_name_to_code(event->name, &event->code) != PAPI_OK) {
        if (why)
            explain_unknown(event->name, why);
        return COUNTER_UNKNOWN;
    }
    why = why ? why : &unwanted;
    if (!describe(event, settings, why))
        return COUNTER_UNKNOWN;
    return run_alone(event, why) ? COUNTER_COUNTS : COUNTER_KNOWN;
}
