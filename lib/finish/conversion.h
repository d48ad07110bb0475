/* From the journal of one process to its part. */
#ifndef FURROW_FINISH_CONVERSION_H
#define FURROW_FINISH_CONVERSION_H

#include "finish/part.h"
#include "journal/reader.h"

/* Where parts meet: the directory holds their files, and their event files in traces/. */
#define JOURNAL_PARTS "parts"
#define SHARED_PART "shared" /* the definitions that all ranks merged in MPI_Finalize */

struct part_request {
    const char *journal_directory;
    uint32_t number;
    const char *parts_directory; /* created if need be */
    bool wants_trace;
    bool is_only_part;
};

/* Of the counters at every enter and leave, those that mean something on one thread. */
struct measures {
    uint32_t count;
    uint8_t places[LIMIT_MEASURES]; /* in a record */
    uint32_t metric;
};

/* Who was in which team: entries of TABLE_TEAMS. */
struct rosters {
    struct roster {
        uint32_t team, first_use, entry;
    } *list; /* sorted */
    uint32_t count;
    uint32_t all_threads; /* for pthreads */
};

/* A part in the making. */
struct conversion {
    const struct part_request *request;
    const struct journal *journal;
    struct part *part;
    struct profile_process *process;
    uint32_t *region_ids; /* by definition; NO_ID if that is no call */
    uint32_t *table_ids;  /* by definition: its entry in its table, or in the profile's sites */
    uint32_t **places; /* by thread and node of the journal: the profile's node that has its time */
    bool *is_folded; /* by definition: a muted function, whose time and callees go to its caller */
    uint32_t overflow_region;
    struct monitor_reading *readings; /* in order of time */
    size_t reading_count;
    uint32_t recorded_measures; /* values in a record */
    struct measures *measures;  /* by thread of the journal */
    struct rosters rosters;
};

bool convert_journal(struct part *part, const struct part_request *request, struct error *error);

/* Names all that this process's journal defines, and saves it as SHARED_PART. */
bool share_definitions(const char *directory, uint32_t number, struct error *error);

/* The shared definitions, or an empty part if there are none. */
void part_start(struct part *part, const char *parts_directory);

/* The id in the trace of a definition that a record names; NO_ID if it is not of that kind. */
static inline uint32_t conversion_id(const struct conversion *conversion, uint64_t definition,
                                     enum definition_kind kind)
{
    const struct journal *journal = conversion->journal;
    return definition < journal->definition_count && journal->definitions[definition]->kind == kind
               ? conversion->table_ids[definition]
               : NO_ID;
}

#endif
