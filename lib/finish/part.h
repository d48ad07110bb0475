/* What some processes add to the result: their profile, and the tables that their event files
 * refer to. Parts merge into larger ones, and at last into the run, without an event being read:
 * each process keeps maps from the ids in its files to those of the part that it is in. */
#ifndef FURROW_FINISH_PART_H
#define FURROW_FINISH_PART_H

#include "journal/format.h"
#include "profile/profile.h"

#define NO_ID UINT32_MAX

/* From TABLE_COUNTERS on, in the order of their kinds of definition. */
enum table {
    TABLE_REGIONS, /* stays empty: the regions are in the profile */
    TABLE_MARKS,
    TABLE_PATHS, /* of the files that POSIX and stdio calls name */
    TABLE_TEAMS, /* see finish/threads.h */
    TABLE_COUNTERS,
    TABLE_GROUPS,
    TABLE_COMMUNICATORS,
    TABLE_WINDOWS,
    TABLE_FILES,
    TABLE_NAMES,
    TABLE_COUNT
};

static_assert(TABLE_COUNT - TABLE_COUNTERS == DEFINITION_KIND_END - DEFINITION_COUNTER,
              "a table for each kind");

/* Ids below `first` stay as they are; first + i becomes ids[i]. */
struct id_map {
    uint32_t first, count;
    uint32_t *ids;
};

struct member {
    bool has_trace;
    struct id_map maps[TABLE_COUNT];
};

struct part_facts {
    uint64_t chunk_size; /* of the event files; 0 if there is none */
    bool needs_journal;  /* a journal holds more than could be taken from it */
    bool lacks_messages; /* a timeline was cut, paused or killed */
};

/* Starts zeroed. members[i] belongs to profile.processes[i]. */
struct part {
    struct profile profile;
    struct keys tables[TABLE_COUNT];
    struct member *members;
    uint32_t member_count;
    struct part_facts facts;
};

uint32_t part_table_size(const struct part *part, enum table table);

/* Empties `part`. */
void part_absorb(struct part *whole, struct part *part);

bool part_has_events(const struct part *part);

/* Two files, PATH.json and then PATH; the part exists once the second does. */
bool part_save(const struct part *part, const char *path, struct error *error);

/* False, with the part left empty, if it is missing or damaged. */
bool part_load(struct part *part, const char *path);

void part_free(struct part *part);

void add_note(struct profile_process *process, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
