/* Who is meant by a rank. Locations are given by their index in the trace; the members of a set
 * are such indexes too, once the trace is open. */
#ifndef FURROW_TRACE_COMMUNICATORS_H
#define FURROW_TRACE_COMMUNICATORS_H

#include "trace/trace.h"

#define NO_LOCATION UINT32_MAX

/* Zeroed if the communicator or its members are not defined. */
struct communicator {
    const struct definition *set, *remote_set;
};

struct communicator communicator_find(const struct trace *trace, uint64_t id);

/* The set of all locations that take part in a paradigm; NULL if there is none. */
const struct definition *communicator_world(const struct trace *trace, OTF2_Paradigm paradigm);

/* The leader of the process that `rank` names at `location`, or NO_LOCATION. */
uint32_t communicator_peer(const struct trace *trace, struct communicator comm, uint32_t location,
                           uint64_t rank);

/* Whether the process of `location` is a member. */
bool communicator_has(const struct trace *trace, struct communicator comm, uint32_t location);

/* Both sides of an intercommunicator count. One that is each caller's own has size 0. */
uint32_t communicator_size(struct communicator comm);

/* May be NO_LOCATION. */
uint32_t communicator_member(struct communicator comm, uint32_t index);

#endif
