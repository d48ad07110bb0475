/* N.samples, which the monitor's process appends to: a row of struct sample. */
#ifndef FURROW_JOURNAL_SAMPLES_H
#define FURROW_JOURNAL_SAMPLES_H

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
    uint32_t type, series;
    struct clock_point at;
    double value;
};

struct sample_text {
    uint32_t mode, is_of_node; /* as in struct monitor_series */
    char unit[8];
    char text[176];
};

#endif
