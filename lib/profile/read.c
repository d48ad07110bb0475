/* Reads profile.json, trusting none of it. Unknown keys are passed over. */
#include "base/files.h"
#include "base/memory.h"
#include "profile/document.h"
#include "profile/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* After the first fault the getters give harmless values, so only loops need to look. */
struct reader {
    const char *text;
    size_t size;
    struct profile *profile;
    struct error *error;
    const char *part; /* what is being read, for the message */
    bool failed;
};

static void reject(struct reader *reader, const char *key, const char *fault)
{
    if (!reader->failed)
        fail(reader->error, "it is damaged: \"%s\" of %s %s", key, reader->part, fault);
    reader->failed = true;
}

static json_object *get(struct reader *reader, json_object *object, const char *key, json_type type)
{
    json_object *value = json_object_object_get(object, key);
    if (json_object_is_type(value, type))
        return value;
    reject(reader, key, value ? "has the wrong type" : "is missing");
    return NULL;
}

static char *get_text(struct reader *reader, json_object *object, const char *key)
{
    json_object *value = get(reader, object, key, json_type_string);
    return value ? (char *)json_object_get_string(value) : "";
}

static int64_t get_within(struct reader *reader, json_object *object, const char *key,
                          int64_t least, int64_t most)
{
    int64_t value = json_object_get_int64(get(reader, object, key, json_type_int));
    if (value < least || value > most)
        reject(reader, key, "is out of range");
    return value;
}

static uint32_t get_u32(struct reader *reader, json_object *object, const char *key)
{
    return (uint32_t)get_within(reader, object, key, 0, UINT32_MAX);
}

static uint64_t get_u64(struct reader *reader, json_object *object, const char *key)
{
    get_within(reader, object, key, 0, INT64_MAX); /* json-c saturates above that */
    return json_object_get_uint64(json_object_object_get(object, key));
}

static unsigned get_choice(struct reader *reader, json_object *object, const char *key,
                           const char *const *names)
{
    const char *name = get_text(reader, object, key);
    for (unsigned i = 0; names[i]; i++)
        if (strcmp(name, names[i]) == 0)
            return i;
    reject(reader, key, "has an unknown value");
    return 0;
}

static void read_each(struct reader *reader, json_object *object, const char *key,
                      void (*read)(struct reader *, json_object *))
{
    const char *part = reader->part;
    json_object *array = get(reader, object, key, json_type_array);
    for (size_t i = 0; !reader->failed && i < json_object_array_length(array); i++)
        read(reader, json_object_array_get_idx(array, i));
    reader->part = part;
}

static void read_region(struct reader *reader, json_object *object)
{
    reader->part = "a region";
    struct profile_region region;
    region.name = get_text(reader, object, "name");
    region.mangled = get_text(reader, object, "mangled");
    region.role = get_choice(reader, object, "role", role_names);
    region.group = get_text(reader, object, "group");
    region.file = get_text(reader, object, "file");
    region.line = get_u32(reader, object, "line");
    region.module = get_text(reader, object, "module");
    region.offset = get_u64(reader, object, "offset");
    profile_append_region(reader->profile, &region);
}

static void read_node(struct reader *reader, const char **cursors, struct profile_thread *thread)
{
    uint64_t cells[COLUMN_COUNT] = {0};
    bool none[COLUMN_COUNT];
    for (enum column i = 0; i < COLUMN_COUNT; i++)
        if (!document_next(&cursors[i], &cells[i], &none[i]) || (none[i] && i != COLUMN_PARENT))
            reject(reader, column_names[i], "is too short or holds a bad number");
    if (!none[COLUMN_PARENT] && cells[COLUMN_PARENT] >= thread->node_count)
        reject(reader, "parent", "names no earlier path");
    if (cells[COLUMN_REGION] >= reader->profile->region_count)
        reject(reader, "region", "names no region");
    *APPEND(thread->nodes, thread->node_count) = (struct profile_node){
        .parent = none[COLUMN_PARENT] ? PROFILE_NO_NODE : (uint32_t)cells[COLUMN_PARENT],
        .region = (uint32_t)cells[COLUMN_REGION],
        .calls = cells[COLUMN_CALLS],
        .total_ns = cells[COLUMN_TOTAL]};
}

static bool children_fit(const struct profile_thread *thread)
{
    uint64_t *unspent = allocate(thread->node_count, sizeof *unspent);
    bool fit = true;
    for (uint32_t i = 0; fit && i < thread->node_count; i++) {
        const struct profile_node *node = &thread->nodes[i];
        unspent[i] = node->total_ns;
        if (node->parent == PROFILE_NO_NODE)
            continue;
        fit = node->total_ns <= unspent[node->parent];
        unspent[node->parent] -= node->total_ns;
    }
    free(unspent);
    return fit;
}

static void read_paths(struct reader *reader, json_object *paths, struct profile_thread *thread)
{
    const char *cursors[COLUMN_COUNT];
    for (enum column i = 0; i < COLUMN_COUNT; i++) {
        json_object *array = get(reader, paths, column_names[i], json_type_array);
        cursors[i] = document_integers(reader->text, reader->size, array);
        if (!cursors[i]) {
            reject(reader, column_names[i], "is not a list of integers");
            return;
        }
    }
    while (!reader->failed && *cursors[COLUMN_PARENT] != ']')
        read_node(reader, cursors, thread);
    for (enum column i = 0; i < COLUMN_COUNT; i++)
        if (*cursors[i] != ']')
            reject(reader, column_names[i], "is longer than \"parent\"");
    if (!reader->failed && !children_fit(thread))
        reject(reader, "total_ns", "gives a path less time than its children");
}

static struct profile_process *current_process(const struct reader *reader)
{
    return &reader->profile->processes[reader->profile->process_count - 1];
}

static void read_thread(struct reader *reader, json_object *object)
{
    reader->part = "a thread";
    struct profile_process *process = current_process(reader);
    struct profile_thread *thread = APPEND(process->threads, process->thread_count);
    thread->number = get_u32(reader, object, "number");
    thread->name = copy_text(get_text(reader, object, "name"));
    thread->location = get_u64(reader, object, "location");
    thread->events = get_u64(reader, object, "events");
    thread->took_signal =
        json_object_get_boolean(get(reader, object, "took_signal", json_type_boolean));
    read_paths(reader, get(reader, object, "paths", json_type_object), thread);
    thread->last_node =
        (uint32_t)get_within(reader, object, "last_path", -1, (int64_t)thread->node_count - 1);
}

static void read_note(struct reader *reader, json_object *note)
{
    struct profile_process *process = current_process(reader);
    if (json_object_is_type(note, json_type_string))
        *APPEND(process->notes, process->note_count) = copy_text(json_object_get_string(note));
    else
        reject(reader, "notes", "is not a list of strings");
}

static void read_process(struct reader *reader, json_object *object)
{
    reader->part = "a process";
    struct profile *profile = reader->profile;
    struct profile_process *process = APPEND(profile->processes, profile->process_count);
    process->number = get_u32(reader, object, "number");
    process->pid = get_u32(reader, object, "pid");
    process->host = copy_text(get_text(reader, object, "host"));
    process->command = copy_text(get_text(reader, object, "command"));
    process->start_ns = get_u64(reader, object, "start_ns");
    process->wall_ns = get_u64(reader, object, "wall_ns");
    process->paused_ns = get_u64(reader, object, "paused_ns");
    process->cost_ns = get_u64(reader, object, "cost_ns");
    process->ending = get_choice(reader, object, "ending", ending_names);
    process->ending_code = (int)get_within(reader, object, "ending_code", INT32_MIN, INT32_MAX);
    read_each(reader, object, "notes", read_note);
    read_each(reader, object, "threads", read_thread);
}

static bool read_root(struct reader *reader, json_object *root)
{
    if (strcmp(get_text(reader, root, "format"), PROFILE_FORMAT) != 0)
        return fail(reader->error, "it is not a Furrow profile");
    int64_t version = get_within(reader, root, "version", 1, INT64_MAX);
    if (version > PROFILE_VERSION)
        return fail(reader->error,
                    "it has format version %" PRId64 ", and this Furrow reads up to version %d: "
                    "use a newer Furrow",
                    version, PROFILE_VERSION);
    read_each(reader, root, "regions", read_region);
    read_each(reader, root, "processes", read_process);
    return !reader->failed;
}

bool profile_parse(struct profile *profile, const char *text, size_t size, struct error *error)
{
    *profile = (struct profile){0};
    struct reader reader = {text, size, profile, error, "the profile", false};
    json_object *root = document_parse(text, size, error);
    bool whole = root && read_root(&reader, root);
    json_object_put(root);
    if (!whole)
        profile_free(profile);
    return whole;
}

bool profile_read(struct profile *profile, const char *path, struct error *error)
{
    *profile = (struct profile){0};
    size_t size;
    char *text = file_read(path, &size, error);
    if (!text)
        return false;
    struct error cause;
    bool whole = profile_parse(profile, text, size, &cause);
    free(text);
    return whole || fail(error, "cannot read %s: %s", path, cause.text);
}
