/* An annex is what one kind of wrapper adds to a process: a list of names and some tables.
 * Reading, writing, checking, merging and freeing all follow from its description. */
#ifndef FURROW_PROFILE_ANNEX_H
#define FURROW_PROFILE_ANNEX_H

#include "profile/profile.h"

/* What a column of uint32_t is an index into. */
enum reference {
    REFERS_TO_NOTHING,
    REFERS_TO_REGION,
    REFERS_TO_NAME, /* of the annex */
    REFERS_TO_SITE, /* from here on it may be PROFILE_NO_NODE, which is written as -1 */
    REFERS_TO_THREAD,
    REFERS_TO_PATH, /* of the thread that an earlier column names */
};

/* An array of structures is stored as an object with one array of integers for each field, which
 * is a uint32_t or a uint64_t. */
struct profile_field {
    const char *name;
    size_t offset, size;
    enum reference refers_to;
};

#define COLUMN(type, name, member, refers_to) \
    {name, offsetof(struct type, member), sizeof((struct type *)0)->member, refers_to}
#define PLAIN_COLUMN(type, member) COLUMN(type, #member, member, REFERS_TO_NOTHING)

struct annex_table {
    const char *key;
    const struct profile_field *fields;
    size_t field_count, row_size;
    size_t rows_offset, count_offset;
};

/* `rows` and `count` are members of struct profile_process, such as gpu.work. */
#define ANNEX_TABLE(key, fields, rows, count)     \
    {key,                                         \
     fields,                                      \
     sizeof(fields) / sizeof *(fields),           \
     sizeof *((struct profile_process *)0)->rows, \
     offsetof(struct profile_process, rows),      \
     offsetof(struct profile_process, count)}

struct annex {
    const char *key;
    struct annex_table names; /* of char *; it has no fields */
    const struct annex_table *tables;
    size_t table_count;
    /* The key that breaks a rule which no column states, or NULL. May itself be NULL. */
    const char *(*find_fault)(const struct profile_process *process);
};

// NOLINTBEGIN(bugprone-macro-parentheses): a designator cannot have them
#define ANNEX(key, member, tables, find_fault)                                          \
    {key,                                                                               \
     {"names", NULL, 0, sizeof(char *), offsetof(struct profile_process, member.names), \
      offsetof(struct profile_process, member.name_count)},                             \
     tables,                                                                            \
     sizeof(tables) / sizeof *(tables),                                                 \
     find_fault}
// NOLINTEND(bugprone-macro-parentheses)

extern const struct annex gpu_annex, openmp_annex, io_annex, heap_annex, facts_annex;
extern const struct annex *const annexes[]; /* ended by NULL */

static inline bool may_be_none(const struct profile_field *field)
{
    return field->refers_to >= REFERS_TO_SITE;
}

struct rows {
    char *first;
    uint32_t count;
};

struct rows annex_rows(const struct profile_process *process, const struct annex_table *table);
void annex_set_rows(struct profile_process *process, const struct annex_table *table,
                    struct rows rows);

bool annex_is_empty(const struct profile_process *process, const struct annex *annex);

/* The key that is out of range, or NULL. */
const char *annex_find_fault(const struct profile *profile, const struct profile_process *process,
                             const struct annex *annex);

/* In every annex, replaces each index of this kind with its entry in `indexes`. */
void annexes_renumber(struct profile_process *process, enum reference kind,
                      const uint32_t *indexes);

void annexes_free(struct profile_process *process);

#endif
