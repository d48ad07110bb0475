/* Pairs operations as they come, in order of time. */
#include "base/memory.h"
#include "trace/operations.h"
#include "trace/progress.h"

#include <stdlib.h>
#include <sys/param.h>

/* The collective operations of one communicator, window or team, which all members call in the
 * same order. */
struct series {
    struct communicator comm;
    uint64_t first_open, opened; /* numbers of meetings */
};

struct meeting {
    struct operation *members;
    uint32_t count, expected, size;
};

struct matcher {
    struct traffic *traffic;
    const struct traffic_handlers *handlers;
    void *data;
    uint64_t clock_error_ns;
    struct queues messages; /* by channel: either sends or receives */
    struct queues meetings; /* by series and number */
    struct keys series_keys, seat_keys;
    struct series *series;
    uint64_t *seats; /* for each member of a series, the number of its next meeting */
    uint32_t series_count, seat_count;
    bool any_silent; /* some location has paused or ended, or is missing */
};

/* Nothing is kept waiting for a location that is not going to answer. */
static bool is_silent(const struct matcher *matcher, uint32_t location, bool as_thread)
{
    const struct traffic *traffic = matcher->traffic;
    if (location == NO_LOCATION)
        return true;
    const struct lane *process = &traffic->lanes[traffic->trace->locations[location].leader];
    if (as_thread)
        return traffic->lanes[location].has_ended || traffic->lanes[location].is_paused;
    return process->is_exhausted || (process->is_paused && traffic->trace->lacks_messages);
}

static void give_up_message(void *data, void *operation)
{
    struct matcher *matcher = data;
    if (matcher->handlers->unpaired)
        matcher->handlers->unpaired(matcher->data, operation);
}

static bool lost_its_send(const struct matcher *matcher, const struct operation *receive,
                          uint64_t now)
{
    return matcher->traffic->trace->lacks_messages && receive->kind == OPERATION_RECEIVE &&
           receive->end.ns + matcher->clock_error_ns < now;
}

static void match_message(struct matcher *matcher, struct operation *operation)
{
    bool is_send = operation->kind == OPERATION_SEND;
    uint64_t own = matcher->traffic->trace->locations[operation->location].leader;
    uint64_t peer = operation->peer;
    struct queue_key channel = {is_send ? own << 32 | peer : peer << 32 | own,
                                (uint64_t)operation->scope << 32 | operation->tag};
    struct operation *other;
    while ((other = queues_first(&matcher->messages, channel)) &&
           lost_its_send(matcher, other, operation->start.ns)) {
        give_up_message(matcher, other);
        queues_pop(&matcher->messages, channel);
    }
    if (other && other->kind != operation->kind) {
        if (matcher->handlers->message)
            matcher->handlers->message(matcher->data, is_send ? operation : other,
                                       is_send ? other : operation);
        queues_pop(&matcher->messages, channel);
    } else if (is_silent(matcher, operation->peer, false)) {
        give_up_message(matcher, operation);
    } else {
        *(struct operation *)queues_push(&matcher->messages, channel, sizeof *other) = *operation;
    }
}

static struct communicator members_of(const struct trace *trace, const struct operation *operation)
{
    if (operation->kind == OPERATION_WORLD_MEETING)
        return (struct communicator){communicator_world(trace, OTF2_PARADIGM_MPI), NULL};
    if (operation->kind != OPERATION_WINDOW_COLLECTIVE)
        return communicator_find(trace, operation->scope);
    const struct definition *window = trace_find(trace, DEF_WINDOW, operation->scope);
    return window ? communicator_find(trace, window->window.comm) : (struct communicator){};
}

static uint32_t find_series(struct matcher *matcher, const struct operation *operation)
{
    uint64_t key = (uint64_t)operation->kind << 32 | operation->scope;
    uint32_t index = keys_add(&matcher->series_keys, &key, sizeof key);
    if (index == matcher->series_count) {
        struct communicator comm = members_of(matcher->traffic->trace, operation);
        APPEND(matcher->series, matcher->series_count)->comm = comm;
        for (uint32_t i = 0; i < communicator_size(comm); i++)
            matcher->any_silent |= communicator_member(comm, i) == NO_LOCATION;
    }
    return index;
}

/* Borrowed until the next call. */
static uint64_t *find_seat(struct matcher *matcher, uint32_t series, uint32_t location,
                           bool as_thread)
{
    uint64_t key = (uint64_t)series << 32 |
                   (as_thread ? location : matcher->traffic->trace->locations[location].leader);
    uint32_t index = keys_add(&matcher->seat_keys, &key, sizeof key);
    if (index == matcher->seat_count)
        (void)APPEND(matcher->seats, matcher->seat_count);
    return &matcher->seats[index];
}

/* Silent members are excused, and so stay in step with the others. */
static struct meeting *open_meeting(struct matcher *matcher, uint32_t index,
                                    const struct operation *first)
{
    struct series *series = &matcher->series[index];
    bool as_thread = first->kind == OPERATION_TEAM_MEETING;
    struct meeting *meeting = queues_push(
        &matcher->meetings, (struct queue_key){index, series->opened++}, sizeof *meeting);
    uint32_t size = communicator_size(series->comm);
    *meeting = (struct meeting){must(reallocarray(NULL, size, sizeof *first)), 0, size, size};
    for (uint32_t i = 0; matcher->any_silent && i < size; i++) {
        uint32_t member = communicator_member(series->comm, i);
        if (member == first->location || !is_silent(matcher, member, as_thread))
            continue;
        meeting->expected--;
        if (member != NO_LOCATION)
            *find_seat(matcher, index, member, as_thread) = series->opened;
    }
    return meeting;
}

static void close_meeting(void *data, void *item)
{
    struct matcher *matcher = data;
    struct meeting *meeting = item;
    if (matcher->handlers->collective)
        matcher->handlers->collective(matcher->data, meeting->members, meeting->count,
                                      meeting->size);
    free(meeting->members);
}

/* Nobody can still come to a meeting before one that is complete. */
static void close_meetings(struct matcher *matcher, uint32_t index, uint64_t last)
{
    for (struct series *series = &matcher->series[index]; series->first_open <= last;) {
        struct queue_key key = {index, series->first_open++};
        close_meeting(matcher, queues_first(&matcher->meetings, key));
        queues_pop(&matcher->meetings, key);
    }
}

static void match_collective(struct matcher *matcher, const struct operation *operation)
{
    uint32_t index = find_series(matcher, operation);
    const struct series *series = &matcher->series[index];
    if (communicator_size(series->comm) < 2)
        return;
    uint64_t *seat =
        find_seat(matcher, index, operation->location, operation->kind == OPERATION_TEAM_MEETING);
    uint64_t number = MAX(*seat, series->first_open);
    *seat = number + 1;
    struct meeting *meeting =
        number == series->opened
            ? open_meeting(matcher, index, operation)
            : queues_first(&matcher->meetings, (struct queue_key){index, number});
    meeting->members[meeting->count++] = *operation;
    if (meeting->count >= meeting->expected)
        close_meetings(matcher, index, number);
}

static void match(struct matcher *matcher, struct operation *operation)
{
    struct lane *lane = &matcher->traffic->lanes[operation->location];
    if (operation->state != REQUEST_DONE && matcher->handlers->odd_request)
        matcher->handlers->odd_request(matcher->data, operation);
    if (operation->kind >= OPERATION_PAUSE) {
        lane->is_paused &= operation->kind != OPERATION_RESUME;
        lane->is_paused |= operation->kind == OPERATION_PAUSE;
        lane->has_ended = operation->kind == OPERATION_END;
        matcher->any_silent = true;
    } else if (operation->has_envelope && operation->kind <= OPERATION_RECEIVE) {
        match_message(matcher, operation);
    } else if (operation->has_envelope && operation->kind != OPERATION_CANCELLED) {
        match_collective(matcher, operation);
    }
}

static void match_all(struct matcher *matcher)
{
    struct traffic *traffic = matcher->traffic;
    const struct location *locations = traffic->trace->locations;
    struct merge merge = {};
    uint64_t total = 0, done = 0;
    for (uint32_t i = 0; i < traffic->trace->location_count; i++) {
        merge_add(&merge, &traffic->lanes[i].operations);
        total += traffic->lanes[i].operations.count;
    }
    progress_begin("pairing messages", total);
    struct operation operation;
    for (bool was_last; merge_next(&merge, &operation, &was_last);) {
        if (traffic->scratch->failure)
            continue;
        match(matcher, &operation);
        traffic->lanes[locations[operation.location].leader].is_exhausted = was_last;
        if (++done % PROGRESS_BATCH == 0)
            progress_add(PROGRESS_BATCH);
    }
}

bool traffic_match(struct traffic *traffic, const struct traffic_handlers *handlers, void *data,
                   uint64_t clock_error_ns, struct error *error)
{
    struct matcher matcher = {traffic, handlers, data, .clock_error_ns = clock_error_ns};
    traffic_join_threads(traffic);
    match_all(&matcher);
    queues_drain(&matcher.messages, give_up_message, &matcher);
    queues_drain(&matcher.meetings, close_meeting, &matcher);
    keys_free(&matcher.series_keys);
    keys_free(&matcher.seat_keys);
    free(matcher.series);
    free(matcher.seats);
    return scratch_is_sound(traffic->scratch, error);
}
