/* Joins parts into one profile and one trace. */
#ifndef FURROW_FINISH_MERGE_H
#define FURROW_FINISH_MERGE_H

#include "finish/part.h"

/* From the ids in a process's event files to those of the run. */
struct id_map {
    uint32_t *ids;
    uint32_t count;
};

struct merged_part {
    char *directory; /* NULL without a trace */
    struct id_map regions, counters, marks;
};

/* Starts zeroed. parts[i] belongs to profile.processes[i]. */
struct merge {
    struct profile profile;
    struct keys counters, marks;
    struct merged_part *parts;
    uint32_t part_count;
    uint64_t chunk_size;
    bool needs_journal;
};

/* Empties the part. */
void merge_add(struct merge *merge, struct part *part);

bool merge_has_events(const struct merge *merge);

/* Writes the whole result into a directory that holds none, taking the parts' event files. */
bool merge_write(struct merge *merge, const char *directory, struct error *error);

void merge_free(struct merge *merge);

#endif
