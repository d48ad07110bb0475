/* Furrow's own PAPI, and what the files that use it share. */
#ifndef FURROW_COUNTERS_LIBRARY_H
#define FURROW_COUNTERS_LIBRARY_H

#include "counters/private_papi.h"
#include "counters/source.h"

#define SDE_PREFIX "sde:::"

/* Makes a scheduler's event count, if the user may watch the kernel. */
#define WITH_KERNEL ":u=1:k=1"

/* Statuses beside those of PAPI, which are negative. */
enum { TAKEN_BY_PROGRAM = 1, NEVER_RETURNED };

/* Set once papi_load() has loaded it, even if it then does not start. */
extern const struct private_papi *papi;

bool papi_load(struct error *why);

/* Whether the program has a shared PAPI of its own, and whether it has initialised that. */
bool program_has_papi(void);
bool program_uses_papi(void);

/* Adds and starts the events. Gives PAPI's status, and on failure leaves no set. */
int start_events(int *set, const struct event *const *events, unsigned count);
void stop_events(int set);

/* Always false. Explains a status of start_events(), by the kernel's answer where there is one. */
bool explain_refusal(int status, struct error *why);

/* For a name that PAPI does not take. True if it found a near name, or the unit masks it lacks. */
bool explain_name(const char *name, struct error *why);

#endif
