/* PAPI's event sets, and why they do not start. */
#include "base/kernel.h"
#include "counters/library.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static atomic_bool is_being_read; /* the process-wide set */

static void destroy(int set)
{
    papi->cleanup_eventset(set);
    papi->destroy_eventset(&set);
}

int start_events(int *set, const struct event *const *events, unsigned count)
{
    *papi->last_request = (struct perf_request){};
    *set = PAPI_NULL;
    int status = papi->create_eventset(set);
    if (status != PAPI_OK)
        return status;
    /* The kernel takes the turns. PAPI_multiplex_init would stop the program's profiling timer. */
    if (events[0]->is_multiplexed) {
        status = papi->assign_eventset_component(*set, events[0]->component);
        if (status == PAPI_OK)
            status = papi->set_multiplex(*set);
    }
    for (unsigned i = 0; status == PAPI_OK && i < count; i++) {
        int code = 0; /* a forked child's PAPI numbers the events anew */
        status = papi->event_name_to_code(events[i]->name, &code);
        if (status == PAPI_OK)
            status = papi->add_event(*set, code);
    }
    if (status == PAPI_OK)
        status = papi->start(*set);
    if (status != PAPI_OK)
        destroy(*set);
    return status;
}

void stop_events(int set)
{
    /* Both read, and fail if the program has closed the descriptors. The set then stays. */
    long long values[MOST_COUNTERS];
    if (papi->read_multiplexed(set, values) == PAPI_OK && papi->stop(set, values) == PAPI_OK)
        destroy(set);
}

static bool explain_permission(struct error *why)
{
    char text[16] = "2";
    read_small_file("/proc/sys/kernel/perf_event_paranoid", text, sizeof text);
    int level = (int)strtol(text, NULL, 10);
    int needed = papi->last_request->event.exclude_kernel || !papi->last_request->was_made ? 2 : 1;
    if (level > needed)
        return fail(why,
                    "perf_event_paranoid is %d, which forbids it to this user; ask for `sysctl "
                    "kernel.perf_event_paranoid=%d`, or take a " RUSAGE_PREFIX " counter",
                    level, needed);
    return fail(why,
                "the kernel forbids it although perf_event_paranoid is %d; a container needs "
                "CAP_PERFMON, and an event of a whole CPU or socket needs perf_event_paranoid 0",
                level);
}

bool explain_refusal(int status, struct error *why)
{
    int error = papi->last_request->error;
    if (error == EACCES || error == EPERM || status == PAPI_EPERM)
        return explain_permission(why);
    if (error == EMFILE || error == ENFILE)
        return fail(why, "there are too few file descriptors: each thread needs one for each "
                         "counter, from the top quarter of `ulimit -n`; raise that");
    if (error == EBUSY)
        return fail(why, "another tool holds the CPU's counters");
    if (error)
        return fail(why, "the kernel does not count it on this CPU (%s)", strerror(error));
    return fail(why, "PAPI refuses it (%s)", papi->strerror(status));
}

static bool explain_company(int status, const struct event *last, unsigned count, struct error *why)
{
    int error = papi->last_request->error;
    if (count == 1 || (error && error != EINVAL && error != ENOSPC))
        return explain_refusal(status, why);
    bool could_multiplex =
        !last->is_multiplexed && papi->get_component_info(last->component)->kernel_multiplex;
    return fail(why,
                "it counts alone, but with the %u before it there are too many at once, or one "
                "event under two names; leave some out%s",
                count - 1, could_multiplex ? ", or set FURROW_MULTIPLEX=on for estimates" : "");
}

/* Gives up after seconds, since a signal handler may have jumped out of a read. */
__attribute__((cold, noinline)) static bool wait_for_turn(void)
{
    enum { SPINS = 2000, NAPS = 50000, NAP_MICROSECONDS = 50 };
    for (int tries = 0; tries < SPINS + NAPS; tries++) {
        if (!is_being_read && !atomic_exchange(&is_being_read, true))
            return true;
        if (tries >= SPINS)
            syscall(SYS_nanosleep, &(struct timespec){0, NAP_MICROSECONDS * 1000}, NULL);
    }
    return false;
}

/* Starting a set zeroes a software-defined counter for every reader. So all threads share one
 * set, whose buffer needs a lock, and Furrow yields once the program may start its own. */
static int read_process_wide(int set, long long *values)
{
    if (program_uses_papi())
        return TAKEN_BY_PROGRAM;
    if (__libc_single_threaded)
        return papi->read(set, values);
    if (atomic_exchange_explicit(&is_being_read, true, memory_order_acquire) && !wait_for_turn())
        return NEVER_RETURNED;
    int status = papi->read(set, values);
    atomic_store_explicit(&is_being_read, false, memory_order_release);
    return status;
}

bool papi_open(struct event_set *set, const struct event *const *events, unsigned count,
               struct error *why)
{
    if (!papi_load(why))
        return false;
    set->read = events[0]->is_multiplexed ? papi->read_multiplexed : papi->read;
    if (events[0]->is_process_wide) {
        if (program_uses_papi())
            return fail(why, "%s", papi_read_failure(TAKEN_BY_PROGRAM));
        is_being_read = false; /* a forked child may inherit it set */
        set->read = read_process_wide;
    }
    long long values[MOST_COUNTERS];
    int status = start_events(&set->handle, events, count);
    if (status != PAPI_OK)
        return explain_company(status, events[count - 1], count, why);
    if (set->read(set->handle, values) == PAPI_OK)
        return true;
    /* The kernel opens a group that it then finds no room for. */
    papi->stop(set->handle, NULL);
    destroy(set->handle);
    return explain_company(PAPI_ECOUNT, events[count - 1], count, why);
}

void papi_close(const struct event_set *set)
{
    stop_events(set->handle);
}

const char *papi_read_failure(int status)
{
    if (status == TAKEN_BY_PROGRAM)
        return "the program uses PAPI itself, and only one reader at a time can have "
               "software-defined events; Furrow leaves them to the program";
    if (status == NEVER_RETURNED)
        return "an earlier read of a software-defined event never returned";
    if (status == PAPI_ESYS)
        return "the program closed its file descriptor, or another tool took the CPU's counters";
    return papi ? papi->strerror(status) : "getrusage failed";
}
