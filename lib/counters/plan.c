#include "counters/plan.h"

#include "config/list.h"
#include "config/options.h"
#include "metrics/names.h"

#include <stdio.h>
#include <string.h>

struct planning {
    struct plan *plan;
    struct reading reading; /* for complaints */
    const struct settings *settings;
};

static bool is_of_rusage(const struct team *team)
{
    return team->events[0]->component == COMPONENT_RUSAGE;
}

bool team_open(const struct team *team, struct event_set *set, struct error *why)
{
    if (!is_of_rusage(team))
        return papi_open(set, team->events, team->count, why);
    rusage_open(set);
    return true;
}

void team_close(const struct team *team, const struct event_set *set)
{
    if (!is_of_rusage(team))
        papi_close(set);
}

static enum availability try_event(struct event *event, const char *name,
                                   const struct settings *settings, struct error *why)
{
    snprintf(event->name, sizeof event->name, "%.*s", EVENT_NAME_SIZE - 1, name);
    return strncmp(name, RUSAGE_PREFIX, strlen(RUSAGE_PREFIX)) == 0
               ? rusage_try(event, why)
               : papi_try(event, settings, why);
}

static enum availability availability_here(const void *settings, const char *name)
{
    return try_event(&(struct event){}, name, settings, NULL);
}

/* The earlier counters keep their places if this one does not fit beside them. */
static bool join_team(struct plan *plan, const struct event *event, struct error *why)
{
    struct team *team = plan->teams;
    while (team->count && team->events[0]->component != event->component)
        team++;
    struct team larger = *team;
    larger.events[larger.count] = event;
    larger.places[larger.count++] = (uint8_t)plan->working_count;
    struct event_set set;
    if (!team_open(&larger, &set, why))
        return false;
    team_close(&larger, &set);
    plan->team_count += team->count == 0;
    plan->working_count++;
    *team = larger;
    return true;
}

static void add_counter(const struct planning *planning, const char *name)
{
    struct plan *plan = planning->plan;
    unsigned count = plan->summary.count;
    for (unsigned i = 0; i < count; i++)
        if (strcmp(plan->events[i].name, name) == 0)
            return;
    if (count == MOST_COUNTERS || strlen(name) >= EVENT_NAME_SIZE) {
        struct short_text shown;
        complain(
            &planning->reading,
            "%s is left out: too many at once, or too long a name (Furrow takes %u, of %d bytes)",
            excerpt(name, &shown), MOST_COUNTERS, EVENT_NAME_SIZE - 1);
        return;
    }
    struct event *event = &plan->events[count];
    struct error *why = &plan->reasons[count];
    bool counts = try_event(event, name, planning->settings, why) == COUNTER_COUNTS &&
                  join_team(plan, event, why);
    plan->counters[plan->summary.count++] =
        (struct counter){event->name, event->unit, counts ? NULL : why->text,
                         counts && event->is_multiplexed, counts && event->is_late};
}

static void add_metrics(const struct planning *planning)
{
    struct plan *plan = planning->plan;
    struct counter_source here = {availability_here, planning->settings};
    struct error error;
    setting_LIST item;
    for (const char *rest = planning->settings->metrics; list_next(&rest, item);)
        if (!metrics_add(&plan->definitions, item, &here, &error))
            complain(&planning->reading, "%s", error.text);
    for (unsigned i = 0; i < plan->definitions.count; i++) {
        const struct metric_definition *metric = &plan->definitions.metrics[i];
        plan->metrics[plan->summary.metric_count++] =
            (struct derived_metric){metric->name, metric->unit, metric->formula};
        for (struct name_walk walk = {.rest = metric->formula}; next_counter(&walk);)
            add_counter(planning, walk.name);
    }
}

void plan_make(struct plan *plan, const struct settings *settings, struct complaints *complaints)
{
    plan->summary = (struct counter_plan){.counters = plan->counters, .metrics = plan->metrics};
    struct planning planning = {plan, {.complaints = complaints, .place = "counters"}, settings};
    setting_LIST item;
    for (const char *rest = settings->counters; list_next(&rest, item);)
        add_counter(&planning, item);
    planning.reading.place = "metrics";
    add_metrics(&planning);
}
