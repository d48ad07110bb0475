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
    struct document document;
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

static uint32_t get_index(struct reader *reader, json_object *object, const char *key,
                          uint32_t count)
{
    return (uint32_t)get_within(reader, object, key, 0, (int64_t)count - 1);
}

static bool get_flag(struct reader *reader, json_object *object, const char *key)
{
    return json_object_get_boolean(get(reader, object, key, json_type_boolean));
}

static bool has(json_object *object, const char *key)
{
    return json_object_object_get_ex(object, key, NULL);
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
    const char *cursor =
        document_list(&reader->document, get(reader, object, key, json_type_array));
    if (!cursor)
        reject(reader, key, "is not a list of objects");
    while (cursor && !reader->failed && *cursor != ']') {
        json_object *element = document_next_object(&reader->document, &cursor, reader->error);
        if (element)
            read(reader, element);
        reader->failed |= !element;
        json_object_put(element);
    }
    reader->part = part;
}

static void read_any(struct reader *reader, json_object *object, const char *key,
                     void (*read)(struct reader *, json_object *))
{
    if (has(object, key))
        read_each(reader, object, key, read);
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

static void read_site(struct reader *reader, json_object *object)
{
    reader->part = "a site";
    struct profile_site site;
    site.region = get_index(reader, object, "region", reader->profile->region_count);
    site.caller = get_text(reader, object, "caller");
    site.file = get_text(reader, object, "file");
    site.line = get_u32(reader, object, "line");
    site.module = get_text(reader, object, "module");
    site.offset = get_u64(reader, object, "offset");
    profile_append_site(reader->profile, &site);
}

static void read_counter(struct reader *reader, json_object *object)
{
    reader->part = "a counter";
    struct profile *profile = reader->profile;
    if (profile->counter_count == PROFILE_MOST_COUNTERS)
        reject(reader, "name", "is one too many");
    struct profile_counter *counter = APPEND(profile->counters, profile->counter_count);
    counter->name = copy_text(get_text(reader, object, "name"));
    counter->unit = copy_text(get_text(reader, object, "unit"));
    counter->missing = copy_text(get_text(reader, object, "missing"));
    counter->is_estimate = get_flag(reader, object, "estimate");
}

static void read_metric(struct reader *reader, json_object *object)
{
    reader->part = "a metric";
    struct profile *profile = reader->profile;
    if (profile->metric_count == PROFILE_MOST_COUNTERS)
        reject(reader, "name", "is one too many");
    struct profile_metric *metric = APPEND(profile->metrics, profile->metric_count);
    metric->name = copy_text(get_text(reader, object, "name"));
    metric->unit = copy_text(get_text(reader, object, "unit"));
    metric->formula = copy_text(get_text(reader, object, "formula"));
}

static void read_cell(struct reader *reader, const char **cursor, const struct profile_field *field,
                      char *row)
{
    uint64_t value = 0;
    bool none, is_wide = field->size == sizeof(uint64_t);
    if (!document_next_integer(cursor, &value, &none) || (none && !may_be_none(field)) ||
        (!is_wide && value > UINT32_MAX - (uint32_t)may_be_none(field)))
        reject(reader, field->name, "is too short or holds a bad number");
    uint32_t narrow = none ? PROFILE_NO_NODE : (uint32_t)value;
    memcpy(row + field->offset, is_wide ? (void *)&value : &narrow, field->size);
}

/* The first field's array gives the number of rows. */
static void *read_rows(struct reader *reader, json_object *object,
                       const struct profile_field *fields, size_t field_count, size_t row_size,
                       uint32_t *count)
{
    char *rows = NULL;
    *count = 0;
    for (const struct profile_field *field = fields; field < fields + field_count; field++) {
        json_object *array = get(reader, object, field->name, json_type_array);
        const char *cursor = document_list(&reader->document, array);
        if (!cursor) {
            reject(reader, field->name, "is not a list of integers");
            break;
        }
        for (size_t i = 0; !reader->failed && (field == fields ? *cursor != ']' : i < *count);
             i++) {
            if (field == fields)
                rows = make_room(rows, (*count)++, row_size);
            read_cell(reader, &cursor, field, rows + i * row_size);
        }
        if (*cursor != ']')
            reject(reader, field->name, "is longer than the first column");
    }
    return rows;
}

#define READ_TABLE(reader, object, key, fields, rows, count)                        \
    ((rows) = read_rows(reader, get(reader, object, key, json_type_object), fields, \
                        COUNT_OF(fields), sizeof *(rows), count))

/* Of a counter's totals, or with NULL of the times. */
static bool children_fit(const struct profile_thread *thread, const uint64_t *totals)
{
    uint64_t *unspent = allocate(thread->node_count, sizeof *unspent);
    bool fit = true;
    for (uint32_t i = 0; fit && i < thread->node_count; i++) {
        uint32_t parent = thread->nodes[i].parent;
        unspent[i] = totals ? totals[i] : thread->nodes[i].total_ns;
        if (parent == PROFILE_NO_NODE)
            continue;
        fit = unspent[i] <= unspent[parent];
        unspent[parent] -= unspent[i];
    }
    free(unspent);
    return fit;
}

static void read_paths(struct reader *reader, json_object *object, struct profile_thread *thread)
{
    READ_TABLE(reader, object, "paths", node_fields, thread->nodes, &thread->node_count);
    for (uint32_t i = 0; i < thread->node_count; i++) {
        if (thread->nodes[i].parent != PROFILE_NO_NODE && thread->nodes[i].parent >= i)
            reject(reader, "parent", "names no earlier path");
        if (thread->nodes[i].region >= reader->profile->region_count)
            reject(reader, "region", "names no region");
    }
    if (!reader->failed && !children_fit(thread, NULL))
        reject(reader, "total_ns", "gives a path less time than its children");
}

static struct profile_process *current_process(const struct reader *reader)
{
    return &reader->profile->processes[reader->profile->process_count - 1];
}

static void read_column(struct reader *reader, json_object *object)
{
    reader->part = "a thread's counter";
    struct profile_process *process = current_process(reader);
    struct profile_thread *thread = &process->threads[process->thread_count - 1];
    uint32_t counter = get_index(reader, object, "counter", reader->profile->counter_count);
    for (uint32_t i = 0; i < thread->column_count; i++)
        if (thread->columns[i].counter == counter)
            reject(reader, "counter", "occurs twice");
    uint32_t count;
    uint64_t *totals = read_rows(reader, object, &totals_field, 1, sizeof *totals, &count);
    *APPEND(thread->columns, thread->column_count) = (struct profile_column){counter, totals};
    if (count != thread->node_count)
        reject(reader, "totals", "has not one value for each path");
    if (!reader->failed && !children_fit(thread, totals))
        reject(reader, "totals", "gives a path less than its children");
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
    thread->took_signal = get_flag(reader, object, "took_signal");
    read_paths(reader, object, thread);
    thread->last_node =
        (uint32_t)get_within(reader, object, "last_path", -1, (int64_t)thread->node_count - 1);
    read_any(reader, object, "counters", read_column);
}

static void read_texts(struct reader *reader, json_object *object, const char *key, char ***texts,
                       uint32_t *count)
{
    json_object *array = get(reader, object, key, json_type_array);
    for (size_t i = 0; !reader->failed && i < json_object_array_length(array); i++) {
        json_object *text = json_object_array_get_idx(array, i);
        if (json_object_is_type(text, json_type_string))
            *APPEND(*texts, *count) = copy_text(json_object_get_string(text));
        else
            reject(reader, key, "is not a list of strings");
    }
}

static void read_muted(struct reader *reader, json_object *object, struct profile_process *process)
{
    if (has(object, muted_field.name))
        process->muted = read_rows(reader, object, &muted_field, 1, sizeof *process->muted,
                                   &process->muted_count);
    for (uint32_t i = 0; i < process->muted_count; i++)
        if (process->muted[i] >= reader->profile->region_count)
            reject(reader, muted_field.name, "names no region");
}

static void read_communication(struct reader *reader, json_object *object,
                               struct profile_process *process)
{
    if (has(object, "clock_error_ns"))
        process->clock_error_ns = get_u64(reader, object, "clock_error_ns");
    if (has(object, "site_uses"))
        READ_TABLE(reader, object, "site_uses", site_use_fields, process->site_uses,
                   &process->site_use_count);
    if (has(object, "messages"))
        READ_TABLE(reader, object, "messages", messages_fields, process->messages,
                   &process->messages_count);
    for (uint32_t i = 0; i < process->site_use_count; i++)
        if (process->site_uses[i].site >= reader->profile->site_count)
            reject(reader, "site", "names no site");
    for (uint32_t i = 0; i < process->messages_count; i++)
        if (process->messages[i].size_class >= PROFILE_SIZE_CLASSES)
            reject(reader, "size_class", "is out of range");
}

static void read_annex(struct reader *reader, json_object *object, const struct annex *annex)
{
    struct profile_process *process = current_process(reader);
    reader->part = annex->key;
    char **names = NULL;
    uint32_t count = 0;
    read_texts(reader, object, annex->names.key, &names, &count);
    annex_set_rows(process, &annex->names, (struct rows){(char *)names, count});
    for (const struct annex_table *table = annex->tables;
         table < annex->tables + annex->table_count; table++) {
        char *first = read_rows(reader, get(reader, object, table->key, json_type_object),
                                table->fields, table->field_count, table->row_size, &count);
        annex_set_rows(process, table, (struct rows){first, count});
    }
    const char *key = reader->failed ? NULL : annex_find_fault(reader->profile, process, annex);
    if (key)
        reject(reader, key, "is out of range");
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
    read_texts(reader, object, "notes", &process->notes, &process->note_count);
    read_muted(reader, object, process);
    read_communication(reader, object, process);
    read_each(reader, object, "threads", read_thread);
    for (const struct annex *const *annex = annexes; *annex; annex++)
        if (has(object, (*annex)->key))
            read_annex(reader, get(reader, object, (*annex)->key, json_type_object), *annex);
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
    if (has(root, "ranks"))
        reader->profile->ranks = get_u32(reader, root, "ranks");
    read_each(reader, root, "regions", read_region);
    read_any(reader, root, "sites", read_site);
    read_any(reader, root, "counters", read_counter);
    read_any(reader, root, "metrics", read_metric);
    read_each(reader, root, "processes", read_process);
    return !reader->failed;
}

bool profile_parse(struct profile *profile, const char *text, size_t size, struct error *error)
{
    *profile = (struct profile){};
    struct reader reader = {.profile = profile, .error = error, .part = "the profile"};
    json_object *root = document_open(&reader.document, text, size, error);
    bool whole = root && read_root(&reader, root);
    json_object_put(root);
    document_close(&reader.document);
    if (!whole)
        profile_free(profile);
    return whole;
}

bool profile_read(struct profile *profile, const char *path, struct error *error)
{
    *profile = (struct profile){};
    size_t size;
    char *text = file_read(path, &size, error);
    if (!text)
        return false;
    struct error cause;
    bool whole = profile_parse(profile, text, size, &cause);
    free(text);
    return whole || fail(error, "cannot read %s: %s", path, cause.text);
}
