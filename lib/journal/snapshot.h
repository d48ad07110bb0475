/* A compact, checked copy of N.live, in the same format. The writer may be running meanwhile. */
#ifndef FURROW_JOURNAL_SNAPSHOT_H
#define FURROW_JOURNAL_SNAPSHOT_H

#include "base/error.h"
#include "journal/format.h"

/* Every offset and count in it stays within `size`, and every thread is in use. */
struct snapshot {
    char *bytes;
    size_t size, capacity;
};

enum writer_state {
    WRITER_GONE,    /* provably */
    WRITER_ALIVE,   /* on this host */
    WRITER_UNKNOWN, /* on another host, and not seen to end */
};

/* Opens N.log and reads its identity. Returns a descriptor or -1. */
int log_open(const char *journal_directory, uint32_t number, struct journal_identity *identity,
             struct error *error);

bool log_identify(const char *journal_directory, uint32_t number, struct journal_identity *identity,
                  struct error *error);

/* Opens the freshest N.live of the process: the mapped file if this host has it, else the copy.
 * Returns a descriptor or -1, and sets `writer` either way. */
int live_open(const char *journal_directory, const struct journal_identity *identity,
              enum writer_state *writer);

/* Deletes the node-local file of the process, if this host has one. */
void live_remove_local(const struct journal_identity *identity);

bool snapshot_take(struct snapshot *snapshot, int descriptor, enum writer_state writer);

static inline struct journal_header *snapshot_header(const struct snapshot *snapshot)
{
    return (struct journal_header *)snapshot->bytes;
}

#endif
