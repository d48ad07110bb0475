/* A piece that overlaps its stream's last one, as in a graph, or that comes after a later one,
 * goes to a further lane of that stream. */
#include "streams.h"

#include <stdio.h>
#include <stdlib.h>

/* Each lane is two files. Beyond this many, a device's new streams share their lanes. */
#define PLENTY_OF_LANES 256U
#define LANES_A_STREAM 64U
#define BUCKETS 256U

#define STREAM_OF_WAITS (UINT32_MAX - 1)
#define STREAM_OF_OTHERS UINT32_MAX

struct track {
    struct furrow_lane *lane;
    uint64_t free_from;
    uint32_t position; /* among all lanes, from 1 */
};

struct stream {
    struct stream *next;
    uint32_t device, id, track_count;
    struct track tracks[LANES_A_STREAM];
};

static struct stream *buckets[BUCKETS];
static uint32_t lane_count;

struct furrow_lane *streams_new_lane(uint32_t device, const char *name)
{
    struct furrow_lane *lane = furrow_wrapper_lane(device, name);
    lane_count += lane != NULL;
    return lane;
}

static bool may_grow(uint32_t id)
{
    return lane_count < PLENTY_OF_LANES || id >= STREAM_OF_WAITS;
}

static struct stream *stream_of(uint32_t device, uint32_t id)
{
    struct stream **link = &buckets[id % BUCKETS];
    while (*link && ((*link)->id != id || (*link)->device != device))
        link = &(*link)->next;
    if (!*link && may_grow(id) && (*link = malloc(sizeof **link)))
        **link = (struct stream){.device = device, .id = id};
    return *link;
}

static struct track *add_track(struct stream *stream)
{
    char name[32];
    int length = stream->id == STREAM_OF_WAITS ? snprintf(name, sizeof name, "Waits")
                 : stream->id == STREAM_OF_OTHERS
                     ? snprintf(name, sizeof name, "Others")
                     : snprintf(name, sizeof name, "Stream %u", stream->id);
    if (stream->track_count)
        snprintf(name + length, sizeof name - (size_t)length, "/%u", stream->track_count + 1);
    struct furrow_lane *lane = streams_new_lane(stream->device, name);
    if (!lane)
        return NULL;
    stream->tracks[stream->track_count] = (struct track){lane, 0, lane_count};
    return &stream->tracks[stream->track_count++];
}

static struct track *free_track(uint32_t id, const struct piece *piece)
{
    struct stream *stream = stream_of(piece->device, id);
    for (uint32_t i = 0; stream && i < stream->track_count; i++)
        if (stream->tracks[i].free_from <= piece->start)
            return &stream->tracks[i];
    return stream && stream->track_count < LANES_A_STREAM && may_grow(id) ? add_track(stream)
                                                                          : NULL;
}

/* Those that go without saying are left out: zeros, and a second or third dimension of 1. */
static void put_parameters(struct furrow_lane *lane, const struct piece *piece)
{
    static const uint32_t usual[GPU_SET_BYTES] = {
        [GPU_GRID_Y] = 1, [GPU_GRID_Z] = 1, [GPU_BLOCK_Y] = 1, [GPU_BLOCK_Z] = 1};
    uint64_t parameters[GPU_PARAMETER_COUNT];
    size_t count = 0;
    for (enum gpu_parameter i = 0; i < GPU_SET_BYTES; i++)
        if (piece->parameters[i] > usual[i])
            parameters[count++] = gpu_parameter(i, piece->parameters[i]);
    if (piece->kind == PIECE_MEMSET)
        parameters[count++] = gpu_parameter(GPU_SET_BYTES, piece->size);
    if (count)
        furrow_wrapper_lane_record(lane, piece->start, (enum record_type)RECORD_GPU_PARAMETERS,
                                   parameters, count * sizeof *parameters);
}

static void put_copy(const struct track *track, const struct piece *piece)
{
    bool stays = piece->direction == GPU_ON_DEVICE || piece->direction == GPU_TO_PEER;
    struct record_gpu_copy copy = {piece->size, piece->direction, stays ? track->position : 0};
    furrow_wrapper_lane_record(track->lane, piece->start, (enum record_type)RECORD_GPU_COPY, &copy,
                               sizeof copy);
    furrow_wrapper_lane_record(track->lane, piece->end, (enum record_type)RECORD_GPU_COPIED, NULL,
                               0);
}

struct furrow_lane *streams_put(const struct piece *piece)
{
    struct track *track =
        free_track(piece->kind == PIECE_WAIT ? STREAM_OF_WAITS : piece->stream, piece);
    if (!track)
        track = free_track(STREAM_OF_OTHERS, piece);
    if (!track || piece->work == WRAPPER_NO_DEFINITION) {
        furrow_wrapper_count_loss(LOSS_GPU_RECORDS);
        return NULL;
    }
    track->free_from = piece->end;
    furrow_wrapper_lane_begin(track->lane, piece->work, piece->start);
    put_parameters(track->lane, piece);
    if (piece->kind == PIECE_COPY)
        put_copy(track, piece);
    furrow_wrapper_lane_end(track->lane, piece->end, piece->size);
    return track->lane;
}
