#include "analysis/checker.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>

void report_fault(struct checker *checker, enum fault_kind kind, uint32_t location, uint64_t ns,
                  const char *format, ...)
{
    static const struct location nowhere;
    struct fault *fault = &checker->verdict->faults[kind];
    const struct location *at =
        location == NO_LOCATION ? &nowhere : &checker->trace.locations[location];
    pthread_mutex_lock(&checker->lock);
    checker->verdict->fault_kinds += !fault->count;
    if (!fault->count++ || at->id < fault->location) {
        free(fault->detail);
        *fault = (struct fault){fault->count, NULL, at != &nowhere, ns != NO_TIME,
                                at->id,       ns,   at->process,    at->thread};
        va_list arguments;
        va_start(arguments, format);
        fault->detail =
            must(vasprintf(&fault->detail, format, arguments) < 0 ? NULL : fault->detail);
        va_end(arguments);
    }
    pthread_mutex_unlock(&checker->lock);
}

static void report_flaw(struct checker *checker, enum fault_kind kind, const struct flaw *flaw)
{
    for (uint64_t i = 0; i < flaw->count; i++)
        report_fault(checker, kind, NO_LOCATION, NO_TIME, "%s %" PRIu64,
                     definition_words[flaw->kind], flaw->id);
}

static void check_definitions(struct checker *checker)
{
    report_flaw(checker, FAULT_REPEATED_ID, &checker->trace.repeated);
    report_flaw(checker, FAULT_DANGLING, &checker->trace.dangling);
    const struct definitions *sets = &checker->trace.definitions[DEF_SET];
    for (const struct definition *set = sets->items; set < sets->items + sets->count; set++)
        for (uint32_t i = 0; i < set->set.size; i++)
            if (set->set.members[i] == NO_LOCATION)
                report_fault(checker, FAULT_DANGLING, NO_LOCATION, NO_TIME, "member %u of group %u",
                             i, set->id);
}

static bool ended_early(const struct profile *profile)
{
    for (uint32_t i = 0; profile && i < profile->process_count; i++)
        if (profile->processes[i].ending != ENDING_EXIT)
            return true;
    return false;
}

static bool check_events(struct checker *checker, struct error *error)
{
    struct scratch scratch;
    if (!scratch_open(&scratch, error))
        return false;
    checker->traffic = traffic_open(&checker->trace, &scratch);
    trace_each_location(&checker->trace, check_location, checker);
    if (!checker->verdict->events)
        report_fault(checker, FAULT_EMPTY, NO_LOCATION, NO_TIME, "%u locations",
                     checker->trace.location_count);
    bool done = check_traffic(checker, error);
    traffic_close(checker->traffic);
    scratch_close(&scratch);
    return done;
}

bool check_trace(struct verdict *verdict, const char *anchor_path, const struct profile *profile,
                 const struct check_options *options, struct error *error)
{
    struct checker checker = {.verdict = verdict, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!trace_open(&checker.trace, anchor_path, error))
        return false;
    clocks_init(&checker.clocks, &checker.trace, profile, options->clock_error_ns);
    *verdict = (struct verdict){.locations = checker.trace.location_count,
                                .clock_error_ns = clocks_worst_error(&checker.clocks),
                                .cut_short = options->cut_short || ended_early(profile),
                                .lacks_messages = checker.trace.lacks_messages};
    check_definitions(&checker);
    bool done = check_events(&checker, error);
    clocks_free(&checker.clocks);
    trace_close(&checker.trace);
    if (!done)
        verdict_free(verdict);
    return done;
}

void verdict_free(struct verdict *verdict)
{
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        free(verdict->faults[kind].detail);
}
