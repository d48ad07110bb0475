/* What `furrow analyze` concludes, as plain data. A list starts zeroed and owns its strings. */
#ifndef FURROW_ANALYSIS_FINDING_H
#define FURROW_ANALYSIS_FINDING_H

#include <stdint.h>

/* Where something happened. Starts zeroed, which is nowhere. */
struct place {
    char **path; /* the call path, outermost first */
    uint32_t depth;
    char *file;      /* NULL if unknown */
    uint32_t line;   /* 0 if unknown */
    uint32_t *ranks; /* ascending */
    uint32_t rank_count;
};

struct finding {
    const char *kind; /* a literal that scripts may rely on, such as "late_sender" */
    char *sentence;   /* may hold users' text, unescaped, as may all strings here */
    uint64_t lost_ns; /* summed over ranks and threads; findings are ranked by it */
    bool is_bound;    /* lost_ns is the most that could be gained, not a measured wait */
    struct place place;
    char *evidence;     /* the figures behind the sentence; may be NULL */
    char *advice;       /* what to try; may be NULL */
    struct place cause; /* the computation that the others waited for, if there is one */
    uint64_t cause_ns;  /* the part of lost_ns that it explains */
};

struct findings {
    struct finding *items;
    uint32_t count;
};

/* Takes over `sentence`. The result is borrowed until the next call. */
struct finding *findings_add(struct findings *findings, const char *kind, char *sentence,
                             uint64_t lost_ns);

/* Largest loss first. */
void findings_rank(struct findings *findings);

/* Drops all but the first `count`. */
void findings_keep(struct findings *findings, uint32_t count);
void findings_free(struct findings *findings);

/* These copy their text. Calls are added outermost first, ranks in ascending order. */
void place_add_call(struct place *place, const char *name);
void place_add_rank(struct place *place, uint32_t rank);
void place_set_source(struct place *place, const char *file, uint32_t line);

/* Such as "rank 3" or "ranks 0-2, 7", shortened if long; for the caller to free. */
char *place_ranks_text(const struct place *place);

void place_free(struct place *place);

#endif
