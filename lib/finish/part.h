/* What one process adds to the result: its profile, and its event files, which use ids of its
 * own. The merge maps those to the ids of the whole run without reading an event. */
#ifndef FURROW_FINISH_PART_H
#define FURROW_FINISH_PART_H

#include "journal/reader.h"
#include "profile/profile.h"

#define NO_ID UINT32_MAX

struct part {
    struct profile profile; /* of exactly one process */
    struct keys counters;   /* names, by metric id */
    struct keys marks;      /* texts, by string id */
    char *directory;        /* holds traces/LOCATION.evt, if `has_trace` */
    bool has_trace;
    bool needs_journal; /* the journal holds more than could be taken from it */
    uint64_t chunk_size;
};

/* A part in the making. */
struct conversion {
    const struct journal *journal;
    struct part *part;
    struct profile_process *process;
    uint32_t *region_ids;  /* by definition; NO_ID if that is no region */
    uint32_t *counter_ids; /* likewise */
    uint32_t overflow_region;
};

struct part_request {
    const char *journal_directory;
    uint32_t number;
    const char *directory; /* to be created */
    bool wants_trace;
    bool is_only_part;
};

bool part_make(struct part *part, const struct part_request *request, struct error *error);

/* For another process to merge. */
bool part_save(const struct part *part, struct error *error);

/* False if the part is missing or no longer whole. */
bool part_load(struct part *part, const char *directory);

char *part_event_file(const char *directory, uint64_t location);

void part_free(struct part *part);

void add_note(struct profile_process *process, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
