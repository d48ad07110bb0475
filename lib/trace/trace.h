/* The one reader of OTF2, whoever wrote it: definitions first, then each location's events as a
 * stream. Memory depends on the definitions and the number of workers, not on the events. */
#ifndef FURROW_TRACE_TRACE_H
#define FURROW_TRACE_TRACE_H

#include "base/error.h"
#include "base/keys.h"
#include "trace/events.h"

enum definition_kind {
    DEF_STRING,
    DEF_REGION,
    DEF_CONTEXT, /* of a sample */
    DEF_NODE,    /* of the system tree */
    DEF_GROUP,   /* of locations: a process or an accelerator */
    DEF_METRIC,  /* a class, or an instance of one */
    DEF_MEMBER,  /* of a metric class */
    DEF_PARAMETER,
    DEF_COMM,
    DEF_WINDOW,
    DEF_FILE,
    DEF_HANDLE, /* for I/O */
    DEF_KIND_COUNT
};

/* No string is NULL. References are ids, which may be undefined. */
struct definition {
    uint32_t id;
    const char *name;
    union {
        struct {
            const char *mangled, *file;
            uint32_t line;
            OTF2_RegionRole role;
            OTF2_Paradigm paradigm;
        } region;
        struct {
            uint32_t node, creator;
            OTF2_LocationGroupType type;
        } group;
        struct {
            uint32_t *members, member_count;
            uint32_t instance_of;
        } metric;
    };
};

struct definitions {
    struct definition *items;
    uint32_t count;
    struct keys ids;
};

struct location {
    uint64_t id;
    uint64_t events; /* as its definition claims */
    const char *name, *host;
    uint32_t group;
    uint32_t process, thread; /* the numbers that users select by */
    OTF2_LocationType type;
};

struct trace {
    char *anchor_path;
    char *stem; /* the anchor's path less ".otf2" */
    bool by_furrow;
    uint64_t event_chunk_size, definition_chunk_size;
    uint64_t start_ticks, ticks_per_second;
    uint64_t start_unix_ns; /* 0 if unknown */
    struct definitions definitions[DEF_KIND_COUNT];
    struct location *locations; /* by process, then thread */
    uint32_t location_count;
};

bool trace_open(struct trace *trace, const char *anchor_path, struct error *error);
void trace_close(struct trace *trace);

/* NULL if the trace does not define it. */
const struct definition *trace_find(const struct trace *trace, enum definition_kind kind,
                                    uint64_t id);

/* Its name, or "" if the trace does not define it. */
const char *trace_name(const struct trace *trace, enum definition_kind kind, uint64_t id);

/* The member that value `index` of a metric event belongs to; NULL if undefined. */
const struct definition *trace_metric_member(const struct trace *trace, uint64_t metric,
                                             uint32_t index);

/* Returns false to stop reading. The event is borrowed for the call. */
typedef bool event_handler(void *data, const struct event *event);

/* False if the location is damaged; the handler has then been given the readable part.
 * Several threads may read one trace at once. */
bool trace_read(const struct trace *trace, const struct location *location, event_handler *handler,
                void *data, struct error *error);

/* Calls `work` with the index of each location, on as many threads as there are processors. */
void trace_each_location(const struct trace *trace, void (*work)(void *data, uint32_t index),
                         void *data);

#endif
