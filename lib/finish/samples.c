#include "finish/samples.h"

#include "base/files.h"
#include "base/kernel.h"
#include "base/memory.h"
#include "journal/samples.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

/* The monitor may have been killed, or be waiting for a driver. */
#define PATIENCE_NS NS_PER_SECOND
#define POLL_MICROSECONDS 500

#define LARGEST_FIGURE 1.8e19

struct series {
    struct sample_text about;
    struct sample *samples;
    size_t count;
};

struct sample_file {
    struct series *series;
    uint32_t series_count;
    struct clock_point latest;
};

static bool has_last_sample(int file)
{
    struct sample last;
    off_t size = lseek(file, 0, SEEK_END);
    return size >= (off_t)sizeof last && read_at(file, &last, sizeof last, size - sizeof last) &&
           last.type == SAMPLE_END;
}

static void wait_for_last_sample(const char *path)
{
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + PATIENCE_NS;
    while (!has_last_sample(file) && clock_ns(CLOCK_MONOTONIC) < deadline)
        usleep(POLL_MICROSECONDS);
    close(file);
}

static bool add_value(struct sample_file *file, const struct sample *sample)
{
    if (sample->type != SAMPLE_VALUE || sample->series >= file->series_count ||
        !isfinite(sample->value) || sample->at.ns < file->latest.ns)
        return false;
    struct series *series = &file->series[sample->series];
    if (!series->count || sample->at.ns > series->samples[series->count - 1].at.ns)
        *APPEND(series->samples, series->count) = *sample;
    file->latest = sample->at;
    return true;
}

static bool add_text(struct sample_file *file, struct profile_process *process,
                     const struct sample *sample, const struct sample_text *text)
{
    if (text->mode >= SERIES_MODE_COUNT || text->unit[sizeof text->unit - 1] ||
        text->text[sizeof text->text - 1])
        return false;
    if (sample->type == SAMPLE_NOTE)
        add_note(process, "%s", text->text);
    else
        APPEND(file->series, file->series_count)->about = *text;
    return true;
}

/* False if it is damaged. A kill may have cut the last record short. */
static bool parse(struct sample_file *file, struct profile_process *process, const char *next,
                  size_t left)
{
    for (size_t size; left >= sizeof(struct sample); next += size, left -= size) {
        const struct sample *sample = (const struct sample *)next;
        bool has_text = sample->type == SAMPLE_SERIES || sample->type == SAMPLE_NOTE;
        size = sizeof *sample + (has_text ? sizeof(struct sample_text) : 0);
        if (size > left || sample->type == SAMPLE_END)
            break;
        const struct sample_text *text = has_text ? (const struct sample_text *)(sample + 1) : NULL;
        if (sample->checksum != sample_checksum(*sample, text) ||
            !(text ? add_text(file, process, sample, text) : add_value(file, sample)))
            return false;
    }
    return true;
}

static double seconds_between(const struct sample *early, const struct sample *late)
{
    return (double)(late->at.ns - early->at.ns) / NS_PER_SECOND;
}

/* The end of the process comes at any moment, and a rate over a sliver of time is noise. */
static void merge_short_end(struct series *series)
{
    if (series->about.mode == SERIES_LEVEL || series->count < 3)
        return;
    struct sample *last = &series->samples[series->count - 1];
    if (2 * seconds_between(last - 1, last) < seconds_between(last - 2, last - 1)) {
        last[-1] = *last;
        series->count--;
    }
}

/* A level, or a rate until the next sample. */
static double value_at_sample(const struct series *series, size_t index)
{
    if (series->about.mode == SERIES_LEVEL)
        return series->samples[index].value;
    const struct sample *from = &series->samples[MIN(index, series->count - 2)];
    double rate = (from[1].value - from->value) / seconds_between(from, from + 1);
    return series->about.mode == SERIES_SHARE ? 100 * rate : rate;
}

static uint64_t scaled(double figure)
{
    return figure > 0 ? (uint64_t)MIN(figure * SERIES_SCALE + 0.5, LARGEST_FIGURE) : 0;
}

static struct monitor_series summarize(const struct series *series)
{
    const struct sample *first = series->samples, *last = first + series->count - 1;
    bool is_level = series->about.mode == SERIES_LEVEL;
    double min = INFINITY, max = 0, area = 0;
    for (size_t i = 0; i < series->count; i++) {
        double value = value_at_sample(series, i);
        min = MIN(min, value);
        max = MAX(max, value);
        if (i + 1 < series->count)
            area += (is_level ? (value + first[i + 1].value) / 2 : value) *
                    seconds_between(&first[i], &first[i + 1]);
    }
    return (struct monitor_series){
        .mode = series->about.mode,
        .is_of_node = series->about.is_of_node != 0,
        .samples = series->count,
        .span_ns = last->at.ns - first->at.ns,
        .min = scaled(min),
        .mean = scaled(last > first ? area / seconds_between(first, last) : max),
        .max = scaled(max),
        .total = is_level ? 0 : scaled(last->value - first->value)};
}

static void add_series(struct conversion *conversion, struct series *series)
{
    struct profile_facts *facts = &conversion->process->facts;
    merge_short_end(series);
    if (series->count < (series->about.mode == SERIES_LEVEL ? 1 : 2))
        return;
    struct monitor_series row = summarize(series);
    row.name = facts_add_name(facts, copy_text(series->about.text));
    row.unit = facts_add_name(facts, copy_text(series->about.unit));
    for (size_t i = 0; i < series->count; i++)
        *APPEND(conversion->readings, conversion->reading_count) = (struct monitor_reading){
            /* The last sample is taken just after the end. */
            MIN(series->samples[i].at.ticks, conversion->journal->end_ticks),
            row.mode == SERIES_TOTAL ? series->samples[i].value - series->samples->value
                                     : value_at_sample(series, i),
            facts->series_count};
    *APPEND(facts->series, facts->series_count) = row;
}

/* Readings that the end has given one time are in the order in which a total grows. */
static int by_time(const void *left, const void *right)
{
    const struct monitor_reading *a = left, *b = right;
    if (a->ticks != b->ticks)
        return a->ticks < b->ticks ? -1 : 1;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    return (a->value > b->value) - (a->value < b->value);
}

static void prolong(struct journal *journal, struct clock_point latest)
{
    struct journal_status *status = &snapshot_header(&journal->snapshot)->status;
    if (status->ending != JOURNAL_UNENDED || latest.ticks <= journal->end_ticks)
        return;
    status->latest[status->latest_index & 1] = latest;
    journal->clock_error_ns = 0;
    journal_settle_time(journal);
}

static bool is_about(const struct journal *journal, const struct sample *first, size_t size)
{
    return size >= sizeof *first && first->type == SAMPLE_START &&
           first->at.ticks == journal->identity->start.ticks;
}

void read_samples(struct conversion *conversion, struct journal *journal)
{
    char *path = format_text(JOURNAL_SAMPLES_NAME, conversion->request->journal_directory,
                             journal->identity->number);
    if (journal->status->ending != JOURNAL_UNENDED && !journal->status->writer_gone)
        wait_for_last_sample(path);
    size_t size = 0;
    char *bytes = file_read(path, &size, &(struct error){});
    struct sample_file file = {};
    if (bytes && is_about(journal, (const struct sample *)bytes, size) &&
        !parse(&file, conversion->process, bytes + sizeof(struct sample),
               size - sizeof(struct sample)))
        add_note(conversion->process, "The monitor's samples are damaged; the first are shown.");
    free(bytes);
    free(path);
    prolong(journal, file.latest);
    for (uint32_t i = 0; i < file.series_count; i++) {
        add_series(conversion, &file.series[i]);
        free(file.series[i].samples);
    }
    free(file.series);
    if (conversion->reading_count)
        qsort(conversion->readings, conversion->reading_count, sizeof *conversion->readings,
              by_time);
}
