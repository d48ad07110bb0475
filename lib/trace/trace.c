#include "trace/trace.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "trace/archive.h"
#include "trace/errors.h"
#include "trace/framing.h"
#include "trace/progress.h"

#include <stdlib.h>
#include <string.h>

#define ANCHOR_SUFFIX ".otf2"

bool archive_fail(struct error *error, const char *path)
{
    return fail(error, "cannot read %s: %s", path, trace_last_error());
}

OTF2_Reader *archive_open(const char *anchor_path, struct error *error)
{
    trace_forget_error();
    OTF2_Reader *reader = OTF2_Reader_Open(anchor_path);
    if (reader && OTF2_Reader_SetSerialCollectiveCallbacks(reader) == OTF2_SUCCESS)
        return reader;
    archive_fail(error, anchor_path);
    if (reader)
        OTF2_Reader_Close(reader);
    return NULL;
}

static bool is_chunk_size(uint64_t size)
{
    return size >= OTF2_CHUNK_SIZE_MIN && size <= OTF2_CHUNK_SIZE_MAX;
}

static bool read_anchor(struct trace *trace, OTF2_Reader *reader, struct error *error)
{
    OTF2_FileSubstrate substrate = OTF2_SUBSTRATE_UNDEFINED;
    OTF2_Compression compression = OTF2_COMPRESSION_UNDEFINED;
    OTF2_Reader_GetFileSubstrate(reader, &substrate);
    OTF2_Reader_GetCompression(reader, &compression);
    if (substrate != OTF2_SUBSTRATE_POSIX || compression != OTF2_COMPRESSION_NONE)
        return fail(error, "cannot read %s: SION and compressed traces are not supported",
                    trace->anchor_path);
    OTF2_Reader_GetChunkSize(reader, &trace->event_chunk_size, &trace->definition_chunk_size);
    if (!is_chunk_size(trace->event_chunk_size) || !is_chunk_size(trace->definition_chunk_size))
        return fail(error, "%s is damaged: its chunk size is impossible", trace->anchor_path);
    char *creator = NULL;
    OTF2_Reader_GetCreator(reader, &creator);
    trace->by_furrow = creator && strncasecmp(creator, "Furrow", strlen("Furrow")) == 0;
    free(creator);
    bool complete;
    trace->lacks_messages = OTF2_Reader_GetBoolProperty(reader, "OTF2::MPI_COMMUNICATION_COMPLETE",
                                                        &complete) == OTF2_SUCCESS &&
                            !complete;
    trace_forget_error();
    return true;
}

static int compare_locations(const void *left, const void *right)
{
    const struct location *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

/* An accelerator's streams count as threads of the process that drives it. */
static void place_location(struct trace *trace, struct location *location)
{
    const struct definition *group = definitions_follow(trace, DEF_GROUP, location->group);
    if (group && group->group.type == OTF2_LOCATION_GROUP_TYPE_ACCELERATOR &&
        trace_find(trace, DEF_GROUP, group->group.creator))
        group = trace_find(trace, DEF_GROUP, group->group.creator);
    location->host = group ? trace_name(trace, DEF_NODE, group->group.node) : "";
    location->process = trace->by_furrow ? (uint32_t)location->id : group ? group->id : 0;
}

/* Furrow's location ids hold the numbers of process and thread. In other traces a process is a
 * location group, and its threads are counted. A location defined twice is read once. */
static void number_locations(struct trace *trace)
{
    struct location *locations = trace->locations;
    if (!locations)
        return;
    for (uint32_t i = 0; i < trace->location_count; i++)
        place_location(trace, &locations[i]);
    qsort(locations, trace->location_count, sizeof *locations, compare_locations);
    uint32_t count = 0;
    for (uint32_t i = 0; i < trace->location_count; i++) {
        const struct location *previous = count ? &locations[count - 1] : NULL;
        if (previous && previous->id == locations[i].id)
            continue;
        bool follows = previous && previous->process == locations[i].process;
        locations[i].leader = follows ? previous->leader : count;
        if (trace->by_furrow)
            locations[i].thread = (uint32_t)(locations[i].id >> 32);
        else if (follows)
            locations[i].thread = previous->thread + 1;
        locations[count++] = locations[i];
    }
    trace->location_count = count;
}

static bool check_anchor_path(const char *path, struct error *error)
{
    const char *suffix = strrchr(path, '.');
    if (!suffix || strcmp(suffix, ANCHOR_SUFFIX) != 0)
        return fail(error, "cannot read %s: it is not an " ANCHOR_SUFFIX " file", path);
    return framing_check_anchor(path, error);
}

bool trace_open(struct trace *trace, const char *anchor_path, struct error *error)
{
    *trace = (struct trace){};
    trace_capture_errors();
    OTF2_Reader *reader =
        check_anchor_path(anchor_path, error) ? archive_open(anchor_path, error) : NULL;
    if (!reader)
        return false;
    trace->anchor_path = copy_text(anchor_path);
    trace->stem = must(strndup(anchor_path, strlen(anchor_path) - strlen(ANCHOR_SUFFIX)));
    bool whole = read_anchor(trace, reader, error) && definitions_read(trace, reader, error);
    OTF2_Reader_Close(reader);
    if (!whole) {
        trace_close(trace);
        return false;
    }
    number_locations(trace);
    communicators_resolve(trace);
    uint64_t events = 0;
    for (uint32_t i = 0; i < trace->location_count; i++)
        events += trace->locations[i].events;
    progress_begin("reading events", events);
    return true;
}

void trace_close(struct trace *trace)
{
    progress_end();
    definitions_free(trace);
    free(trace->anchor_path);
    free(trace->stem);
    *trace = (struct trace){};
}

struct task {
    void (*work)(void *data, uint32_t index);
    void *data;
};

static void do_task(void *data, size_t index)
{
    const struct task *task = data;
    task->work(task->data, (uint32_t)index);
}

void trace_each_location(const struct trace *trace, void (*work)(void *data, uint32_t index),
                         void *data)
{
    run_in_parallel(trace->location_count, do_task, &(struct task){work, data});
}
