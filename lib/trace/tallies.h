/* What a location's events add to a profile besides calls and times: counters, bytes, messages. */
#ifndef FURROW_TRACE_TALLIES_H
#define FURROW_TRACE_TALLIES_H

#include "profile/profile.h"
#include "trace/io_tallies.h"
#include "trace/trace.h"

/* A number for each node of a call tree that is still growing. */
struct by_node {
    uint64_t *values;
    uint32_t count;
};

/* Starts zeroed but for the first two. */
struct tallies {
    const struct trace *trace;
    uint32_t location; /* its index */
    struct by_node bytes;
    struct series {
        const struct definition *member;
        uint64_t latest, readings;
        struct by_node self;
    } *series;
    uint32_t series_count;
    struct profile_messages *messages;
    uint32_t messages_count;
    struct keys message_keys;
    struct io_tallies io;
};

/* Takes any event. `open` is the innermost open call's node, or PROFILE_NO_NODE. */
void tallies_count(struct tallies *tallies, const struct event *event, uint32_t open);

/* Adds them to the last thread of `process`, whose nodes hold the profile's regions, and to it. */
void tallies_store(const struct tallies *tallies, struct profile *profile,
                   struct profile_process *process);

void tallies_free(struct tallies *tallies);

#endif
