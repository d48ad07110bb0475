/* The call paths of some threads, merged, with whatever any of them muted folded in all. */
#ifndef FURROW_REPORT_PATHS_H
#define FURROW_REPORT_PATHS_H

#include "profile/call_tree.h"
#include "report/writer.h"

/* Either may be BLANK or MISSING. */
struct amount {
    uint64_t self, total;
};

struct paths {
    const struct report *report;
    const struct member *members;
    uint32_t member_count;
    struct call_tree tree;
    uint32_t **places;      /* by member, then its node: the path */
    struct amount *amounts; /* by path, then measured quantity */
    bool *muted;            /* by region; NULL if none is */
    bool *folded;           /* those of them whose time is all in their callers */
    uint64_t time_ns;       /* in the outermost calls: what percentages are of */
};

/* Folds every muted function, so that ranks and runs compare. */
struct paths paths_merge(const struct report *report, const struct member *members, uint32_t count);

/* The same; but within one process, a muted function that has a recorded time shows it. */
struct paths paths_merge_to_show(const struct report *report, const struct member *members,
                                 uint32_t count);

void paths_free(struct paths *paths);

/* A member's thread, as it was merged. Give it back with paths_release(). */
struct profile_thread paths_borrow(const struct paths *paths, uint32_t member);
void paths_release(const struct paths *paths, struct profile_thread *thread);

/* By node; NULL if the thread lacks that quantity, which is a counter. */
const uint64_t *counter_totals(const struct profile_thread *thread, uint32_t quantity);

/* A sum that lacks a part is missing. */
static inline void add_known(uint64_t *sum, uint64_t part)
{
    *sum = *sum == MISSING || part == MISSING ? MISSING : *sum + part;
}

#endif
