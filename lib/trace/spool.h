/* Arrays as long as a trace, kept in one nameless scratch file with two pages of each in memory.
 * One thread at a time may use a spool; different spools need no lock. */
#ifndef FURROW_TRACE_SPOOL_H
#define FURROW_TRACE_SPOOL_H

#include "base/error.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

#define SPOOL_PAGE_SIZE 16384
#define SPOOL_EXTENTS 40

struct scratch {
    int descriptor;
    const char *directory;
    _Atomic uint64_t size;
    atomic_int failure; /* errno; after one, spools give zeros for what they have lost */
};

/* In TMPDIR, or /tmp. */
bool scratch_open(struct scratch *scratch, struct error *error);
bool scratch_is_sound(struct scratch *scratch, struct error *error);
void scratch_close(struct scratch *scratch);

struct spool {
    struct scratch *scratch;
    uint32_t item_size, page_shift; /* a page has 2^page_shift items */
    uint64_t count;
    struct spool_page {
        char *items;
        uint64_t number; /* plus one; 0 for none */
        bool changed;
    } pages[2];
    uint64_t extents[SPOOL_EXTENTS]; /* offsets, plus one; extent n has 2^n pages */
};

void spool_init(struct spool *spool, struct scratch *scratch, size_t item_size);
void spool_free(struct spool *spool);

/* Gives the memory back until the spool is next used. */
void spool_rest(struct spool *spool);

/* For spool_at(). */
void spool_turn(struct spool *spool, uint64_t page);

/* The item is borrowed until the next call on this spool. */
static inline void *spool_at(struct spool *spool, uint64_t index, bool to_change)
{
    uint64_t number = index >> spool->page_shift;
    struct spool_page *page = &spool->pages[number & 1];
    if (page->number != number + 1)
        spool_turn(spool, number);
    page->changed |= to_change;
    return page->items + (index - (number << spool->page_shift)) * spool->item_size;
}

/* For the caller to fill in whole. */
static inline void *spool_append(struct spool *spool)
{
    void *item = spool_at(spool, spool->count, true);
    spool->count++;
    return item;
}

#endif
