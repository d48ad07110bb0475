/* Where values come from: getrusage, or one of PAPI's components. Calls must not overlap, except
 * those of a set's `read`. */
#ifndef FURROW_COUNTERS_SOURCE_H
#define FURROW_COUNTERS_SOURCE_H

#include "base/error.h"
#include "counters/counters.h"
#include "metrics/definition.h"

enum { COMPONENT_RUSAGE = -1, EVENT_NAME_SIZE = 256 };

struct event {
    char name[EVENT_NAME_SIZE];
    char unit[METRIC_NAME_SIZE];
    int component;
    int code; /* PAPI's, or the number of getrusage's field */
    bool is_multiplexed;
    bool may_dip;         /* an estimate, or a preset that PAPI computes from several events */
    bool is_process_wide; /* all threads read one set */
    bool is_late;         /* reads -1 until the program registers it */
};

/* The running counters of one component. */
struct event_set {
    int (*read)(int handle, long long *values); /* 0 if it succeeds */
    int handle;
};

typedef void event_visitor(const char *name, const char *description);

/* Fills in the event that `event->name` names, after adding, starting and reading it alone.
 * `why` is NULL if the explanation, which may take long, is not needed. */
enum availability papi_try(struct event *event, const struct settings *settings, struct error *why);

/* `events` are of one component, and have passed their trial. */
bool papi_open(struct event_set *set, const struct event *const *events, unsigned count,
               struct error *why);
void papi_close(const struct event_set *set);

/* Before and after a thread other than the one that made the trials uses sets. */
void papi_enter_thread(void);
void papi_leave_thread(void);

/* In a forked child, whose inherited sets would read the parent's counters. */
void papi_forget_parent(void);

/* Why a set's `read` gave this status. */
const char *papi_read_failure(int status);

/* Visits each event that counts. */
void papi_list(event_visitor *visit);

/* Reading gives every field, each at its event's `code`. */
enum availability rusage_try(struct event *event, struct error *why);
void rusage_open(struct event_set *set);
void rusage_list(event_visitor *visit);

struct guess;
void rusage_consider(struct guess *guess);

/* Always false. `nearest` may be NULL. */
bool fail_unknown_counter(const char *nearest, struct error *why);

#endif
