/* What the journal holds of the heap: see docs/memory.md.
 *
 * A thread has an account for each of its call paths and chain of callers that allocates. A block
 * that another thread frees is subtracted in an account of that thread, so no two threads ever
 * write to one. */
#ifndef FURROW_JOURNAL_HEAP_H
#define FURROW_JOURNAL_HEAP_H

#include "journal/format.h"

#include <string.h>

#define HEAP_COUNTER "Heap bytes\0B" /* with its unit */
#define HEAP_MOST_FRAMES 16U

/* The first word of a DEFINITION_HEAP. */
enum heap_fact { HEAP_FACT_CALLERS, HEAP_FACT_FOREIGN, HEAP_FACT_SAMPLE, HEAP_FACT_RIVAL };

/* Return addresses from the call site outwards, less the unused ones. They end at the innermost
 * function of the call path. */
struct journal_heap_callers {
    uint32_t fact;
    uint32_t is_cut; /* there were more */
    struct journal_function frames[HEAP_MOST_FRAMES];
};

/* What this thread has freed of the account that starts at that node. */
struct journal_heap_foreign {
    uint32_t fact;
    struct journal_origin account;
};

/* Opens a window of time. Between the end of one window and the next sample nothing changed. */
struct journal_heap_sample {
    uint32_t fact, unused;
    uint64_t ticks, until_ticks;
    int64_t previous_high; /* in the window before */
    int64_t before, after; /* the change at `ticks` */
};

/* The module whose malloc comes before the wrapper's, less the unused part of its path. */
struct journal_heap_rival {
    uint32_t fact;
    char path[LIMIT_TEXT_BYTES];
};

/* A node, under other names. The sums wrap around in a foreign account. */
struct __attribute__((may_alias)) heap_sums {
    uint64_t blocks, bytes;
    uint32_t parent, region;
};

/* A row of nodes with one parent, and a definition of callers or of a foreign account.
 * `at_peak` is brought up to date by the first change after a peak: while `peak_ticks` is behind
 * the latest in any account, `live` is what the account held at that peak. */
struct __attribute__((may_alias)) journal_heap_account {
    struct heap_sums allocated, live, at_peak;
    uint64_t peak_ticks;
    uint64_t tag; /* by which the runtime's table of blocks names it */
    uint32_t parent, region;
};

#define HEAP_ACCOUNT_NODES 4U

static_assert(sizeof(struct journal_heap_account) ==
                  HEAP_ACCOUNT_NODES * sizeof(struct journal_node),
              "an account is a row of nodes");

/* `starts` ends with NULL. */
static inline bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && strncmp(text, *starts, strlen(*starts)) != 0)
        starts++;
    return *starts;
}

/* By the last part of its path. Before version 2.34 it was several libraries. */
static inline bool is_c_library(const char *name)
{
    static const char *const starts[] = {"libc.so", "libc-2.",  "ld-linux",   "ld-2.",
                                         "libdl.",  "libdl-2.", "libpthread", NULL};
    return starts_with_any(name, starts);
}

#endif
