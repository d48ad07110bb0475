/* N.live: memory that is also a file, and so outlives a kill. Call with process.lock held. */
#ifndef FURROW_RUNTIME_LIVE_H
#define FURROW_RUNTIME_LIVE_H

#include "journal/format.h"

#include <limits.h>

struct extent {
    void *address;
    uint64_t offset;
    size_t size;
};

struct live {
    char path[PATH_MAX];
    uint64_t file_size;
    struct extent unused; /* the rest of the newest slab */
    struct extent free_lists[64];
    struct extent definitions;
    struct free_slot *free_slots;
};

/* Sets process.header, and the identity's local path and checksum. */
bool live_create(struct journal_identity *identity);
void live_discard(void);
void live_move(const char *directory, const struct journal_identity *identity);

/* At least `size` bytes, with any content. */
bool live_take(struct extent *extent, size_t size);
void live_give_back(const struct extent *extent);

/* Moves the first `used` bytes into a larger extent, and publishes its offset. */
bool live_grow(struct extent *extent, size_t used, size_t size, uint64_t *published_offset);

/* A slot in the journal's list of threads, in state THREAD_UNUSED. */
struct journal_thread *live_take_slot(void);
void live_give_back_slot(struct journal_thread *slot);

/* In a forked child: parts the inherited memory from the parent's file. */
void live_forget_inherited(void);

#endif
