/* The monitor: a process beside each recording one, which samples it and its node into N.samples.
 * A thread would not do. NVML starts threads, allocates and opens files, and the program must see
 * none of that. */
#ifndef FURROW_FINISH_SAMPLER_H
#define FURROW_FINISH_SAMPLER_H

#include "base/error.h"
#include "profile/facts.h"

/* Returns only on failure: once the first sample is taken, the calling process exits,
 * and a child goes on until the program ends. */
bool sampler_run(const char *directory, uint32_t number, uint64_t interval_ns, struct error *error);

/* The rest is for its sources, which keep their state for the life of the process. */
void sampler_put(const char *name, const char *unit, enum series_mode mode, double value);
uint64_t sampler_now_ns(void); /* the time that sampler_put() gives its values */
void sampler_note(const char *sentence);

/* `log` and `live` are descriptors of the journal's files. */
void watch_process(pid_t pid, int log, int live);
void sample_process(void);

void watch_node(void);
void sample_node(void);

/* NVML can take seconds to start, so it does that in the background. */
void watch_gpus(void);
bool gpus_are_starting(void);
void sample_gpus(void);

/* The number behind `label`, or 0. */
uint64_t number_after(const char *text, const char *label);

#endif
