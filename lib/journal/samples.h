/* N.samples, which the monitor's process appends to: a row of struct sample. */
#ifndef FURROW_JOURNAL_SAMPLES_H
#define FURROW_JOURNAL_SAMPLES_H

#include "base/hash.h"
#include "journal/clock.h"

#define JOURNAL_SAMPLES_NAME "%s/%u.samples"

enum sample_type {
    SAMPLE_START,  /* `at` is the start in the identity of the process that the file is about */
    SAMPLE_SERIES, /* followed by a struct sample_text; series are numbered in this order */
    SAMPLE_NOTE,   /* followed by a struct sample_text, of which only the text counts */
    SAMPLE_VALUE,
    SAMPLE_END, /* the monitor has seen the process end */
};

struct sample {
    uint32_t checksum;
    uint16_t type, series;
    struct clock_point at;
    double value;
};

struct sample_text {
    uint32_t mode, is_of_node; /* as in struct monitor_series */
    char unit[8];
    char text[176];
};

/* `text` is NULL for the types that have none. */
static inline uint32_t sample_checksum(struct sample sample, const struct sample_text *text)
{
    sample.checksum = 0;
    uint64_t sum = hash_bytes(&sample, sizeof sample);
    return (uint32_t)(hash_mix(sum, text ? hash_bytes(text, sizeof *text) : 0) >> 32);
}

#endif
