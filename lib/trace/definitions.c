/* The global definitions. Ids may be sparse, repeated or used before they are defined. */
#include "base/memory.h"
#include "trace/archive.h"
#include "trace/framing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_EXPONENT 300 /* that a double can hold */

/* libotf2 fixes the callbacks' parameters, and most of them are of no use here. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

const struct definition *trace_find(const struct trace *trace, enum definition_kind kind,
                                    uint64_t id)
{
    const struct definitions *table = &trace->definitions[kind];
    if (id < table->count && table->items[id].id == id)
        return &table->items[id];
    uint32_t index = keys_find(&table->ids, &id, sizeof id);
    return index == KEY_ABSENT ? NULL : &table->items[index];
}

const char *trace_name(const struct trace *trace, enum definition_kind kind, uint64_t id)
{
    const struct definition *definition = trace_find(trace, kind, id);
    return definition ? definition->name : "";
}

const struct definition *trace_metric_class(const struct trace *trace, uint64_t metric)
{
    const struct definition *class = trace_find(trace, DEF_METRIC, metric);
    return class && !class->metric.members
               ? trace_find(trace, DEF_METRIC, class->metric.instance_of)
               : class;
}

const struct definition *trace_metric_member(const struct trace *trace, uint64_t metric,
                                             uint32_t index)
{
    const struct definition *class = trace_metric_class(trace, metric);
    if (!class || index >= class->metric.member_count)
        return NULL;
    return trace_find(trace, DEF_MEMBER, class->metric.members[index]);
}

double metric_value(const struct event *event, uint32_t index, const struct definition *member)
{
    OTF2_MetricValue raw = event->values[index];
    double value = event->types[index] == OTF2_TYPE_DOUBLE  ? raw.floating_point
                   : event->types[index] == OTF2_TYPE_INT64 ? (double)raw.signed_int
                                                            : (double)raw.unsigned_int;
    return value * member->member.scale;
}

bool trace_is_mark(const struct trace *trace, const struct event *event)
{
    return event->kind == EVENT_PARAMETER_STRING &&
           strcmp(trace_name(trace, DEF_PARAMETER, event->fields[0]), "mark") == 0;
}

static void count_flaw(struct flaw *flaw, enum definition_kind kind, uint64_t id)
{
    if (!flaw->count++)
        *flaw = (struct flaw){1, id, kind};
}

const struct definition *definitions_follow(struct trace *trace, enum definition_kind kind,
                                            uint32_t id)
{
    const struct definition *definition = trace_find(trace, kind, id);
    if (!definition && id != OTF2_UNDEFINED_UINT32)
        count_flaw(&trace->dangling, kind, id);
    return definition;
}

static const char *text_of(struct trace *trace, OTF2_StringRef id)
{
    const struct definition *string = definitions_follow(trace, DEF_STRING, id);
    return string ? string->name : "";
}

/* Of two definitions with one id, the later holds. */
static struct definition *define(struct trace *trace, enum definition_kind kind, uint64_t id)
{
    struct definitions *table = &trace->definitions[kind];
    uint32_t index = keys_add(&table->ids, &id, sizeof id);
    if (index == table->count)
        APPEND(table->items, table->count)->id = (uint32_t)id;
    else
        count_flaw(&trace->repeated, kind, id);
    return &table->items[index];
}

static OTF2_CallbackCode set_name(struct trace *trace, struct definition *definition,
                                  OTF2_StringRef name)
{
    definition->name = text_of(trace, name);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_string(void *trace, OTF2_StringRef id, const char *text)
{
    struct definition *string = define(trace, DEF_STRING, id);
    free((char *)string->name);
    string->name = copy_text(text);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_clock(void *data, uint64_t resolution, uint64_t offset, uint64_t length,
                                  uint64_t realtime)
{
    struct trace *trace = data;
    trace->ticks_per_second = resolution;
    trace->start_ticks = offset;
    trace->length_ticks = length;
    trace->start_unix_ns = realtime == OTF2_UNDEFINED_TIMESTAMP ? 0 : realtime;
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_region(void *trace, OTF2_RegionRef id, OTF2_StringRef name,
                                   OTF2_StringRef mangled, OTF2_StringRef description,
                                   OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                   OTF2_RegionFlag flags, OTF2_StringRef file, uint32_t line,
                                   uint32_t last_line)
{
    struct definition *region = define(trace, DEF_REGION, id);
    region->region.mangled = text_of(trace, mangled);
    region->region.file = text_of(trace, file);
    region->region.line = line == OTF2_UNDEFINED_UINT32 ? 0 : line;
    region->region.role = role;
    region->region.paradigm = paradigm;
    return set_name(trace, region, name);
}

static OTF2_CallbackCode on_context(void *trace, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                    OTF2_SourceCodeLocationRef place, OTF2_CallingContextRef parent)
{
    define(trace, DEF_CONTEXT, id)->name = trace_name(trace, DEF_REGION, region);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_node(void *trace, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                 OTF2_StringRef class, OTF2_SystemTreeNodeRef parent)
{
    return set_name(trace, define(trace, DEF_NODE, id), name);
}

static OTF2_CallbackCode on_group(void *trace, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                  OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                  OTF2_LocationGroupRef creator)
{
    struct definition *group = define(trace, DEF_GROUP, id);
    group->group.node = node;
    group->group.creator = creator;
    group->group.type = type;
    return set_name(trace, group, name);
}

static OTF2_CallbackCode on_location(void *data, OTF2_LocationRef id, OTF2_StringRef name,
                                     OTF2_LocationType type, uint64_t events,
                                     OTF2_LocationGroupRef group)
{
    struct trace *trace = data;
    *APPEND(trace->locations, trace->location_count) =
        (struct location){id, events, text_of(trace, name), .group = group, .type = type};
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_member(void *trace, OTF2_MetricMemberRef id, OTF2_StringRef name,
                                   OTF2_StringRef description, OTF2_MetricType type,
                                   OTF2_MetricMode mode, OTF2_Type value_type, OTF2_Base base,
                                   int64_t exponent, OTF2_StringRef unit)
{
    struct definition *member = define(trace, DEF_MEMBER, id);
    member->member.unit = text_of(trace, unit);
    member->member.scale = __builtin_powi(base == OTF2_BASE_BINARY ? 2 : 10,
                                          (int)MIN(MAX(exponent, -MOST_EXPONENT), MOST_EXPONENT));
    /* With the other two timings, a value covers only the time between two readings. */
    member->member.accumulates =
        mode == OTF2_METRIC_ACCUMULATED_START || mode == OTF2_METRIC_ACCUMULATED_POINT;
    return set_name(trace, member, name);
}

static OTF2_CallbackCode on_metric_class(void *trace, OTF2_MetricRef id, uint8_t count,
                                         const OTF2_MetricMemberRef *members,
                                         OTF2_MetricOccurrence occurrence, OTF2_RecorderKind kind)
{
    struct definition *class = define(trace, DEF_METRIC, id);
    free(class->metric.members);
    class->metric.members = allocate(count, sizeof *members);
    class->metric.member_count = count;
    for (uint8_t i = 0; i < count; i++)
        class->metric.members[i] = members[i];
    return set_name(trace, class, OTF2_UNDEFINED_STRING);
}

static OTF2_CallbackCode on_metric_instance(void *trace, OTF2_MetricRef id, OTF2_MetricRef class,
                                            OTF2_LocationRef recorder, OTF2_MetricScope scope_kind,
                                            uint64_t scope)
{
    struct definition *instance = define(trace, DEF_METRIC, id);
    instance->metric.instance_of = class;
    return set_name(trace, instance, OTF2_UNDEFINED_STRING);
}

static OTF2_CallbackCode on_parameter(void *trace, OTF2_ParameterRef id, OTF2_StringRef name,
                                      OTF2_ParameterType type)
{
    return set_name(trace, define(trace, DEF_PARAMETER, id), name);
}

static void fill_set(struct definition *set, OTF2_GroupType type, OTF2_Paradigm paradigm,
                     uint32_t size, const uint64_t *members)
{
    free(set->set.members);
    set->set.members = allocate(size, sizeof *members);
    for (uint32_t i = 0; i < size; i++)
        set->set.members[i] = members[i];
    set->set.size = size;
    set->set.type = type;
    set->set.paradigm = paradigm;
}

/* A world is also kept apart, because EZTrace gives its id to another set as well. */
static OTF2_CallbackCode on_set(void *data, OTF2_GroupRef id, OTF2_StringRef name,
                                OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
                                uint32_t size, const uint64_t *members)
{
    struct trace *trace = data;
    bool is_world = type == OTF2_GROUP_TYPE_COMM_LOCATIONS;
    if (is_world)
        fill_set(APPEND(trace->worlds, trace->world_count), type, paradigm, size, members);
    struct definition *set = define(trace, DEF_SET, id);
    fill_set(set, type, paradigm, is_world || type == OTF2_GROUP_TYPE_COMM_GROUP ? size : 0,
             members);
    set->set.has_world_ranks = flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS;
    return set_name(trace, set, name);
}

static OTF2_CallbackCode on_inter_comm(void *trace, OTF2_CommRef id, OTF2_StringRef name,
                                       OTF2_GroupRef a, OTF2_GroupRef b, OTF2_CommRef common,
                                       OTF2_CommFlag flags)
{
    struct definition *comm = define(trace, DEF_COMM, id);
    comm->comm.set = a;
    comm->comm.remote_set = b;
    return set_name(trace, comm, name);
}

static OTF2_CallbackCode on_comm(void *trace, OTF2_CommRef id, OTF2_StringRef name,
                                 OTF2_GroupRef group, OTF2_CommRef parent, OTF2_CommFlag flags)
{
    return on_inter_comm(trace, id, name, group, OTF2_UNDEFINED_GROUP, parent, flags);
}

static OTF2_CallbackCode on_window(void *trace, OTF2_RmaWinRef id, OTF2_StringRef name,
                                   OTF2_CommRef comm, OTF2_RmaWinFlag flags)
{
    struct definition *window = define(trace, DEF_WINDOW, id);
    window->window.comm = comm;
    return set_name(trace, window, name);
}

static OTF2_CallbackCode on_file(void *trace, OTF2_IoFileRef id, OTF2_StringRef name,
                                 OTF2_SystemTreeNodeRef scope)
{
    return set_name(trace, define(trace, DEF_FILE, id), name);
}

static OTF2_CallbackCode on_handle(void *trace, OTF2_IoHandleRef id, OTF2_StringRef name,
                                   OTF2_IoFileRef file, OTF2_IoParadigmRef paradigm,
                                   OTF2_IoHandleFlag flags, OTF2_CommRef comm,
                                   OTF2_IoHandleRef parent)
{
    const char *own = text_of(trace, name);
    define(trace, DEF_HANDLE, id)->name = *own ? own : trace_name(trace, DEF_FILE, file);
    return OTF2_CALLBACK_SUCCESS;
}

static void want_strings(OTF2_GlobalDefReaderCallbacks *callbacks)
{
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
}

static void want_the_rest(OTF2_GlobalDefReaderCallbacks *callbacks)
{
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_context);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetMetricMemberCallback(callbacks, on_member);
    OTF2_GlobalDefReaderCallbacks_SetMetricClassCallback(callbacks, on_metric_class);
    OTF2_GlobalDefReaderCallbacks_SetMetricInstanceCallback(callbacks, on_metric_instance);
    OTF2_GlobalDefReaderCallbacks_SetParameterCallback(callbacks, on_parameter);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_set);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_comm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetIoRegularFileCallback(callbacks, on_file);
    OTF2_GlobalDefReaderCallbacks_SetIoDirectoryCallback(callbacks, on_file);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(callbacks, on_handle);
}

static bool read_pass(struct trace *trace, OTF2_Reader *reader, uint64_t limit,
                      void (*want)(OTF2_GlobalDefReaderCallbacks *), uint64_t *count)
{
    OTF2_GlobalDefReader *definitions = OTF2_Reader_GetGlobalDefReader(reader);
    if (!definitions)
        return false;
    OTF2_GlobalDefReaderCallbacks *callbacks = must(OTF2_GlobalDefReaderCallbacks_New());
    want(callbacks);
    OTF2_Reader_RegisterGlobalDefCallbacks(reader, definitions, callbacks, trace);
    OTF2_GlobalDefReaderCallbacks_Delete(callbacks);
    OTF2_ErrorCode status = OTF2_Reader_ReadGlobalDefinitions(reader, definitions, limit, count);
    OTF2_Reader_CloseGlobalDefReader(reader, definitions);
    return status == OTF2_SUCCESS;
}

static bool read_file(struct trace *trace, OTF2_Reader *reader, const char *path,
                      struct error *error)
{
    uint64_t limit, count, expected = 0;
    if (!framing_check(path, DEFINITION_FILE, trace->definition_chunk_size, &limit, error))
        return false;
    if (!read_pass(trace, reader, limit, want_strings, &count) ||
        !read_pass(trace, reader, limit, want_the_rest, &count))
        return archive_fail(error, path);
    OTF2_Reader_GetNumberOfGlobalDefinitions(reader, &expected);
    if (count < expected)
        return fail(error, "%s is damaged: it holds fewer definitions than the anchor says", path);
    return trace->ticks_per_second || fail(error, "%s is damaged: it defines no clock", path);
}

/* Strings are followed as they are met, since they are all read first. */
static void follow_references(struct trace *trace, enum definition_kind kind,
                              const struct definition *it)
{
    if (kind == DEF_GROUP)
        definitions_follow(trace, DEF_NODE, it->group.node);
    if (kind == DEF_WINDOW)
        definitions_follow(trace, DEF_COMM, it->window.comm);
    if (kind == DEF_COMM) {
        definitions_follow(trace, DEF_SET, it->comm.set);
        definitions_follow(trace, DEF_SET, it->comm.remote_set);
    }
    for (uint32_t i = 0; kind == DEF_METRIC && i < it->metric.member_count; i++)
        definitions_follow(trace, DEF_MEMBER, it->metric.members[i]);
}

bool definitions_read(struct trace *trace, OTF2_Reader *reader, struct error *error)
{
    char *path = format_text("%s.def", trace->stem);
    bool whole = read_file(trace, reader, path, error);
    free(path);
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++)
        for (uint32_t i = 0; i < trace->definitions[kind].count; i++)
            follow_references(trace, kind, &trace->definitions[kind].items[i]);
    return whole;
}

void definitions_free(struct trace *trace)
{
    for (enum definition_kind kind = 0; kind < DEF_KIND_COUNT; kind++) {
        struct definitions *table = &trace->definitions[kind];
        for (uint32_t i = 0; i < table->count; i++) {
            if (kind == DEF_STRING)
                free((char *)table->items[i].name);
            if (kind == DEF_METRIC)
                free(table->items[i].metric.members);
            if (kind == DEF_SET) {
                free(table->items[i].set.members);
                free(table->items[i].set.leaders);
            }
        }
        free(table->items);
        keys_free(&table->ids);
    }
    for (uint32_t i = 0; i < trace->world_count; i++)
        free(trace->worlds[i].set.members);
    free(trace->worlds);
    free(trace->locations);
}
