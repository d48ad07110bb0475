#include "finish/window.h"

#include "base/memory.h"
#include "finish/samples.h"
#include "journal/events.h"

#include <stdlib.h>
#include <sys/param.h>

/* Upper bounds on what is not an event: the anchor, a location's definitions, file heads and the
 * marks at a cut, and a region's definition less its texts. */
#define ARCHIVE_OVERHEAD 2048U
#define THREAD_OVERHEAD 256U
#define REGION_OVERHEAD 72U

struct meter {
    const struct journal *journal;
    uint32_t call_cost, measures_cost;
    uint64_t **cost_before; /* by thread and chunk */
    uint32_t *buffer;
};

struct reading {
    uint64_t cost; /* of the events so far */
    uint64_t depth;
};

static uint64_t ticks_after(const struct journal *journal, uint64_t ticks, uint64_t ns)
{
    __uint128_t later = ticks + ((__uint128_t)ns << NS_PER_TICK_SHIFT) / journal->tie.ns_per_tick;
    return (uint64_t)MIN(later, journal->end_ticks);
}

/* Before this, the flight recorder has overwritten some of the thread's events. */
static uint64_t start_of_unbroken_end(const struct journal_thread_view *thread)
{
    for (size_t i = thread->chunk_count; i-- > 0;)
        if (thread->chunks[i].block.sequence != (i ? thread->chunks[i - 1].block.sequence + 1 : 0))
            return thread->chunks[i].block.first_ticks;
    return 0;
}

struct window window_asked_for(const struct journal *journal)
{
    const struct journal_identity *identity = journal->identity;
    struct window window = {ticks_after(journal, identity->start.ticks, identity->delay_ns),
                            journal->end_ticks};
    if (identity->duration_ns)
        window.to = ticks_after(journal, window.from, identity->duration_ns);
    return window;
}

struct window window_recorded(const struct journal *journal)
{
    struct window window = window_asked_for(journal);
    if (journal->status->stop_ticks)
        window.to = MAX(MIN(window.to, journal->status->stop_ticks), window.from);
    for (uint32_t i = 0; journal->identity->keeps_last && i < journal->thread_count; i++)
        window.from = MIN(MAX(window.from, start_of_unbroken_end(&journal->threads[i])), window.to);
    return window;
}

static struct reading read_chunk_until(const struct meter *meter,
                                       const struct journal_thread_view *thread, size_t index,
                                       uint64_t ticks)
{
    const struct journal_chunk *chunk = &thread->chunks[index];
    const uint32_t *next = journal_read_chunk(meter->journal, thread, chunk, meter->buffer);
    const uint32_t *end = next ? next + chunk->block.words : NULL;
    struct reading reading = {};
    struct event event = {};
    uint64_t stamped_ticks = 0;
    while (next != end && (next = decode_event(next, end, &event)) && event.ticks <= ticks) {
        bool is_written = event.form != FORM_RECORD || event.type > RECORD_TIME;
        if (is_written && event.ticks == stamped_ticks)
            reading.cost -= TIMESTAMP_COST;
        if (is_written)
            stamped_ticks = event.ticks;
        struct record_sync sync;
        if (event.form != FORM_RECORD) {
            reading.cost += meter->call_cost;
            reading.depth += event.form == FORM_ENTER ? 1 : reading.depth ? -1 : 0;
        } else if (event.type == RECORD_SYNC && event_payload(&event, &sync, sizeof sync)) {
            reading.depth = sync.depth;
        } else {
            reading.cost += record_cost(event.type, event.bytes);
        }
    }
    return reading;
}

static struct reading read_until(const struct meter *meter, uint64_t ticks)
{
    struct reading sum = {};
    for (uint32_t i = 0; i < meter->journal->thread_count; i++) {
        const struct journal_thread_view *thread = &meter->journal->threads[i];
        size_t begun = thread->chunk_count;
        while (begun && thread->chunks[begun - 1].block.first_ticks > ticks)
            begun--;
        if (!begun)
            continue;
        struct reading reading = read_chunk_until(meter, thread, begun - 1, ticks);
        sum.cost += meter->cost_before[i][begun - 1] + reading.cost;
        sum.depth += reading.depth;
    }
    return sum;
}

/* Calls that are open at either end get an enter or a leave there. */
static uint64_t cost_of(const struct meter *meter, struct window window)
{
    struct reading start = window.from ? read_until(meter, window.from - 1) : (struct reading){};
    struct reading end = read_until(meter, window.to);
    return end.cost - start.cost +
           (start.depth + end.depth) * (meter->call_cost + meter->measures_cost);
}

static void measure_chunks(struct meter *meter)
{
    meter->buffer = allocate(BUFFER_WORDS, sizeof *meter->buffer);
    meter->cost_before =
        (uint64_t **)allocate(meter->journal->thread_count, sizeof *meter->cost_before);
    for (uint32_t i = 0; i < meter->journal->thread_count; i++) {
        const struct journal_thread_view *thread = &meter->journal->threads[i];
        uint64_t *before = meter->cost_before[i] = allocate(thread->chunk_count, sizeof *before);
        for (size_t chunk = 1; chunk < thread->chunk_count; chunk++)
            before[chunk] =
                before[chunk - 1] + read_chunk_until(meter, thread, chunk - 1, UINT64_MAX).cost;
    }
}

static struct window with_length(struct window window, uint64_t length, bool keeps_last)
{
    return keeps_last ? (struct window){window.to - length, window.to}
                      : (struct window){window.from, window.from + length};
}

static struct window bisect(const struct meter *meter, struct window window, uint64_t bytes)
{
    bool keeps_last = meter->journal->identity->keeps_last;
    if (cost_of(meter, window) <= bytes)
        return window;
    uint64_t fits = 0;
    uint64_t too_long = window.to - window.from;
    while (too_long - fits > 1) {
        uint64_t length = fits + (too_long - fits) / 2;
        uint64_t cost = cost_of(meter, with_length(window, length, keeps_last));
        *(cost <= bytes ? &fits : &too_long) = length;
        if (cost <= bytes && cost > bytes - bytes / 256)
            break;
    }
    return with_length(window, fits, keeps_last);
}

static uint64_t overhead(const struct conversion *conversion, uint64_t bytes)
{
    const struct profile *profile = &conversion->part->profile;
    uint64_t sum = ARCHIVE_OVERHEAD;
    for (uint32_t i = 0; i < profile->region_count; i++)
        sum += REGION_OVERHEAD + strlen(profile->regions[i].name) +
               strlen(profile->regions[i].mangled) + strlen(profile->regions[i].file);
    for (const struct keys *table = conversion->part->tables;
         table < conversion->part->tables + TABLE_COUNT; table++)
        sum += (uint64_t)table->count * REGION_OVERHEAD + table->bytes_used;
    /* The ranks of a job share one file of definitions. */
    sum = sum / MAX(profile->ranks, 1) +
          (uint64_t)conversion->journal->thread_count * THREAD_OVERHEAD;
    sum += conversion->reading_count * BYTES_A_READING +
           (uint64_t)conversion->process->facts.series_count * BYTES_A_SERIES;
    return sum + bytes / 4096; /* the heads of chunks */
}

struct window window_fit(const struct conversion *conversion, struct window window, uint64_t bytes)
{
    const struct journal *journal = conversion->journal;
    struct meter meter = {journal,
                          .call_cost = call_event_cost(conversion->part->profile.region_count)};
    if (conversion->recorded_measures)
        meter.measures_cost =
            record_cost(RECORD_MEASURES, conversion->recorded_measures * sizeof(uint64_t));
    bytes -= MIN(bytes, overhead(conversion, bytes));
    uint64_t words = 0;
    for (uint32_t i = 0; i < journal->thread_count; i++)
        words += journal_thread_words(&journal->threads[i]);
    /* Even if each word is an enter that needs a leave, most runs fit without being measured. */
    if (window.from == journal->identity->start.ticks && 2 * words * meter.call_cost <= bytes)
        return window;

    measure_chunks(&meter);
    window = bisect(&meter, window, bytes);
    for (uint32_t i = 0; i < journal->thread_count; i++)
        free(meter.cost_before[i]);
    free((void *)meter.cost_before);
    free(meter.buffer);
    return window;
}
