/* Which of the counters that the settings name can be counted together here. */
#ifndef FURROW_COUNTERS_PLAN_H
#define FURROW_COUNTERS_PLAN_H

#include "counters/source.h"

/* The counters of one component. */
struct team {
    unsigned count;
    const struct event *events[MOST_COUNTERS];
    uint8_t places[MOST_COUNTERS]; /* among the counters that are not missing */
};

/* Starts zeroed, and must not move. */
struct plan {
    struct counter_plan summary;
    struct counter counters[MOST_COUNTERS];
    struct event events[MOST_COUNTERS];
    struct error reasons[MOST_COUNTERS];
    unsigned working_count;

    struct team teams[MOST_COUNTERS];
    unsigned team_count;

    struct metric_list definitions;
    struct derived_metric metrics[MOST_METRICS];
};

/* Complains of wrong metrics and of counters that it has no room for, not of missing ones. */
void plan_make(struct plan *plan, const struct settings *settings, struct complaints *complaints);

/* Starts the team's counters on the calling thread. */
bool team_open(const struct team *team, struct event_set *set, struct error *why);
void team_close(const struct team *team, const struct event_set *set);

#endif
