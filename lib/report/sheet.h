/* A table as every format sees it. A view points columns at its own arrays and says which rows to
 * show; the writers know nothing else about it. */
#ifndef FURROW_REPORT_SHEET_H
#define FURROW_REPORT_SHEET_H

#include <stddef.h>
#include <stdint.h>

/* In place of an integer. Both are null in JSON and empty in CSV, as are NAN and NULL. */
#define BLANK UINT64_MAX
#define MISSING (UINT64_MAX - 1) /* it should have been measured, and the text says so */

enum cell_type {
    CELL_ID, /* from here, uint64_t */
    CELL_COUNT,
    CELL_NS,
    CELL_BYTES,
    CELL_BRIEF,   /* four characters, such as 1.5M */
    CELL_PERCENT, /* from here, double */
    CELL_RATIO,
    CELL_REAL,
    CELL_BANDWIDTH, /* bytes a second */
    CELL_TEXT,      /* const char * */
    CELL_FLAG,      /* bool; not for the text format */
};

struct values {
    const void *first;
    size_t stride;
};

/* One member of each element of an array. */
#define VALUES(array, member) ((struct values){&(array)->member, sizeof *(array)})

struct column {
    const char *key;     /* in JSON and CSV; NULL leaves it out there */
    const char *heading; /* in text; NULL leaves it out there */
    enum cell_type type;
    bool is_estimate;
    bool is_number; /* a text that lines up as numbers do: its unit differs from row to row */
    struct values values;
    const char *group;      /* a heading above this column and its neighbours with this pointer */
    struct values at_least; /* optional, of bool: the value is a lower bound */
};

/* Starts zeroed but for the key. */
struct sheet {
    const char *key;
    const char *title, *footer; /* the footer may be NULL */
    const char *if_empty;       /* said in place of no rows and no footer; may be NULL */
    struct column *columns;
    uint32_t column_count;
    uint32_t *order; /* the rows that are shown; owned */
    uint32_t row_count;
    /* The text's last column, if any: safe for a terminal, within `room`, for the writer to free.
     */
    const char *label_heading;
    char *(*label)(const void *view, uint32_t row, size_t room);
    const void *view;
    void **kept;
    uint32_t kept_count;
};

/* The result is valid until the next column is added. */
struct column *sheet_add(struct sheet *sheet, const char *key, const char *heading,
                         enum cell_type type, struct values values);

/* Returns `allocation`, which is freed with the sheet. */
void *sheet_keep(struct sheet *sheet, void *allocation) __attribute__((returns_nonnull));

/* Shows `count` rows: as they are, or with `weights` (of uint64_t) the heaviest first. */
void sheet_order(struct sheet *sheet, uint32_t count, const struct values *weights);

void sheet_free(struct sheet *sheet);

static inline const void *value_at(struct values values, uint32_t row)
{
    return (const char *)values.first + row * values.stride;
}

/* NAN unless both are known and the divisor is not 0. */
double quotient(uint64_t dividend, uint64_t divisor);

bool cell_is_known(const struct column *column, uint32_t row);

#endif
