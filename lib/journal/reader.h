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
    uint64_t ns_per_tick; /* times 2^32 */
    bool damaged;         /* some of it could not be read */
    int log;
};

bool journal_open(struct journal *journal, const char *journal_directory, uint32_t number,
                  struct error *error);
void journal_close(struct journal *journal);

/* Returns the chunk's words, using `buffer` of BUFFER_WORDS; NULL if they are damaged. */
const uint32_t *journal_read_chunk(const struct journal *journal,
                                   const struct journal_thread_view *thread,
                                   const struct journal_chunk *chunk, uint32_t *buffer);

uint64_t journal_thread_words(const struct journal_thread_view *thread);

static inline const void *definition_content(const struct journal_definition *definition)
{
    return definition + 1;
}

static inline bool journal_defines_region(const struct journal *journal, uint32_t id)
{
    return id < journal->definition_count && journal->definitions[id]->kind != DEFINITION_MODULE &&
           journal->definitions[id]->kind != DEFINITION_COUNTER;
}

static inline uint64_t journal_duration_ns(const struct journal *journal, uint64_t ticks)
{
    return (uint64_t)((__uint128_t)ticks * journal->ns_per_tick >> 32);
}

/* A stopwatch that still runs is stopped at the end of the process. */
uint64_t journal_stopwatch_ns(const struct journal *journal, uint64_t stopwatch);

#endif
