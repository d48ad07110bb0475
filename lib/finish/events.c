#include "finish/events.h"

#include "base/memory.h"
#include "finish/gpu_parts.h"
#include "finish/io.h"
#include "finish/measures.h"
#include "finish/mpi.h"
#include "finish/threads.h"

#include <stdlib.h>
#include <sys/param.h>

/* Far beyond what a real stack can hold. */
#define DEEPEST_STACK (1U << 26)

/* On the stack in place of a muted function, whose events are left out. */
#define DROPPED (NO_ID - 1)

struct player {
    struct replay *replay;
    const struct journal *journal;
    const struct journal_thread_view *thread;
    OTF2_EvtWriter *writer;
    uint64_t ticks; /* of the latest event */
    bool is_writing, is_past_window;
    uint32_t *stack; /* of regions */
    size_t depth, capacity;
    struct brackets brackets;
    bool has_measures;
    OTF2_MetricValue measures[LIMIT_MEASURES];
    OTF2_ErrorCode failure;
};

static OTF2_TimeStamp now(const struct player *player)
{
    return journal_time(player->journal, player->ticks);
}

static struct record_writer writer_of(const struct player *player, uint64_t previous_ticks)
{
    return (struct record_writer){player->replay->conversion, player->writer, now(player),
                                  journal_time(player->journal, previous_ticks), player->failure};
}

/* True if the enter or leave that they belong to is to be written. */
static bool write_measures(struct player *player)
{
    static const OTF2_Type types[LIMIT_MEASURES] = {[0 ... LIMIT_MEASURES - 1] = OTF2_TYPE_UINT64};
    const struct measures *kept = measures_of(player->replay->conversion, player->thread);
    if (player->is_writing && player->has_measures && !player->failure)
        player->failure = OTF2_EvtWriter_Metric(player->writer, NULL, now(player), kept->metric,
                                                (uint8_t)kept->count, types, player->measures);
    return player->is_writing && !player->failure;
}

static void take_measures(struct player *player, const struct event *event)
{
    const struct conversion *conversion = player->replay->conversion;
    const struct measures *measures = measures_of(conversion, player->thread);
    player->has_measures =
        measures->count && event_payload(event, player->measures,
                                         conversion->recorded_measures * sizeof *player->measures);
    for (uint32_t i = 0; i < measures->count; i++)
        player->measures[i] = player->measures[measures->places[i]];
}

static void enter(struct player *player, uint32_t region)
{
    if (player->depth == player->capacity) {
        player->capacity = 2 * player->capacity + 256;
        player->stack = must(reallocarray(player->stack, player->capacity, sizeof *player->stack));
    }
    player->stack[player->depth++] = region;
    if (region != DROPPED && write_measures(player))
        player->failure = OTF2_EvtWriter_Enter(player->writer, NULL, now(player), region);
}

static void leave_down_to(struct player *player, size_t depth)
{
    while (player->depth > depth) {
        uint32_t region = player->stack[--player->depth];
        if (region != DROPPED && write_measures(player))
            player->failure = OTF2_EvtWriter_Leave(player->writer, NULL, now(player), region);
        if (player->depth < player->brackets.floor) {
            struct record_writer writer = writer_of(player, player->ticks);
            close_brackets(&writer, &player->brackets, player->depth);
            player->failure = writer.failure;
        }
    }
}

static void write_mark(struct player *player, const char *text, size_t size)
{
    pthread_mutex_lock(&player->replay->marks_lock);
    uint32_t id =
        keys_add(&player->replay->conversion->part->tables[TABLE_MARKS], text, strnlen(text, size));
    pthread_mutex_unlock(&player->replay->marks_lock);
    if (!player->failure)
        player->failure =
            OTF2_EvtWriter_ParameterString(player->writer, NULL, now(player), MARK_PARAMETER, id);
}

static void write_switch(struct player *player, OTF2_MeasurementMode mode)
{
    if (!player->failure)
        player->failure = OTF2_EvtWriter_MeasurementOnOff(player->writer, NULL, now(player), mode);
}

static bool write_counter(struct player *player, const struct event *event)
{
    struct record_counter counter;
    if (!event_payload(event, &counter, sizeof counter))
        return false;
    uint32_t metric =
        conversion_id(player->replay->conversion, counter.definition, DEFINITION_COUNTER);
    if (metric != NO_ID && !player->failure)
        player->failure = OTF2_EvtWriter_Metric(
            player->writer, NULL, now(player), metric, 1, &(OTF2_Type){OTF2_TYPE_DOUBLE},
            &(OTF2_MetricValue){.floating_point = counter.value});
    return metric != NO_ID;
}

static void start_writing(struct player *player)
{
    size_t depth = player->depth;
    player->depth = 0;
    player->is_writing = true;
    player->ticks = player->replay->window.from;
    if (player->replay->start_mark && (depth || player->thread == player->journal->threads)) {
        write_switch(player, OTF2_MEASUREMENT_ON);
        write_mark(player, player->replay->start_mark, LIMIT_TEXT_BYTES);
    }
    for (size_t i = 0; i < depth; i++)
        enter(player, player->stack[i]);
}

/* Makes the stack what the thread said it was. Below the tree's limits only the depth is known. */
static bool synchronize(struct player *player, const struct event *event)
{
    const struct conversion *conversion = player->replay->conversion;
    const struct journal_node *nodes = player->thread->nodes;
    struct record_sync sync;
    if (!event_payload(event, &sync, sizeof sync) ||
        sync.node >= player->thread->about.node_count || sync.depth > DEEPEST_STACK)
        return false;
    uint32_t *path = NULL; /* innermost first */
    size_t length = 0;
    for (uint32_t node = sync.node; node >= NODE_FIRST_CALL; node = nodes[node].parent)
        *APPEND(path, length) = player->replay->region_ids[nodes[node].region];
    bool is_sound =
        sync.depth == length || (sync.depth > length && conversion->overflow_region != NO_ID);
    size_t common = 0;
    while (common < MIN(player->depth, sync.depth) &&
           (common >= length || player->stack[common] == path[length - 1 - common]))
        common++;
    if (is_sound)
        leave_down_to(player, common);
    for (size_t i = common; is_sound && i < sync.depth; i++)
        enter(player, i < length ? path[length - 1 - i] : conversion->overflow_region);
    free(path);
    return is_sound;
}

static bool write_foreign_record(struct player *player, const struct event *event,
                                 uint64_t previous_ticks)
{
    struct record_writer writer = writer_of(player, previous_ticks);
    bool is_sound = event->type >= RECORD_FIRST_GPU  ? write_gpu_record(&writer, event)
                    : event->type >= RECORD_FIRST_IO ? write_io_record(&writer, event)
                    : event->type >= RECORD_FIRST_THREAD
                        ? write_thread_record(&writer, &player->brackets, player->depth, event)
                        : event->type >= RECORD_FIRST_MPI && write_mpi_record(&writer, event);
    player->failure = player->failure ? player->failure : writer.failure;
    return is_sound;
}

static bool play_record(struct player *player, const struct event *event, uint64_t previous_ticks)
{
    if (event->type == RECORD_SYNC)
        return synchronize(player, event);
    if (event->type == RECORD_MEASURES) {
        take_measures(player, event);
        return true;
    }
    if (!player->is_writing || event->type == RECORD_TIME)
        return true;
    switch (event->type) {
    case RECORD_COUNTER:
        return write_counter(player, event);
    case RECORD_MARK:
        write_mark(player, event->payload, event->bytes);
        return true;
    case RECORD_PAUSE:
    case RECORD_RESUME:
        write_switch(player,
                     event->type == RECORD_PAUSE ? OTF2_MEASUREMENT_OFF : OTF2_MEASUREMENT_ON);
        return true;
    default:
        return write_foreign_record(player, event, previous_ticks);
    }
}

/* Any event. False if it makes no sense. */
static bool play_event(struct player *player, const struct event *event)
{
    const struct window *window = &player->replay->window;
    player->is_past_window = event->ticks > window->to;
    if (player->is_past_window)
        return true;
    if (!player->is_writing && event->ticks >= window->from)
        start_writing(player);
    uint64_t previous_ticks = player->ticks;
    player->ticks = MAX(player->ticks, event->ticks);
    if (event->form == FORM_RECORD)
        return play_record(player, event, previous_ticks);
    if (event->form == FORM_LEAVE) {
        bool has_frame = player->depth > 0;
        leave_down_to(player, player->depth - has_frame);
        return has_frame;
    }
    bool is_defined = event->region < player->journal->definition_count &&
                      player->replay->region_ids[event->region] != NO_ID;
    if (is_defined)
        enter(player, player->replay->region_ids[event->region]);
    return is_defined;
}

/* Nearly all events pass through here, so all state is in registers. Returns at the first event
 * that play_event() must see. */
static const uint32_t *play_plain_calls(struct player *player, const uint32_t *next,
                                        const uint32_t *end)
{
    const struct journal journal = *player->journal;
    const uint32_t *region_ids = player->replay->region_ids;
    const uint64_t last_ticks = player->replay->window.to;
    OTF2_EvtWriter *writer = player->writer;
    uint32_t *stack = player->stack;
    const size_t floor = player->brackets.floor;
    size_t depth = player->depth;
    struct event event = {.ticks = player->ticks};
    OTF2_ErrorCode failure = player->failure;
    while (next != end && !failure) {
        const uint32_t *after = decode_event(next, end, &event);
        if (!after || event.ticks > last_ticks)
            break;
        OTF2_TimeStamp time = journal_time(&journal, event.ticks);
        if (event.form == FORM_LEAVE && depth > floor) {
            if (stack[--depth] != DROPPED)
                failure = OTF2_EvtWriter_Leave(writer, NULL, time, stack[depth]);
        } else if (event.form == FORM_ENTER && depth < player->capacity &&
                   event.region < journal.definition_count && region_ids[event.region] != NO_ID) {
            stack[depth++] = region_ids[event.region];
            if (region_ids[event.region] != DROPPED)
                failure = OTF2_EvtWriter_Enter(writer, NULL, time, region_ids[event.region]);
        } else {
            break;
        }
        player->ticks = event.ticks;
        next = after;
    }
    player->depth = depth;
    player->failure = failure;
    return next;
}

static bool play_chunk(struct player *player, const uint32_t *next, const uint32_t *end)
{
    while (next != end && !player->failure && !player->is_past_window) {
        struct event event = {.ticks = player->ticks};
        next = decode_event(next, end, &event);
        if (!next || !play_event(player, &event))
            return false;
        if (player->is_writing && !player->is_past_window && !player->has_measures)
            next = play_plain_calls(player, next, end);
    }
    return true;
}

static void play_chunks(struct player *player)
{
    const struct journal_thread_view *thread = player->thread;
    uint32_t *buffer = must(malloc(BUFFER_WORDS * sizeof *buffer));
    for (size_t i = 0; i < thread->chunk_count && !player->failure && !player->is_past_window;
         i++) {
        const struct journal_chunk *chunk = &thread->chunks[i];
        if (i + 1 < thread->chunk_count &&
            chunk[1].block.first_ticks <= player->replay->window.from && player->replay->start_mark)
            continue;
        const uint32_t *words = journal_read_chunk(player->journal, thread, chunk, buffer);
        if (!words || !play_chunk(player, words, words + chunk->block.words))
            __atomic_add_fetch(&player->replay->damaged_buffers, 1, __ATOMIC_RELAXED);
    }
    free(buffer);
}

uint32_t *regions_in_timeline(const struct conversion *conversion)
{
    uint32_t *ids = allocate(conversion->journal->definition_count, sizeof *ids);
    for (uint32_t id = 0; id < conversion->journal->definition_count; id++)
        ids[id] = conversion->is_folded[id] ? DROPPED : conversion->region_ids[id];
    return ids;
}

bool replay_thread(struct replay *replay, const struct journal_thread_view *thread,
                   OTF2_EvtWriter *writer)
{
    struct player player = {replay, replay->conversion->journal, thread, writer, .ticks = 0};
    play_chunks(&player);
    if (!player.is_writing)
        start_writing(&player);
    bool is_idle = thread->end_ticks < replay->window.to && !player.is_past_window;
    player.ticks = is_idle ? MAX(player.ticks, thread->end_ticks) : replay->window.to;
    if (is_idle)
        leave_down_to(&player, 0);
    bool is_cut = replay->end_mark &&
                  (player.depth || player.is_past_window || thread == player.journal->threads);
    player.ticks = replay->window.to;
    if (is_cut)
        write_mark(&player, replay->end_mark, LIMIT_TEXT_BYTES);
    leave_down_to(&player, 0);
    struct record_writer closer = writer_of(&player, player.ticks);
    close_thread(&closer, &player.brackets);
    player.failure = closer.failure;
    free(player.brackets.list);
    if (is_cut)
        write_switch(&player, OTF2_MEASUREMENT_OFF);
    free(player.stack);
    return !player.failure;
}
