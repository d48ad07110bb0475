/* Walks the events that PAPI names, to list them or to find what a wrong name was meant to be. */
#include "config/spelling.h"
#include "counters/library.h"

#include <stdio.h>
#include <string.h>

/* Starts zeroed. Goes through the presets, then each component's native events. */
struct walk {
    int component; /* 0 for the presets, else one more than PAPI's index */
    bool has_begun;
    int code;
    char name[PAPI_HUGE_STR_LEN];
};

static int component_of(const struct walk *walk)
{
    return walk->component ? walk->component - 1 : 0;
}

/* PAPI leaves out the name of the core's PMU, for which perf's may be standing in. */
static const char *prefix_of(const struct walk *walk, const char *name)
{
    return walk->component && *papi->cpu_is_unknown && !strstr(name, "::") ? "perf::" : "";
}

static bool name_event(struct walk *walk)
{
    char name[PAPI_HUGE_STR_LEN];
    return papi->event_code_to_name(walk->code, name) == PAPI_OK &&
           snprintf(walk->name, sizeof walk->name, "%s%s", prefix_of(walk, name), name) <
               EVENT_NAME_SIZE;
}

static bool next_event(struct walk *walk)
{
    while (walk->component <= papi->num_components()) {
        if (!walk->has_begun)
            walk->code = walk->component ? PAPI_NATIVE_MASK : (int)PAPI_PRESET_MASK;
        walk->has_begun =
            papi->enum_cmp_event(&walk->code, walk->has_begun ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST,
                                 component_of(walk)) == PAPI_OK;
        if (!walk->has_begun)
            walk->component++;
        else if (name_event(walk))
            return true;
    }
    return false;
}

/* Start with `*code` at the event's own. Leaves out qualifiers, such as u=1. */
static bool next_unit_mask(const struct walk *walk, int *code, PAPI_event_info_t *info)
{
    while (walk->component &&
           papi->enum_cmp_event(code, PAPI_NTV_ENUM_UMASKS, component_of(walk)) == PAPI_OK)
        if (papi->get_event_info(*code, info) == PAPI_OK && !strchr(info->symbol, '='))
            return true;
    return false;
}

static const char *without_pmu(const char *name)
{
    const char *colons = strstr(name, "::");
    return colons ? colons + strspn(colons, ":") : name;
}

/* For candidates that do not last, so that the caller must copy the nearest. */
static bool is_nearest_yet(struct guess *guess, const char *candidate)
{
    size_t before = guess->nearest ? guess->remoteness : SIZE_MAX;
    guess_consider(guess, candidate);
    return guess->nearest && guess->remoteness < before;
}

static bool explain_masks(const struct walk *walk, const char *given, struct error *why)
{
    char all[640] = "", nearest[EVENT_NAME_SIZE] = "";
    struct guess guess = {.word = given};
    PAPI_event_info_t info;
    for (int code = walk->code; next_unit_mask(walk, &code, &info);) {
        const char *mask = strrchr(info.symbol, ':');
        mask = mask ? mask + 1 : info.symbol;
        strncat(all, *all ? ", " : "", sizeof all - 1 - strlen(all));
        strncat(all, mask, sizeof all - 1 - strlen(all));
        if (is_nearest_yet(&guess, mask))
            snprintf(nearest, sizeof nearest, "%.200s", mask);
    }
    const char *more = strlen(all) == sizeof all - 1 ? "..." : "";
    if (!*all)
        fail(why, "%s has no unit masks, and takes only qualifiers such as :u=1", walk->name);
    else if (!*given)
        fail(why, "it needs a unit mask, as in %s:%.*s; its masks are %s%s", walk->name,
             (int)strcspn(all, ","), all, all, more);
    else
        fail(why, "%s does not take this unit mask%s%s%s its masks are %s%s", walk->name,
             *nearest ? "; did you mean " : "", nearest, *nearest ? "? All" : ";", all, more);
    return true;
}

bool explain_name(const char *name, struct error *why)
{
    const char *event = without_pmu(name), *masks = event + strcspn(event, ":");
    char bare[EVENT_NAME_SIZE], nearest[PAPI_HUGE_STR_LEN] = "";
    snprintf(bare, sizeof bare, "%.*s", (int)(masks - event), event);
    struct guess guess = {.word = bare}, of_rusage = {.word = name};
    for (struct walk walk = {}; next_event(&walk);) {
        bool is_of_named_pmu =
            strncmp(name, walk.name, (size_t)(event - name)) == 0 || !strstr(walk.name, "::");
        if (walk.component && is_of_named_pmu && same_but_for_case(bare, without_pmu(walk.name)) &&
            explain_masks(&walk, masks + (*masks == ':'), why))
            return true;
        if (is_nearest_yet(&guess, without_pmu(walk.name)))
            memcpy(nearest, walk.name, sizeof nearest);
    }
    rusage_consider(&of_rusage);
    /* A table may know the event under the same name for another CPU, which helps nobody. */
    const char *suggestion = *nearest && strcmp(nearest, name) != 0 ? nearest : of_rusage.nearest;
    fail_unknown_counter(suggestion, why);
    return suggestion;
}

static bool visit_if_it_counts(const struct walk *walk, const PAPI_event_info_t *info,
                               const char *ending, event_visitor *visit)
{
    static const struct settings plain;
    struct event event = {};
    bool counts = snprintf(event.name, sizeof event.name, "%s%s%s", prefix_of(walk, info->symbol),
                           info->symbol, ending) < EVENT_NAME_SIZE &&
                  papi_try(&event, &plain, NULL) == COUNTER_COUNTS;
    if (counts)
        visit(event.name, info->long_descr);
    return counts;
}

/* There are thousands of them, and the kernel takes tens of milliseconds to close each. */
static bool was_tracepoint(void)
{
    return papi->last_request->was_made && papi->last_request->event.type == PERF_TYPE_TRACEPOINT;
}

void papi_list(event_visitor *visit)
{
    struct error why;
    PAPI_event_info_t info;
    if (!papi_load(&why))
        return;
    for (struct walk walk = {}; next_event(&walk);) {
        if (papi->get_event_info(walk.code, &info) != PAPI_OK)
            continue;
        if (!visit_if_it_counts(&walk, &info, "", visit) && papi->last_request->was_made &&
            papi->last_request->event.type == PERF_TYPE_SOFTWARE)
            visit_if_it_counts(&walk, &info, WITH_KERNEL, visit);
        for (int code = walk.code; !was_tracepoint() && next_unit_mask(&walk, &code, &info);)
            visit_if_it_counts(&walk, &info, "", visit);
    }
}
