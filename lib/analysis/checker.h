/* Shared by the files behind check.h. */
#ifndef FURROW_ANALYSIS_CHECKER_H
#define FURROW_ANALYSIS_CHECKER_H

#include "analysis/check.h"
#include "analysis/clocks.h"
#include "trace/traffic.h"

#include <pthread.h>

#define NO_TIME UINT64_MAX

struct checker {
    struct trace trace;
    struct traffic *traffic;
    struct clocks clocks;
    struct verdict *verdict;
    pthread_mutex_t lock; /* of the verdict */
};

/* Counts a fault. The example is the first on the lowest location, so that it does not depend on
 * the order of reading. `location` may be NO_LOCATION and `ns` NO_TIME. From any thread. */
void report_fault(struct checker *checker, enum fault_kind kind, uint32_t location, uint64_t ns,
                  const char *format, ...) __attribute__((format(printf, 5, 6)));

/* For trace_each_location(). */
void check_location(void *checker, uint32_t index);

bool check_traffic(struct checker *checker, struct error *error);

#endif
