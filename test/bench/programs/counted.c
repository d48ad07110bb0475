/* counted calls COUNT: that many empty calls. counted EVENT COUNT: two PAPI_reads for each. */
#include "measure.h"

#include <papi.h>
#include <pthread.h>
#include <sde_lib.h>
#include <stdlib.h>

static long long work;

CALLED static void step(void)
{
    work++;
    KEEP_CALL();
}

UNTRACED static int start_event(const char *name)
{
    int set = PAPI_NULL;
    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT ||
        PAPI_thread_init(pthread_self) != PAPI_OK || PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, name) != PAPI_OK || PAPI_start(set) != PAPI_OK) {
        fprintf(stderr, "PAPI cannot count %s\n", name);
        exit(1);
    }
    return set;
}

UNTRACED int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = strtol(argv[2], NULL, 10);
    papi_sde_register_counter(papi_sde_init("bench"), "work", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &work);
    int set = strcmp(argv[1], "calls") == 0 ? PAPI_NULL : start_event(argv[1]);
    double start = now_ns();
    if (set == PAPI_NULL) {
        for (long i = 0; i < count; i++)
            step();
    } else {
        for (long long i = 0, value; i < 2 * count; i++)
            PAPI_read(set, &value);
    }
    print_measurements(start, count);
    return 0;
}
