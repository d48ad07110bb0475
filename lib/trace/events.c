/* Reads one location, with a libotf2 reader of its own: nothing is shared between threads, and
 * chunks and mapping tables are given back when it is done. */
#include "base/memory.h"
#include "trace/archive.h"
#include "trace/framing.h"
#include "trace/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>

struct stream {
    const struct trace *trace;
    event_handler *handler;
    void *data;
    __uint128_t ns_per_tick; /* with 64 bits of fraction */
    struct event event;
};

static inline OTF2_CallbackCode deliver(struct stream *stream, enum event_kind kind, uint64_t ticks)
{
    struct event *event = &stream->event;
    uint64_t start = stream->trace->start_ticks;
    uint64_t ns = (uint64_t)((MAX(ticks, start) - start) * stream->ns_per_tick >> 64);
    event->kind = kind;
    event->ticks = ticks;
    event->ns = MAX(event->ns, ns);
    return stream->handler(stream->data, event) ? OTF2_CALLBACK_SUCCESS : OTF2_CALLBACK_INTERRUPT;
}

/* EACH(F, (a, b), (c, d)) is F(a, b) F(c, d), for up to EVENT_MAX_FIELDS pairs. */
#define EACH(F, ...) EIGHTH(F, ##__VA_ARGS__, OF6, OF5, OF4, OF3, OF2, OF1, OF0, )(F, ##__VA_ARGS__)
#define EIGHTH(a, b, c, d, e, f, g, chosen, ...) chosen
#define OF0(F)
#define OF1(F, pair) F pair
#define OF2(F, pair, ...) F pair OF1(F, __VA_ARGS__)
#define OF3(F, pair, ...) F pair OF2(F, __VA_ARGS__)
#define OF4(F, pair, ...) F pair OF3(F, __VA_ARGS__)
#define OF5(F, pair, ...) F pair OF4(F, __VA_ARGS__)
#define OF6(F, pair, ...) F pair OF5(F, __VA_ARGS__)

/* The C type of each enum field_type. */
typedef uint8_t C_U8, C_SWITCH, C_COLLECTIVE, C_PARADIGM, C_LOCK, C_IO_MODE;
typedef uint32_t C_U32, C_ROOT, C_STRING, C_REGION, C_CONTEXT, C_PARAMETER, C_COMM, C_WINDOW,
    C_FILE, C_HANDLE;
typedef uint64_t C_U64;
typedef int64_t C_I64;

#define COMMON_PARAMETERS                                             \
    [[maybe_unused]] OTF2_LocationRef location, OTF2_TimeStamp ticks, \
        [[maybe_unused]] uint64_t position, void *data,               \
        [[maybe_unused]] OTF2_AttributeList *attributes
#define AS_PARAMETER(type, name) , C_##type name
#define AS_STORE(type, name) stream->event.fields[next++] = (uint64_t)(name);
#define AS_FIELD(type, name) {FIELD_##type, #name},

#define EVENT(kind, Record, text, ...)                                                        \
    static OTF2_CallbackCode on_##Record(COMMON_PARAMETERS EACH(AS_PARAMETER, ##__VA_ARGS__)) \
    {                                                                                         \
        struct stream *stream = data;                                                         \
        [[maybe_unused]] size_t next = 0;                                                     \
        EACH(AS_STORE, ##__VA_ARGS__)                                                         \
        return deliver(stream, EVENT_##kind, ticks);                                          \
    }
#include "trace/events.def"
#undef EVENT

const struct event_type event_types[EVENT_KIND_COUNT] = {
    [EVENT_METRIC] = {.name = "counter"},
    [EVENT_PROGRAM_BEGIN] = {"program_begin", {{FIELD_STRING, "name"}}},
#define EVENT(kind, Record, text, ...) [EVENT_##kind] = {text, {EACH(AS_FIELD, ##__VA_ARGS__){}}},
#include "trace/events.def"
#undef EVENT
};

static OTF2_CallbackCode on_metric(COMMON_PARAMETERS, OTF2_MetricRef metric, uint8_t count,
                                   const OTF2_Type *types, const OTF2_MetricValue *values)
{
    struct stream *stream = data;
    stream->event.fields[0] = metric;
    stream->event.count = count;
    stream->event.types = types;
    stream->event.values = values;
    return deliver(stream, EVENT_METRIC, ticks);
}

static OTF2_CallbackCode on_program_begin(COMMON_PARAMETERS, OTF2_StringRef name, uint32_t count,
                                          const OTF2_StringRef *arguments)
{
    struct stream *stream = data;
    stream->event.fields[0] = name;
    stream->event.count = count;
    stream->event.arguments = arguments;
    return deliver(stream, EVENT_PROGRAM_BEGIN, ticks);
}

static void register_callbacks(OTF2_EvtReader *events, struct stream *stream)
{
    OTF2_EvtReaderCallbacks *callbacks = must(OTF2_EvtReaderCallbacks_New());
#define EVENT(kind, Record, ...) \
    OTF2_EvtReaderCallbacks_Set##Record##Callback(callbacks, on_##Record);
#include "trace/events.def"
#undef EVENT
    OTF2_EvtReaderCallbacks_SetMetricCallback(callbacks, on_metric);
    OTF2_EvtReaderCallbacks_SetProgramBeginCallback(callbacks, on_program_begin);
    OTF2_EvtReader_SetCallbacks(events, callbacks, stream);
    OTF2_EvtReaderCallbacks_Delete(callbacks);
}

/* Mapping tables and clock offsets. OTF2 lets a writer do without, but Furrow never does. */
static bool read_local_definitions(const struct trace *trace, OTF2_Reader *reader, uint64_t id,
                                   const char *path, struct error *error)
{
    if (!trace->by_furrow && access(path, F_OK) != 0)
        return true;
    uint64_t limit, count;
    if (!framing_check(path, DEFINITION_FILE, trace->definition_chunk_size, &limit, error))
        return false;
    OTF2_Reader_OpenDefFiles(reader);
    OTF2_DefReader *definitions = OTF2_Reader_GetDefReader(reader, id);
    if (!definitions ||
        OTF2_Reader_ReadLocalDefinitions(reader, definitions, limit, &count) != OTF2_SUCCESS)
        return archive_fail(error, path);
    OTF2_Reader_CloseDefReader(reader, definitions);
    return true;
}

static OTF2_ErrorCode read_batches(OTF2_Reader *reader, OTF2_EvtReader *events, uint64_t limit,
                                   uint64_t *count)
{
    OTF2_ErrorCode status;
    uint64_t read;
    do {
        read = 0;
        status =
            OTF2_Reader_ReadLocalEvents(reader, events, MIN(limit - *count, PROGRESS_BATCH), &read);
        *count += read;
        progress_add(read);
    } while (status == OTF2_SUCCESS && read == PROGRESS_BATCH && *count < limit);
    return status;
}

static bool read_events(struct stream *stream, OTF2_Reader *reader, uint64_t id, const char *path,
                        struct error *error)
{
    uint64_t limit, count = 0;
    bool whole = framing_check(path, EVENT_FILE, stream->trace->event_chunk_size, &limit, error);
    if (!limit)
        return whole;
    OTF2_Reader_OpenEvtFiles(reader);
    OTF2_EvtReader *events = OTF2_Reader_GetEvtReader(reader, id);
    if (!events)
        return archive_fail(error, path);
    register_callbacks(events, stream);
    OTF2_ErrorCode status = read_batches(reader, events, limit, &count);
    if (status == OTF2_ERROR_INTERRUPTED_BY_CALLBACK)
        return true;
    if (status != OTF2_SUCCESS)
        return archive_fail(error, path);
    if (count < limit)
        return fail(error, "%s is damaged: %" PRIu64 " of its %" PRIu64 " events can be read", path,
                    count, limit);
    return whole;
}

static bool read_files(struct stream *stream, uint64_t id, const char *definitions_path,
                       const char *events_path, struct error *error)
{
    OTF2_Reader *reader = archive_open(stream->trace->anchor_path, error);
    if (!reader)
        return false;
    OTF2_Reader_SelectLocation(reader, id);
    bool whole = read_local_definitions(stream->trace, reader, id, definitions_path, error) &&
                 read_events(stream, reader, id, events_path, error);
    OTF2_Reader_Close(reader);
    return whole;
}

bool trace_read(const struct trace *trace, const struct location *location, event_handler *handler,
                void *data, struct error *error)
{
    /* Rounded up, so that a whole number of nanoseconds is not truncated to one less. */
    __uint128_t scale = (((__uint128_t)1000000000 << 64) - 1) / trace->ticks_per_second + 1;
    struct stream stream = {.trace = trace, .handler = handler, .data = data, .ns_per_tick = scale};
    char *definitions_path = format_text("%s/%" PRIu64 ".def", trace->stem, location->id);
    char *events_path = format_text("%s/%" PRIu64 ".evt", trace->stem, location->id);
    bool whole = (!location->events && access(events_path, F_OK) != 0) ||
                 read_files(&stream, location->id, definitions_path, events_path, error);
    free(definitions_path);
    free(events_path);
    return whole;
}

void trace_read_what_is_there(const struct trace *trace, uint32_t location, event_handler *handler,
                              void *data, struct damage *damage)
{
    struct error error;
    if (!trace_read(trace, &trace->locations[location], handler, data, &error) &&
        !atomic_exchange(&damage->is_found, true))
        damage->error = error;
}

bool damage_is_absent(const struct damage *damage, struct error *error)
{
    return !damage->is_found || fail(error, "%s", damage->error.text);
}
