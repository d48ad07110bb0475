/* What papi.so exports. It is loaded with dlmopen, so that it has a PAPI, a libpfm and a C library
 * of its own: PAPI allows a thread one running event set a component, and the program's own use
 * of PAPI, however it is linked, must not meet Furrow's. */
#ifndef FURROW_COUNTERS_PRIVATE_PAPI_H
#define FURROW_COUNTERS_PRIVATE_PAPI_H

#include <linux/perf_event.h>
#include <papi.h>

/* clang-format off */
#define PAPI_FUNCTIONS(EACH)                                                             \
    EACH(add_event) EACH(assign_eventset_component) EACH(cleanup_eventset)               \
    EACH(destroy_eventset) EACH(enum_cmp_event) EACH(event_code_to_name)                 \
    EACH(event_name_to_code) EACH(get_component_index) EACH(get_component_info)          \
    EACH(get_event_component) EACH(get_event_info) EACH(num_components) EACH(read)       \
    EACH(start) EACH(stop) EACH(strerror) EACH(unregister_thread)
/* clang-format on */

/* What PAPI last asked of the kernel. Its own error codes say too little. */
struct perf_request {
    bool was_made;
    int error; /* errno, or 0 */
    struct perf_event_attr event;
};

/* Calls must not overlap, except those that read. */
struct private_papi {
#define MEMBER(name) typeof(PAPI_##name) *name; // NOLINT(bugprone-macro-parentheses)
    PAPI_FUNCTIONS(MEMBER)
#undef MEMBER
    int (*initialise)(void);      /* again in a forked child */
    void (*welcome_thread)(void); /* before a thread's first call */
    int (*create_eventset)(int *set);
    int (*set_multiplex)(int set);
    int (*read_multiplexed)(int set, long long *values);
    void (*close_inherited)(void);

    struct perf_request *last_request;
    const bool *cpu_is_unknown; /* then only the kernel's generic events, perf::..., exist */
};

extern __attribute__((visibility("default"))) const struct private_papi furrow_private_papi;

#endif
