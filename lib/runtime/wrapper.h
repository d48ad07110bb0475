/* All that a wrapper library sees of the runtime. It is exported for Furrow's own wrappers and
 * changes with them. Every function is safe from any thread, and keeps errno.
 *
 *     furrow_wrapper_enter(region, __builtin_return_address(0), furrow_wrapper_now());
 *     ...the real call...
 *     uint64_t end = furrow_wrapper_now();
 *     furrow_wrapper_record(end, type, &payload, sizeof payload);
 *     furrow_wrapper_leave(region, end);
 *
 * Times are ticks. One that is earlier than the thread's last event becomes that event's time.
 * During a pause only definitions are recorded. */
#ifndef FURROW_RUNTIME_WRAPPER_H
#define FURROW_RUNTIME_WRAPPER_H

#include "base/roles.h"
#include "config/numbers.h"
#include "furrow.h"
#include "journal/events.h"
#include "journal/format.h"

#include <limits.h>

#define WRAPPER_NO_DEFINITION UINT32_MAX

#pragma GCC visibility push(default)

/* False if Furrow is off, or has finished. The rest then does nothing. */
bool furrow_wrapper_is_recording(void);

/* For the constructor of a wrapper that a BOOL option switches. `switch_on` is called once, if and
 * when the process records and the option is on. This starts nothing: every shell and utility that
 * a traced program runs has the preloaded wrappers too. */
void furrow_wrapper_offer(enum option_number option, void (*switch_on)(void));

/* For the first use of a parallel runtime, which is a reason to record a process unless the traced
 * program has started it. True if it records, and the option is on. */
bool furrow_wrapper_start_for(enum option_number option);

/* Unlike furrow_wrapper_is_recording(), false in a forked child before its first event. */
bool furrow_wrapper_has_started(void);

/* True while it is Furrow that calls the wrapped function. */
bool furrow_wrapper_is_own_call(void);

/* Makes that true during `work`. Threads that it starts get none of the program's signals. */
void furrow_wrapper_do_own(void (*work)(void));

uint64_t furrow_wrapper_now(void);

/* For clock_ticks(), which gives the same without a call. Ask once the recording has begun. */
enum clock_kind furrow_wrapper_clock(void);

/* NULL, which the functions below ignore, if nothing is being recorded. */
furrow_handle furrow_wrapper_region(const char *name, enum region_role role);

/* `caller` is where in the program the call returns to: its call site. NULL if unknown. */
void furrow_wrapper_enter(furrow_handle region, const void *caller, uint64_t ticks);
void furrow_wrapper_leave(furrow_handle region, uint64_t ticks);

/* A whole call that goes into the profile but not into the timeline, such as a fruitless poll. */
void furrow_wrapper_count(furrow_handle region, const void *caller, uint64_t start, uint64_t end);

/* At most LIMIT_TEXT_BYTES. */
void furrow_wrapper_record(uint64_t ticks, enum record_type type, const void *payload, size_t size);

/* Credits the open call with bytes in the profile: with one message if `receiver` is a rank. */
void furrow_wrapper_tally(uint32_t receiver, uint64_t bytes);

/* The id by which records refer to it. The same content always gets the same id. */
uint32_t furrow_wrapper_define(enum definition_kind kind, const void *content, size_t size);

void furrow_wrapper_count_loss(enum loss loss);

/* The calling thread's innermost open call. False during a pause. */
bool furrow_wrapper_here(struct journal_origin *origin);

/* A timeline that is no thread's, such as that of a GPU's stream; its name has at most 15 bytes.
 * One caller at a time gives it work, in order and without overlap, at any time after the fact.
 * `work` is the id of a DEFINITION_WORK. These ignore a NULL lane, and pay no heed to pauses. */
struct furrow_lane *furrow_wrapper_lane(uint32_t device, const char *name);
void furrow_wrapper_lane_begin(struct furrow_lane *lane, uint32_t work, uint64_t ticks);
void furrow_wrapper_lane_record(struct furrow_lane *lane, uint64_t ticks, enum record_type type,
                                const void *payload, size_t size);
void furrow_wrapper_lane_end(struct furrow_lane *lane, uint64_t ticks, uint64_t bytes);

/* Adds to the sum that the lane keeps for a definition, which is no part of its timeline. */
void furrow_wrapper_lane_add(struct furrow_lane *lane, uint32_t definition, uint64_t amount);

/* One line on stderr. */
void furrow_wrapper_say(const char *sentence);

/* Where the ranks of a job keep their journals. */
struct furrow_job {
    uint64_t key;
    char directory[PATH_MAX];
};

/* For MPI_Init: all ranks pass rank 0's job to furrow_wrapper_join_job(). That changes nothing
 * if the launcher's variables have told them already; otherwise the journal moves there.
 * False if the process is not that rank of the run afterwards. */
void furrow_wrapper_describe_job(struct furrow_job *job);
bool furrow_wrapper_join_job(const struct furrow_job *job, uint32_t rank, uint32_t ranks);

/* This moment by the process's own reckoning, with no error. Processes with the same `domain`
 * read the same ticks, and must be given the same ties so that their events stay in order.
 * `domain` may be NULL. A tie is stored by defining it as a DEFINITION_TIE. */
struct journal_tie furrow_wrapper_own_tie(uint64_t *domain);

/* How the MPI wrapper lends its communication to finishing. Receiving takes two steps. */
struct furrow_exchange {
    uint32_t rank, ranks;
    void (*send)(uint32_t to, const void *bytes, size_t size);
    size_t (*next_size)(uint32_t from);
    void (*receive)(uint32_t from, void *bytes, size_t size); /* NULL discards the message */
};

/* For MPI_Finalize, on all ranks, also those that record nothing: merges their definitions up a
 * tree, so that names are looked up once, and little is left to merge at exit. */
void furrow_wrapper_merge(const struct furrow_exchange *exchange);

#pragma GCC visibility pop

#endif
