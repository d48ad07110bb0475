/* Replays one thread's buffers into an OTF2 event writer. */
#ifndef FURROW_FINISH_EVENTS_H
#define FURROW_FINISH_EVENTS_H

#include "finish/archive.h"
#include "finish/window.h"
#include "journal/events.h"

#include <pthread.h>

/* Shared by the threads that convert in parallel. */
struct replay {
    const struct conversion *conversion;
    struct window window;
    const char *start_mark, *end_mark; /* NULL where the timeline is not cut */
    pthread_mutex_t marks_lock;
    uint64_t damaged_buffers;
    uint32_t *region_ids; /* from regions_in_timeline() */
};

/* By definition; for the caller to free. */
uint32_t *regions_in_timeline(const struct conversion *conversion);

/* What a wrapper's record needs to become OTF2 events. */
struct record_writer {
    const struct conversion *conversion;
    OTF2_EvtWriter *writer;
    OTF2_TimeStamp time;
    OTF2_TimeStamp previous_time; /* of the event before it, such as the enter of its call */
    OTF2_ErrorCode failure;
};

static inline void keep_failure(struct record_writer *writer, OTF2_ErrorCode code)
{
    if (!writer->failure)
        writer->failure = code;
}

/* For a function that has a `writer`. */
#define WRITE_AT(time, name, ...) \
    keep_failure(writer, OTF2_EvtWriter_##name(writer->writer, NULL, time, ##__VA_ARGS__))
#define WRITE(name, ...) WRITE_AT(writer->time, name, __VA_ARGS__)

/* Whatever the buffers hold, the events are well nested and in order. False if libotf2 failed. */
bool replay_thread(struct replay *replay, const struct journal_thread_view *thread,
                   OTF2_EvtWriter *writer);

#endif
