/* Events in a thread's buffer: 32-bit words whose low two bits tell the form.
 *
 *   leave        delta:30 00
 *   enter        delta:16 region:14 01
 *   long enter   region:30 10, delta:32
 *   record       0 bytes:21 type:8 11, ticks:64, then `bytes` bytes padded to a word
 *   short record 1 delta:17 words:4 type:8 11, then `words` words
 *
 * A delta counts ticks since the thread's previous event. Every buffer begins with RECORD_SYNC,
 * so it can be read without the ones before it. */
#ifndef FURROW_JOURNAL_EVENTS_H
#define FURROW_JOURNAL_EVENTS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum event_form { FORM_LEAVE, FORM_ENTER, FORM_LONG_ENTER, FORM_RECORD };

#define EVENT_DELTA_LIMIT (1U << 30)
#define EVENT_REGION_LIMIT (1U << 30)
#define SHORT_DELTA_LIMIT (1U << 16)
#define SHORT_REGION_LIMIT (1U << 14)
#define RECORD_HEAD_WORDS 3U
#define SHORT_RECORD (1U << 31)
#define SHORT_RECORD_DELTA_LIMIT (1U << 17)
#define SHORT_RECORD_WORD_LIMIT (1U << 4)
#define BUFFER_WORDS (1U << 16)

enum record_type {
    RECORD_SYNC,    /* struct record_sync */
    RECORD_TIME,    /* nothing: bridges a delta that is too large */
    RECORD_COUNTER, /* struct record_counter */
    RECORD_MARK,    /* its text */
    RECORD_PAUSE,
    RECORD_RESUME,
    RECORD_MEASURES,          /* 64-bit totals for the next enter or leave */
    RECORD_FIRST_MPI = 32,    /* see journal/mpi.h */
    RECORD_FIRST_THREAD = 64, /* see journal/threads.h */
    RECORD_FIRST_IO = 96,     /* see journal/io.h */
    RECORD_FIRST_GPU = 128,   /* see journal/gpu.h */
};

/* The thread's stack: the path to `node`, which is `depth` calls deep. */
struct record_sync {
    uint32_t node, depth;
};

struct record_counter {
    double value;
    uint64_t definition;
};

static inline uint32_t record_words(size_t bytes)
{
    return RECORD_HEAD_WORDS + (uint32_t)((bytes + 3) / 4);
}

/* An event that has the time of the one before takes this many bytes of OTF2 less. */
#define TIMESTAMP_COST 9U

/* Bytes of OTF2 for an enter or a leave, at most: a timestamp, a record id and a region. */
static inline uint32_t call_event_cost(uint32_t region_count)
{
    return 12 + (region_count > 0x100) + (region_count > 0x10000);
}

/* The same for a record. That of a mark includes its string; the numbers of any other
 * take at most a quarter more than in the payload, and those of a brief message 3 bytes beyond. */
static inline uint32_t record_cost(enum record_type type, size_t bytes)
{
    if (type <= RECORD_TIME)
        return 0;
    if (type >= RECORD_FIRST_IO && type < RECORD_FIRST_GPU)
        return 33 + (uint32_t)bytes / 2; /* a transfer is two events */
    if (type == RECORD_FIRST_THREAD)
        return 54; /* a task: the switch to it, its end, and the switch back */
    return type == RECORD_MARK ? 36 + (uint32_t)bytes
                               : 12 + (uint32_t)(bytes + bytes / 4) + 3 * (bytes == 12);
}

/* The encoders return how many words they wrote. */
static inline uint32_t encode_leave(uint32_t *words, uint32_t delta)
{
    words[0] = delta << 2 | FORM_LEAVE;
    return 1;
}

static inline uint32_t encode_enter(uint32_t *words, uint32_t region, uint32_t delta)
{
    if (__builtin_expect(delta < SHORT_DELTA_LIMIT && region < SHORT_REGION_LIMIT, 1)) {
        words[0] = delta << 16 | region << 2 | FORM_ENTER;
        return 1;
    }
    words[0] = region << 2 | FORM_LONG_ENTER;
    words[1] = delta;
    return 2;
}

static inline uint32_t encode_record(uint32_t *words, enum record_type type, uint64_t ticks,
                                     const void *payload, size_t bytes)
{
    words[0] = (uint32_t)bytes << 10 | (uint32_t)type << 2 | FORM_RECORD;
    memcpy(&words[1], &ticks, sizeof ticks);
    if (bytes)
        memcpy(&words[RECORD_HEAD_WORDS], payload, bytes);
    return record_words(bytes);
}

/* Word by word: a wide load of a payload that was just stored in pieces would stall. */
static inline uint32_t encode_short_record(uint32_t *words, enum record_type type, uint32_t delta,
                                           const void *payload, uint32_t count)
{
    words[0] = SHORT_RECORD | delta << 14 | count << 10 | (uint32_t)type << 2 | FORM_RECORD;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)payload + i * sizeof word, sizeof word);
        __atomic_store_n(&words[1 + i], word, __ATOMIC_RELAXED);
    }
    return 1 + count;
}

/* Starts zeroed; `ticks` carries over from one event to the next. */
struct event {
    enum event_form form; /* FORM_ENTER for both kinds of enter */
    uint64_t ticks;
    uint32_t region;
    enum record_type type;
    uint32_t bytes;
    const void *payload; /* aligned to a word only */
};

/* Returns the word after the event at `next`, or NULL if the event runs past `end`. */
static inline const uint32_t *decode_event(const uint32_t *next, const uint32_t *end,
                                           struct event *event)
{
    uint32_t word = *next;
    event->form = word & 3;
    if (event->form == FORM_LEAVE) {
        event->ticks += word >> 2;
        return next + 1;
    }
    if (event->form == FORM_ENTER) {
        event->ticks += word >> 16;
        event->region = word >> 2 & (SHORT_REGION_LIMIT - 1);
        return next + 1;
    }
    uint32_t words = event->form == FORM_LONG_ENTER ? 2
                     : word & SHORT_RECORD          ? 1 + (word >> 10) % SHORT_RECORD_WORD_LIMIT
                                                    : record_words(word >> 10);
    if (end - next < words)
        return NULL;
    if (event->form == FORM_LONG_ENTER) {
        event->form = FORM_ENTER;
        event->ticks += next[1];
        event->region = word >> 2;
    } else if (word & SHORT_RECORD) {
        event->ticks += (word >> 14) % SHORT_RECORD_DELTA_LIMIT;
        event->type = word >> 2 & 0xff;
        event->bytes = (words - 1) * sizeof word;
        event->payload = next + 1;
    } else {
        event->ticks = next[1] | (uint64_t)next[2] << 32;
        event->type = word >> 2 & 0xff;
        event->bytes = word >> 10;
        event->payload = next + RECORD_HEAD_WORDS;
    }
    return next + words;
}

/* False if the record is too short for its type. */
static inline bool event_payload(const struct event *event, void *payload, size_t size)
{
    return event->bytes >= size && memcpy(payload, event->payload, size);
}

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the journal is little-endian");

#endif
