/* The profile's and the trace's form of what journal/threads.h describes. */
#ifndef FURROW_FINISH_THREADS_H
#define FURROW_FINISH_THREADS_H

#include "finish/definer.h"
#include "finish/events.h"
#include "journal/threads.h"

/* An entry of TABLE_TEAMS is a row of uint64_t: an OTF2_Paradigm, then locations. Events call its
 * communicator by this plus its position. */
#define FIRST_TEAM_IN_EVENTS (1U << 30)

/* Comes after the call trees. */
void convert_parallel_regions(struct conversion *conversion);

/* Before the timeline is written; the caller frees rosters.list afterwards. */
void find_rosters(struct conversion *conversion);

/* NO_ID if its members are unknown. */
uint32_t roster_of(const struct rosters *rosters, uint32_t team, uint32_t use);

/* What one thread's records have opened. Starts zeroed; the caller frees the list. */
struct brackets {
    struct bracket *list;
    size_t count, capacity;
    size_t floor;           /* leaving a call at this depth or below ends one of them */
    uint64_t thread_number; /* 0 unless the thread has begun and not ended */
};

/* For the types from RECORD_FIRST_THREAD on, at this depth of calls. False if the record makes no
 * sense. */
bool write_thread_record(struct record_writer *writer, struct brackets *brackets, size_t depth,
                         const struct event *event);

/* After a leave. */
void close_brackets(struct record_writer *writer, struct brackets *brackets, size_t depth);

/* After the last event. */
void close_thread(struct record_writer *writer, struct brackets *brackets);

/* The teams' communicators follow those of MPI and the GPUs. */
OTF2_CommRef first_team_communicator(const struct part *run);

/* Comes after define_gpu(). */
void define_threading(struct definer *definer);

#endif
