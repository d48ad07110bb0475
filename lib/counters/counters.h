/* What counters.so exports. The runtime loads it, and with it PAPI, only if `counters` or
 * `metrics` is set. It runs inside the traced program: it never exits and prints only through
 * `say`. The runtime's hooks ignore whatever it calls, so it may use malloc. */
#ifndef FURROW_COUNTERS_COUNTERS_H
#define FURROW_COUNTERS_COUNTERS_H

#include "config/settings.h"

#define MOST_COUNTERS 32U
#define RUSAGE_PREFIX "rusage::"

struct counter {
    const char *name;
    const char *unit;    /* "" for a plain count */
    const char *missing; /* why it cannot be counted and what to do; NULL if it counts */
    bool is_estimate;    /* multiplexed */
    bool is_late;        /* reads 0 until the program registers it, if it ever does */
};

struct derived_metric {
    const char *name, *unit, *formula;
};

/* Lasts until the process ends. */
struct counter_plan {
    const struct counter *counters; /* each once, the missing ones too */
    unsigned count;                 /* at most MOST_COUNTERS */
    const struct derived_metric *metrics;
    unsigned metric_count;
};

struct counter_thread;

struct counter_module {
    /* Once in a process, and again in a forked child. Tries every counter that the settings name,
     * directly or through a metric, and explains each problem once. NULL if memory ran out. */
    const struct counter_plan *(*plan)(const struct settings *settings,
                                       void (*say)(const char *sentence));

    /* Starts counting on the calling thread, with the counters that it can have. NULL if memory
     * ran out. Each counter that a thread cannot start or read is explained once a process. */
    struct counter_thread *(*start)(void);

    /* Stores the running totals of the counters that are not missing, in the plan's order. They
     * never decrease. Returns a bit for each that this thread has lost for good, and whose value
     * means nothing. It keeps errno and is on the hot path. */
    uint32_t (*read)(struct counter_thread *thread, uint64_t *values);

    /* On the thread itself, as it exits. */
    void (*stop)(struct counter_thread *thread);
};

extern __attribute__((visibility("default"))) const struct counter_module furrow_counters;

#endif
