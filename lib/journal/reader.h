/* Reads the journal of one process, whether that ended, was killed or still runs. */
#ifndef FURROW_JOURNAL_READER_H
#define FURROW_JOURNAL_READER_H

#include "journal/snapshot.h"

/* One buffer of events. */
struct journal_chunk {
    struct journal_block block;
    uint64_t log_offset; /* of its words; 0 if they are in the snapshot */
};

struct journal_thread_view {
    struct journal_thread about;
    struct journal_node *nodes;   /* each after its parent, and with a region that is defined */
    struct journal_chunk *chunks; /* in order; a gap in their sequence is a gap in time */
    size_t chunk_count;
    uint64_t end_ticks; /* at which its open calls end */
    bool has_ended;     /* before its process did */
};

struct journal {
    struct snapshot snapshot;
    const struct journal_identity *identity;
    const struct journal_status *status;
    const struct journal_definition **definitions;
    uint32_t definition_count;
    struct journal_thread_view *threads; /* by number */
    uint32_t thread_count;
    uint64_t end_ticks;
    struct journal_tie tie;  /* through which ticks become the trace's time */
    uint64_t clock_error_ns; /* against the job's clock, at most; 0 outside a job */
    bool damaged;            /* some of it could not be read */
    int log;
};

bool journal_open(struct journal *journal, const char *journal_directory, uint32_t number,
                  struct error *error);
void journal_close(struct journal *journal);
void journal_delete(const struct journal *journal, const char *journal_directory);

/* Returns the chunk's words, using `buffer` of BUFFER_WORDS; NULL if they are damaged. */
const uint32_t *journal_read_chunk(const struct journal *journal,
                                   const struct journal_thread_view *thread,
                                   const struct journal_chunk *chunk, uint32_t *buffer);

/* NULL if there is none with that number. */
const struct journal_thread_view *journal_find_thread(const struct journal *journal,
                                                      uint32_t number);

uint64_t journal_thread_words(const struct journal_thread_view *thread);

static inline const void *definition_content(const struct journal_definition *definition)
{
    return definition + 1;
}

/* Sets end_ticks, tie and clock_error_ns. */
void journal_settle_time(struct journal *journal);

/* Sets each thread's end_ticks, and ends the calls of workers whose region was over. */
void journal_settle_workers(struct journal *journal);

/* Unix time in ns. Processes with the same ties get the same time for the same ticks. */
static inline uint64_t journal_time(const struct journal *journal, uint64_t ticks)
{
    __int128_t since_tie = (int64_t)(ticks - journal->tie.ticks);
    return journal->tie.unix_ns +
           (uint64_t)(since_tie * (int64_t)journal->tie.ns_per_tick >> NS_PER_TICK_SHIFT);
}

static inline uint64_t journal_duration_ns(const struct journal *journal, uint64_t ticks)
{
    return (uint64_t)((__uint128_t)ticks * journal->tie.ns_per_tick >> NS_PER_TICK_SHIFT);
}

/* A stopwatch that still runs is stopped at the end of the process. */
uint64_t journal_stopwatch_ns(const struct journal *journal, uint64_t stopwatch);

#endif
