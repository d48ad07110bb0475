/* N.log, and the limits on how much timeline goes into it. Call under a shield. */
#ifndef FURROW_RUNTIME_LOG_H
#define FURROW_RUNTIME_LOG_H

#include "journal/format.h"

#include <limits.h>
#include <pthread.h>
#include <sys/stat.h>

/* The flight recorder's blocks of one size. */
struct ring {
    uint64_t *offsets;
    size_t count, capacity, oldest;
    uint64_t cost;
};

struct log {
    pthread_mutex_t lock;
    bool is_busy; /* a hint that taking the lock would mean waiting */
    char path[PATH_MAX];
    int descriptor;
    struct stat file;
    uint64_t cost;             /* bytes of OTF2 that its events will take, at least */
    uint64_t allocated;        /* bytes */
    uint64_t next_space_check; /* at this size */
    struct ring rings[32];     /* by the power of two that holds a block */
};

/* Takes the number, or fails with EEXIST. Readers pass over a log until log_begin(). */
bool log_create(uint32_t number);
bool log_begin(const struct journal_identity *identity);
void log_discard(void);

/* To another journal directory, or another number. */
bool log_move(const char *directory, const struct journal_identity *identity);

/* False if the buffer is not in the log because the timeline has stopped. */
bool log_events(const struct journal_thread *thread, const uint32_t *words, uint32_t count,
                uint64_t cost);

/* The last events and the tree of a thread that has ended. */
bool log_thread(const struct journal_thread *thread, const uint32_t *words, uint32_t count,
                uint64_t cost, const struct journal_node *nodes);

bool log_has_stopped(void);

/* Stores a fresh clock point, and returns it. */
struct clock_point log_note_clock(void);

#endif
