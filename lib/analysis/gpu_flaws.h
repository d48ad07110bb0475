/* The flaws that advise_on_gpus() knows: how each is recognised, bounded and explained. */
#ifndef FURROW_ANALYSIS_GPU_FLAWS_H
#define FURROW_ANALYSIS_GPU_FLAWS_H

#include "profile/profile.h"

/* One row of a process's work, or one of its allocating calls. */
struct suspect {
    const struct gpu_work *work;
    const struct gpu_device *device;
    enum region_role role;
    double concurrency; /* how many kernels the device ran at once, on average */
};

/* The sums over all rows of one finding. */
struct flaw_sums {
    uint64_t calls, total_ns, idle_before_ns, total_size;
};

enum flaw_subject {
    SUBJECT_WORK,      /* the work, at the call that asked for it */
    SUBJECT_WAIT,      /* the synchronisation before that call */
    SUBJECT_ALLOCATION /* a call on the host; `work` has its calls and time */
};

struct flaw {
    const char *kind;
    enum flaw_subject subject;
    uint64_t least_calls; /* in one process, at one call path */
    /* The most that curing it could gain; 0 if the suspect is innocent. */
    uint64_t (*bound_ns)(const struct suspect *);
    /* The most that all of one device's rows together could gain. */
    uint64_t (*device_bound_ns)(const struct gpu_device *);
    char *(*evidence)(const struct suspect *worst, const struct flaw_sums *);
    const char *sentence; /* follows the subject's name */
    const char *advice;
};

extern const struct flaw gpu_flaws[];
extern const uint32_t gpu_flaw_count;

#endif
