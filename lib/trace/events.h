/* Every OTF2 event in one shape. events.def says what each kind's fields are. */
#ifndef FURROW_TRACE_EVENTS_H
#define FURROW_TRACE_EVENTS_H

#include <otf2/otf2.h>

#define EVENT_MAX_FIELDS 6

enum event_kind {
#define EVENT(kind, ...) EVENT_##kind,
#include "trace/events.def"
#undef EVENT
    EVENT_METRIC,        /* fields: the metric; with `types` and `values` */
    EVENT_PROGRAM_BEGIN, /* fields: the program's name; with `arguments` */
    EVENT_KIND_COUNT
};

struct event {
    enum event_kind kind;
    uint64_t ns;    /* since the start of the trace; never less than the previous event's */
    uint64_t ticks; /* as recorded, on the trace's global clock */
    uint64_t fields[EVENT_MAX_FIELDS];
    uint32_t count; /* of values or arguments */
    const OTF2_Type *types;
    const OTF2_MetricValue *values;
    const OTF2_StringRef *arguments;
};

enum field_type {
    FIELD_U8,
    FIELD_U32,
    FIELD_U64,
    FIELD_I64,
    FIELD_ROOT,   /* a rank, or an OTF2_CollectiveRoot */
    FIELD_SWITCH, /* from here, OTF2's enumerations */
    FIELD_COLLECTIVE,
    FIELD_PARADIGM,
    FIELD_LOCK,
    FIELD_IO_MODE,
    FIELD_STRING, /* from here, ids of definitions */
    FIELD_REGION,
    FIELD_CONTEXT,
    FIELD_PARAMETER,
    FIELD_COMM,
    FIELD_WINDOW,
    FIELD_FILE,
    FIELD_HANDLE,
};

struct event_type {
    const char *name;
    struct field {
        enum field_type type;
        const char *name; /* NULL after the last */
    } fields[EVENT_MAX_FIELDS + 1];
};

extern const struct event_type event_types[EVENT_KIND_COUNT];

/* The word for a value of one of OTF2's enumerations; NULL if it has none. */
const char *field_word(enum field_type type, uint64_t value);

#endif
