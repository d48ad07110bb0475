/* The recording of this process, from its first event to its end. */
#ifndef FURROW_RUNTIME_PROCESS_H
#define FURROW_RUNTIME_PROCESS_H

#include "config/settings.h"
#include "journal/format.h"
#include "runtime/live.h"
#include "runtime/log.h"

#include <pthread.h>

enum phase { PHASE_UNSTARTED, PHASE_RECORDING, PHASE_FINISHING, PHASE_OVER };

/* All that a forked child must not inherit. The kernel zeroes these pages in the child, however
 * it was forked, so its first hook finds a process that has not started. */
struct process {
    /* Odd, and changed whenever every thread must take the slow path once. */
    uintptr_t epoch;
    enum phase phase;
    enum clock_kind clock_kind;
    pid_t pid;
    unsigned generation; /* differs from that of every ancestor */
    struct journal_header *header;
    unsigned measure_count;
    uint32_t measures[LIMIT_MEASURES]; /* their definitions */

    alignas(64) pthread_mutex_t lock; /* for starting, pausing, `live` and the fields below */
    struct live live;
    struct log log;
    uint32_t definitions_journaled;
    uint32_t threads_started;
    bool has_mpi_wrappers;
    struct thread *exiting_threads;
    struct team *spare_teams;
    uint64_t pause_ticks; /* of the last pause or resume */

    uint64_t calls; /* as far as threads have counted theirs */
    bool has_waker, patch_lock;
    unsigned patch_holds;

    pthread_mutex_t names_lock; /* taken before `lock` */
} __attribute__((aligned(65536)));

extern struct process process __attribute__((visibility("hidden")));
extern struct settings settings;

/* Starts the recording if need be. False if there is none, or no longer. */
bool process_is_recording(void);

/* True in the process that the recording belongs to, which a vfork child is not. */
bool process_is_ours(void);

void process_alert_threads(void);
void process_count_loss(enum loss loss);

bool process_is_paused(void);
void process_set_paused(bool paused);

/* Async-signal-safe. Returns once the result is written, by this thread or by another. */
void process_finish(enum journal_ending ending, int code);

#endif
