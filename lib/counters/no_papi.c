/* Stands in for PAPI in a build without it. No event passes its trial, so no set is opened. */
#include "counters/source.h"

static const char explanation[] =
    "this Furrow was built without PAPI and has only the " RUSAGE_PREFIX " counters; install "
    "libpapi-dev and build again";

enum availability papi_try(struct event *, const struct settings *, struct error *why)
{
    if (why)
        fail(why, "%s", explanation);
    return COUNTER_UNKNOWN;
}

bool papi_open(struct event_set *, const struct event *const *, unsigned, struct error *why)
{
    return fail(why, "%s", explanation);
}

void papi_close(const struct event_set *)
{
}

void papi_enter_thread(void)
{
}

void papi_leave_thread(void)
{
}

void papi_forget_parent(void)
{
}

const char *papi_read_failure(int)
{
    return "getrusage failed";
}

void papi_list(event_visitor *)
{
}
