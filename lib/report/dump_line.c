#include "report/dump_line.h"

#include "base/memory.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* More than any piece of a line takes, names apart. */
#define PIECE_SIZE 512
#define SECONDS_WIDTH 5
#define DURATION_WIDTH 10
#define MOST_LEVELS 64

static void flush(struct printer *printer)
{
    turn_write(printer->turn, printer->buffer, printer->used);
    printer->used = 0;
}

static char *begin_piece(struct printer *printer)
{
    if (printer->used > sizeof printer->buffer - PIECE_SIZE)
        flush(printer);
    return printer->buffer + printer->used;
}

static void end_piece(struct printer *printer, const char *end)
{
    printer->used = (size_t)(end - printer->buffer);
}

static void add_word(struct printer *printer, const char *word)
{
    end_piece(printer, stpcpy(begin_piece(printer), word));
}

static void add_label(struct printer *printer, const struct label *label)
{
    if (label->length < PIECE_SIZE) {
        end_piece(printer, mempcpy(begin_piece(printer), label->text, label->length));
    } else {
        flush(printer);
        turn_write(printer->turn, label->text, label->length);
    }
}

struct printer *printer_open(struct turn *turn, const struct labels *labels,
                             const struct location *location)
{
    struct printer *printer = allocate(1, sizeof *printer);
    printer->turn = turn;
    printer->labels = labels;
    printer->json = labels->options->format == DUMP_JSON;
    printer->unannounced = location;
    printer->head_length = (size_t)snprintf(printer->head, sizeof printer->head,
                                            "{\"location\":%" PRIu64 ",\"process\":%" PRIu32
                                            ",\"thread\":%" PRIu32 ",\"time_ns\":",
                                            location->id, location->process, location->thread);
    return printer;
}

void printer_close(struct printer *printer)
{
    flush(printer);
    free(printer->undefined.text);
    free(printer);
}

static void announce(struct printer *printer)
{
    const struct location *location = printer->unannounced;
    char *name = text_escape(location->name, TEXT_TERMINAL);
    char *heading =
        format_text("# location %" PRIu64 ", process %" PRIu32 ", thread %" PRIu32
                    "%s%s\n#       seconds  duration\n",
                    location->id, location->process, location->thread, *name ? ": " : "", name);
    turn_write(printer->turn, heading, strlen(heading));
    free(heading);
    free(name);
    printer->unannounced = NULL;
}

const struct label *printer_label(struct printer *printer, enum definition_kind kind, uint64_t id)
{
    return labels_find(printer->labels, kind, id, &printer->undefined);
}

static char *put_right(char *to, const char *text, size_t length, size_t width)
{
    memset(to, ' ', DURATION_WIDTH);
    return mempcpy(to + width - MIN(length, width), text, length);
}

static char *put_text_head(char *to, uint64_t ns, uint64_t duration_ns, uint64_t depth)
{
    char number[NUMBER_TEXT_SIZE] = "";
    size_t length = (size_t)(put_number(number, ns / 1000000000) - number);
    to = put_right(to, number, length, SECONDS_WIDTH);
    *to++ = '.';
    to = put_digits(to, ns % 1000000000, 9);
    length = duration_ns == NO_DURATION ? 0 : strlen(format_duration(number, duration_ns));
    to = put_right(to, number, length, DURATION_WIDTH);
    size_t indent = 2 + 2 * MIN(depth, MOST_LEVELS);
    to = (char *)memset(to, ' ', indent) + indent;
    return depth > MOST_LEVELS ? stpcpy(put_number(stpcpy(to, "["), depth), "] ") : to;
}

static char *put_json_head(const struct printer *printer, char *to, uint64_t ns,
                           uint64_t duration_ns, uint64_t depth)
{
    to = put_number(mempcpy(to, printer->head, printer->head_length), ns);
    to = put_number(stpcpy(to, ",\"depth\":"), depth);
    if (duration_ns != NO_DURATION)
        to = put_number(stpcpy(to, ",\"duration_ns\":"), duration_ns);
    return stpcpy(to, ",\"event\":\"");
}

/* Begins a piece, and fills it up to the event's name. */
static char *begin_line(struct printer *printer, uint64_t ns, uint64_t duration_ns, uint64_t depth)
{
    if (printer->json)
        return put_json_head(printer, begin_piece(printer), ns, duration_ns, depth);
    if (printer->unannounced)
        announce(printer);
    return put_text_head(begin_piece(printer), ns, duration_ns, depth);
}

void print_call(struct printer *printer, enum call_part part, uint64_t region, uint64_t ns,
                uint64_t duration_ns, uint64_t depth)
{
    char *to = begin_line(printer, ns, duration_ns, depth);
    bool json = printer->json;
    if (json)
        to = stpcpy(stpcpy(to, part == CALL_ENTER ? "enter" : "leave"), "\",\"name\":");
    else if (part == CALL_LEAVE)
        to = stpcpy(to, "} ");
    end_piece(printer, to);
    add_label(printer, printer_label(printer, DEF_REGION, region));
    to = begin_piece(printer);
    if (json)
        *to++ = '}';
    else if (part == CALL_ENTER)
        to = stpcpy(to, " {");
    *to++ = '\n';
    end_piece(printer, to);
}

static void begin_event(struct printer *printer, const char *name, uint64_t ns, uint64_t depth)
{
    bool json = printer->json;
    char *to = stpcpy(begin_line(printer, ns, NO_DURATION, depth), json ? "" : "* ");
    end_piece(printer, stpcpy(stpcpy(to, name), json ? "\"" : ""));
}

static void end_event(struct printer *printer)
{
    add_word(printer, printer->json ? "}\n" : "\n");
}

static void add_key(struct printer *printer, const char *key)
{
    bool json = printer->json;
    char *to = stpcpy(stpcpy(begin_piece(printer), json ? ",\"" : " "), key);
    end_piece(printer, stpcpy(to, json ? "\":" : "="));
}

static void add_name(struct printer *printer, const struct label *label)
{
    const char *quote = printer->json ? "" : "\"";
    add_word(printer, quote);
    add_label(printer, label);
    add_word(printer, quote);
}

static void add_integer(struct printer *printer, uint64_t value, bool is_signed)
{
    char *to = begin_piece(printer);
    bool negative = is_signed && (int64_t)value < 0;
    end_piece(printer, put_number(negative ? stpcpy(to, "-") : to, negative ? -value : value));
}

static void add_nothing(struct printer *printer)
{
    add_word(printer, printer->json ? "null" : "none");
}

/* With the fewest digits that read back as the same number. */
static void add_real(struct printer *printer, double value)
{
    if (printer->json && !isfinite(value)) {
        add_nothing(printer);
        return;
    }
    char *to = begin_piece(printer);
    int length, digits = 15;
    do
        length = sprintf(to, "%.*g", digits++, value);
    while (digits <= 17 && strtod(to, NULL) != value);
    end_piece(printer, to + length);
}

/* NULL if the field is not the id of a definition. */
static const struct label *field_label(struct printer *printer, enum field_type type, uint64_t id)
{
    enum definition_kind kind;
    return field_refers_to(type, &kind) ? printer_label(printer, kind, id) : NULL;
}

static void add_field(struct printer *printer, const struct field *field, uint64_t value)
{
    add_key(printer, field->name);
    const struct label *label = field_label(printer, field->type, value);
    const char *word = field_word(field->type, value), *quote = printer->json ? "\"" : "";
    if (label)
        add_name(printer, label);
    else if (word)
        end_piece(printer, stpcpy(stpcpy(stpcpy(begin_piece(printer), quote), word), quote));
    else if ((field->type == FIELD_U32 && value == OTF2_UNDEFINED_UINT32) ||
             (field->type == FIELD_ROOT && value == OTF2_COLLECTIVE_ROOT_NONE) ||
             (field->type == FIELD_U64 && value == OTF2_UNDEFINED_UINT64) ||
             (field->type == FIELD_I64 && (int64_t)value == OTF2_UNDEFINED_INT64))
        add_nothing(printer);
    else
        add_integer(printer, value, field->type == FIELD_I64);
}

static const struct label *counter_label(struct printer *printer, const struct event *event,
                                         uint32_t index)
{
    const struct definition *member =
        trace_metric_member(printer->labels->trace, event->fields[0], index);
    return printer_label(printer, DEF_MEMBER, member ? member->id : OTF2_UNDEFINED_METRIC_MEMBER);
}

static void print_counters(struct printer *printer, const struct event *event, uint64_t depth)
{
    for (uint32_t i = 0; i < event->count; i++) {
        const struct label *label = counter_label(printer, event, i);
        if (!label->matches && !printer->labels->kind_matches[EVENT_METRIC])
            continue;
        begin_event(printer, event_types[EVENT_METRIC].name, event->ns, depth);
        add_key(printer, "name");
        add_name(printer, label);
        add_key(printer, "value");
        const struct definition *member =
            trace_metric_member(printer->labels->trace, event->fields[0], i);
        if (member && member->member.scale != 1)
            add_real(printer, metric_value(event, i, member));
        else if (event->types[i] == OTF2_TYPE_DOUBLE)
            add_real(printer, event->values[i].floating_point);
        else
            add_integer(printer, event->values[i].unsigned_int, event->types[i] == OTF2_TYPE_INT64);
        end_event(printer);
    }
}

static void add_arguments(struct printer *printer, const struct event *event)
{
    add_key(printer, "arguments");
    add_word(printer, "[");
    for (uint32_t i = 0; i < event->count; i++) {
        add_word(printer, i ? "," : "");
        add_name(printer, printer_label(printer, DEF_STRING, event->arguments[i]));
    }
    add_word(printer, "]");
}

bool printer_wants(struct printer *printer, const struct event *event)
{
    bool wanted = printer->labels->kind_matches[event->kind];
    const struct field *fields = event_types[event->kind].fields;
    for (size_t i = 0; !wanted && fields[i].name; i++) {
        const struct label *label = field_label(printer, fields[i].type, event->fields[i]);
        wanted = label && label->matches;
    }
    for (uint32_t i = 0; !wanted && event->kind == EVENT_METRIC && i < event->count; i++)
        wanted = counter_label(printer, event, i)->matches;
    return wanted;
}

void print_event(struct printer *printer, const struct event *event, uint64_t depth)
{
    const struct event_type *type = &event_types[event->kind];
    if (event->kind == EVENT_METRIC) {
        print_counters(printer, event, depth);
        return;
    }
    if (trace_is_mark(printer->labels->trace, event)) {
        begin_event(printer, "mark", event->ns, depth);
        add_field(printer, &(struct field){FIELD_STRING, "text"}, event->fields[1]);
    } else {
        begin_event(printer, type->name, event->ns, depth);
        for (size_t i = 0; type->fields[i].name; i++)
            add_field(printer, &type->fields[i], event->fields[i]);
    }
    if (event->kind == EVENT_PROGRAM_BEGIN)
        add_arguments(printer, event);
    end_event(printer);
}
