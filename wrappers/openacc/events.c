/* OpenACC's profiling interface: constructs, transfers and waits as regions of the calling thread.
 * What they start on an NVIDIA device comes through CUPTI, and is credited to them. */
#include "base/compiler.h"
#include "runtime/wrapper.h"

#include <acc_prof.h>
#include <stdio.h>

#define DEEPEST_NESTING 16U

/* By the event that starts it. The one that ends it has the next number. */
static const struct activity {
    const char *name;
    enum region_role role;
} activities[acc_ev_last] = {
    [acc_ev_device_init_start] = {"init", ROLE_OPENACC_OTHER},
    [acc_ev_device_shutdown_start] = {"shutdown", ROLE_OPENACC_OTHER},
    [acc_ev_enter_data_start] = {"enter data", ROLE_OPENACC_DATA},
    [acc_ev_exit_data_start] = {"exit data", ROLE_OPENACC_DATA},
    [acc_ev_update_start] = {"update", ROLE_OPENACC_DATA},
    [acc_ev_compute_construct_start] = {"compute", ROLE_OPENACC_COMPUTE},
    [acc_ev_enqueue_launch_start] = {"launch", ROLE_OPENACC_COMPUTE},
    [acc_ev_enqueue_upload_start] = {"upload", ROLE_OPENACC_DATA},
    [acc_ev_enqueue_download_start] = {"download", ROLE_OPENACC_DATA},
    [acc_ev_wait_start] = {"wait", ROLE_OPENACC_WAIT},
};

static thread_local struct {
    unsigned depth;
    furrow_handle regions[DEEPEST_NESTING];
} open;

static const char *word_for(const acc_event_info *event)
{
    if (event->event_type != acc_ev_compute_construct_start)
        return activities[event->event_type].name;
    switch (event->other_event.parent_construct) {
    case acc_construct_parallel:
        return "parallel";
    case acc_construct_kernels:
        return "kernels";
    case acc_construct_serial:
        return "serial";
    default:
        return activities[event->event_type].name;
    }
}

/* gcc gives no source position. */
static furrow_handle region_of(const acc_prof_info *info, const acc_event_info *event)
{
    char name[256];
    int length = snprintf(name, sizeof name, "acc %s", word_for(event));
    if (info->src_file && info->line_no > 0)
        snprintf(name + length, sizeof name - (size_t)length, " @%s:%d", basename(info->src_file),
                 info->line_no);
    return furrow_wrapper_region(name, activities[event->event_type].role);
}

static void on_start(acc_prof_info *info, acc_event_info *event, acc_api_info *)
{
    if (open.depth++ >= DEEPEST_NESTING)
        return;
    furrow_handle region = open.regions[open.depth - 1] = region_of(info, event);
    furrow_wrapper_enter(region, NULL, furrow_wrapper_now());
}

static void on_end(acc_prof_info *, acc_event_info *, acc_api_info *)
{
    if (open.depth && --open.depth < DEEPEST_NESTING)
        furrow_wrapper_leave(open.regions[open.depth], furrow_wrapper_now());
}

static acc_prof_reg add_callback;

static void register_callbacks(void)
{
    for (acc_event_t event = acc_ev_none; event < acc_ev_last; event++) {
        if (activities[event].name) {
            add_callback(event, on_start, acc_reg);
            add_callback(event + 1, on_end, acc_reg);
        }
    }
}

/* Called by OpenACC's runtime if ACC_PROFLIB names this module, and by Furrow's in a linked
 * program. Any program with libgomp may get here, so nothing is recorded yet, and what the runtime
 * allocates for this is not the program's. */
EXPORT void acc_register_library(acc_prof_reg add, acc_prof_reg, acc_prof_lookup_func)
{
    if (!__atomic_exchange_n(&add_callback, add, __ATOMIC_RELAXED))
        furrow_wrapper_do_own(register_callbacks);
}
