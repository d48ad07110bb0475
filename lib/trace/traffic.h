/* Pairs the messages and collective operations of a trace.
 *
 * First each location's events are handed in, in parallel, and boiled down to operations in a
 * scratch file, where a request's completion is written into the record of its start. Then the
 * processes' operations are merged by time, so that memory holds only those in flight. */
#ifndef FURROW_TRACE_TRAFFIC_H
#define FURROW_TRACE_TRAFFIC_H

#include "trace/communicators.h"
#include "trace/spool.h"

struct moment {
    uint64_t ns;
    uint64_t step; /* for the caller's own use */
};

enum operation_kind {
    OPERATION_SEND,
    OPERATION_RECEIVE,
    OPERATION_COLLECTIVE,
    OPERATION_WINDOW_COLLECTIVE, /* `scope` is a window */
    OPERATION_TEAM_MEETING,      /* of all threads of the team `scope` */
    OPERATION_WORLD_MEETING,     /* of all ranks, in a call that has no event for it */
    OPERATION_CANCELLED,         /* from here, kinds that are never paired */
    OPERATION_PAUSE,
    OPERATION_RESUME,
    OPERATION_END,
};

enum request_state {
    REQUEST_DONE,     /* or there is no request */
    REQUEST_OPEN,     /* of a receive or collective, only the start is known */
    REQUEST_REPLACED, /* open when its id was used again */
    REQUEST_UNKNOWN,  /* a completion without a start */
};

struct operation {
    struct moment start, end; /* the same, unless there is a request */
    uint64_t bytes;
    uint32_t location, end_location;
    uint32_t peer;       /* the leader of the other process or of the root; else NO_LOCATION */
    uint32_t scope, tag; /* the communicator; a collective's tag is its root, as recorded */
    uint8_t kind, state;
    OTF2_CollectiveOp collective;
    bool has_envelope; /* `scope` and what follows from it are known */
};

/* Any may be NULL. All are called on the thread that calls traffic_match(). */
struct traffic_handlers {
    void (*message)(void *data, const struct operation *send, const struct operation *receive);

    /* `count` is less than `expected` if members are missing. */
    void (*collective)(void *data, struct operation *members, uint32_t count, uint32_t expected);

    /* A send or receive without its other half. */
    void (*unpaired)(void *data, const struct operation *operation);

    /* An operation whose state is not REQUEST_DONE. It may yet be paired. */
    void (*odd_request)(void *data, const struct operation *operation);
};

struct traffic *traffic_open(const struct trace *trace, struct scratch *scratch);
void traffic_close(struct traffic *traffic);

/* Whether traffic_add() has any use for such events. */
bool traffic_wants(enum event_kind kind);

/* These three are called for one location by one thread, which ends with traffic_end(). */
void traffic_add(struct traffic *traffic, uint32_t location, const struct event *event,
                 uint64_t step);
void traffic_add_meeting(struct traffic *traffic, uint32_t location, enum operation_kind kind,
                         uint32_t team, struct moment moment);
void traffic_end(struct traffic *traffic, uint32_t location, uint64_t ns);

/* `clock_error_ns` matters if the trace lacks messages: a receive that ends more than this before
 * a send starts is then taken for one whose own send is missing. False if scratch space fails. */
bool traffic_match(struct traffic *traffic, const struct traffic_handlers *handlers, void *data,
                   uint64_t clock_error_ns, struct error *error);

#endif
