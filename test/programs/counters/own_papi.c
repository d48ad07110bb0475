/* Uses PAPI from start to shutdown, and prints every answer. Also serves as a plugin. */
#include "work.h"

#include <papi.h>
#include <stdio.h>

static void measured(void)
{
    add_work(25);
    touch_pages(300);
}

static void measure(const char *event, long long rounding)
{
    int set = PAPI_NULL;
    long long value = -1;
    printf("%s: create %d", event, PAPI_create_eventset(&set));
    printf(" set %d add %d", set, PAPI_add_named_event(set, event));
    printf(" start %d", PAPI_start(set));
    measured();
    printf(" stop %d", PAPI_stop(set, &value));
    printf(" value %lld\n", value / rounding * rounding);
}

int use_papi(void)
{
    printf("initialised %d\n", PAPI_is_initialized());
    printf("init %d\n", PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT);
    measure("perf::PAGE-FAULTS", 100);
    measure("sde:::lab::work", 1);
    PAPI_shutdown();
    measured();
    return 0;
}

int main(void)
{
    return use_papi();
}
