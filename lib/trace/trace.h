/* The one reader of OTF2, whoever wrote it: definitions first, then each location's events as a
 * stream. Memory depends on the definitions and the number of workers, not on the events. */
#ifndef FURROW_TRACE_TRACE_H
#define FURROW_TRACE_TRACE_H

#include "base/error.h"
#include "base/keys.h"
#include "trace/events.h"

#include <stdatomic.h>

enum definition_kind {
    DEF_STRING,
    DEF_REGION,
    DEF_CONTEXT, /* of a sample */
    DEF_NODE,    /* of the system tree */
    DEF_GROUP,   /* of locations: a process or an accelerator */
    DEF_METRIC,  /* a class, or an instance of one */
    DEF_MEMBER,  /* of a metric class */
    DEF_PARAMETER,
    DEF_SET, /* OTF2's "group": the members of a communicator */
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
        struct {
            const char *unit;
            double scale;     /* from its values to that unit */
            bool accumulates; /* its values are running totals */
        } member;
        struct {
            uint64_t *members; /* see communicators.h */
            uint32_t *leaders; /* of the members, ascending */
            uint32_t size;
            OTF2_GroupType type;
            OTF2_Paradigm paradigm;
            bool has_world_ranks; /* events name its members by their place in the world */
        } set;
        struct {
            uint32_t set, remote_set; /* only an intercommunicator has the second */
        } comm;
        struct {
            uint32_t comm;
        } window;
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
    uint32_t leader;          /* the index of its process's first location */
    OTF2_LocationType type;
};

/* Something wrong with the definitions that does not hinder reading, and the first id concerned. */
struct flaw {
    uint64_t count, id;
    enum definition_kind kind;
};

struct trace {
    char *anchor_path;
    char *stem; /* the anchor's path less ".otf2" */
    bool by_furrow;
    uint64_t event_chunk_size, definition_chunk_size;
    bool lacks_messages; /* OTF2::MPI_COMMUNICATION_COMPLETE is false */
    uint64_t start_ticks, length_ticks, ticks_per_second;
    uint64_t start_unix_ns; /* 0 if unknown */
    struct definitions definitions[DEF_KIND_COUNT];
    struct location *locations; /* by process, then thread */
    uint32_t location_count;
    struct definition *worlds; /* for each paradigm, the set of all its locations */
    uint32_t world_count;
    struct flaw repeated, dangling; /* ids that are defined twice, or used but not defined */
};

/* Users' words, such as "communicator". */
extern const char *const definition_words[DEF_KIND_COUNT];

bool trace_open(struct trace *trace, const char *anchor_path, struct error *error);
void trace_close(struct trace *trace);

/* NULL if the trace does not define it. */
const struct definition *trace_find(const struct trace *trace, enum definition_kind kind,
                                    uint64_t id);

/* Its name, or "" if the trace does not define it. */
const char *trace_name(const struct trace *trace, enum definition_kind kind, uint64_t id);

/* The class of a metric, which may be an instance; NULL if undefined. */
const struct definition *trace_metric_class(const struct trace *trace, uint64_t metric);

/* The member that value `index` of a metric event belongs to; NULL if undefined. */
const struct definition *trace_metric_member(const struct trace *trace, uint64_t metric,
                                             uint32_t index);

/* Value `index` of a metric event, in the unit of its `member`. */
double metric_value(const struct event *event, uint32_t index, const struct definition *member);

/* False if the field is not the id of a definition. */
bool field_refers_to(enum field_type type, enum definition_kind *kind);

/* Whether the event is one of furrow_mark(); its text is then the string fields[1]. */
bool trace_is_mark(const struct trace *trace, const struct event *event);

/* Returns false to stop reading. The event is borrowed for the call. */
typedef bool event_handler(void *data, const struct event *event);

/* False if the location is damaged; the handler has then been given the readable part.
 * Several threads may read one trace at once. Long reading shows its progress: see progress.h. */
bool trace_read(const struct trace *trace, const struct location *location, event_handler *handler,
                void *data, struct error *error);

/* The first fault that any thread finds. Starts zeroed. */
struct damage {
    atomic_bool is_found;
    struct error error;
};

/* As trace_read(), for a caller that goes on with the other locations. */
void trace_read_what_is_there(const struct trace *trace, uint32_t location, event_handler *handler,
                              void *data, struct damage *damage);

/* Once all threads are done. */
bool damage_is_absent(const struct damage *damage, struct error *error);

/* Calls `work` with the index of each location, on as many threads as there are processors. */
void trace_each_location(const struct trace *trace, void (*work)(void *data, uint32_t index),
                         void *data);

#endif
