/* Writes the lanes, for share/html/lanes.js to unpack. */
#include "html/lanes.h"
#include "html/page.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define BUSY_STEPS 31
#define UNITS_PER_GRAIN 1024
#define LONGEST_EXACT_NS ((uint64_t)1 << 35)

struct timeline_writer {
    struct page *page;
    const struct lanes *lanes;
    uint32_t *names; /* by the index of a region's definition: the number of its text, plus 1 */
};

/* Five bits a character, lowest first, from '?' on; a sixth bit says that more follow. The one
 * backslash of that range becomes '>', and no '<' can occur. */
static void write_packed(FILE *out, uint64_t number)
{
    do {
        int digit = '?' + (int)(number & 31) + (number > 31 ? 32 : 0);
        putc_unlocked(digit == '\\' ? '>' : digit, out);
    } while (number >>= 5);
}

static uint32_t name_region(struct timeline_writer *writer, uint32_t id)
{
    const struct trace *trace = &writer->lanes->trace;
    const struct definition *region = trace_find(trace, DEF_REGION, id);
    if (!region)
        return page_text(writer->page, "(undefined region)");
    uint32_t *name = &writer->names[region - trace->definitions[DEF_REGION].items];
    if (!*name)
        *name = page_name(writer->page, region->name) + 1;
    return *name - 1;
}

/* Times are rounded where the digits would say little: within blocks, or beyond half a minute. */
static void write_spans(struct timeline_writer *writer, const struct spans *spans)
{
    FILE *out = writer->page->out;
    uint64_t length = spans->count ? spans->items[spans->count - 1].end : 0;
    uint64_t unit = MAX(spans->grain / UNITS_PER_GRAIN, length / LONGEST_EXACT_NS + 1);
    uint64_t ends[SPAN_LEVELS] = {};
    fprintf(out, ",\"unit\":%" PRIu64 ",\"spans\":\"", unit);
    for (uint32_t i = 0; i < spans->count; i++) {
        const struct span *span = &spans->items[i];
        uint64_t start = span->start / unit, end = span->end / unit;
        write_packed(out, 2 * span->depth + (span->calls > 1));
        write_packed(out, start - ends[span->depth]);
        write_packed(out, end - start);
        write_packed(out, name_region(writer, span->region));
        ends[span->depth] = end;
        if (span->calls == 1)
            continue;
        write_packed(out, span->calls);
        write_packed(out, (uint64_t)lround(BUSY_STEPS * (double)span->busy /
                                           (double)MAX(span->end - span->start, 1)));
    }
    fputc('"', out);
}

static void write_marks(struct timeline_writer *writer, const struct sample *marks)
{
    fputs(",\"marks\":[", writer->page->out);
    for (uint32_t i = 0; i < marks->count; i++) {
        uint64_t id = marks->items[i].value;
        const char *text = id == MARK_PAUSE    ? "recording stops"
                           : id == MARK_RESUME ? "recording resumes"
                                               : trace_name(&writer->lanes->trace, DEF_STRING, id);
        fprintf(writer->page->out, "%s[%" PRIu64 ",%u]", i ? "," : "", marks->items[i].ns,
                page_text(writer->page, text));
    }
    fputc(']', writer->page->out);
}

/* Steps of [time, value], with the range if that is more. A running total becomes its rate. */
static void write_readings(FILE *out, const struct readings *readings, bool accumulates)
{
    for (uint32_t i = 0; i < readings->count; i++) {
        const struct reading_point *point = &readings->items[i];
        double value = point->value;
        if (accumulates && i + 1 < readings->count)
            value = (point[1].value - value) * 1e9 / (double)MAX(point[1].ns - point->ns, 1);
        else if (accumulates)
            value = 0;
        fprintf(out, "%s[%" PRIu64 ",%.6g", i ? "," : "", point->ns, isfinite(value) ? value : 0);
        if (!accumulates && point->least < point->greatest)
            fprintf(out, ",%.4g,%.4g", point->least, point->greatest);
        fputc(']', out);
    }
}

static void write_lane(struct timeline_writer *writer, const struct lane *lane)
{
    struct page *page = writer->page;
    const struct location *location = lane->location;
    fprintf(page->out, "{\"process\":%u,\"thread\":%u,\"name\":%u,\"isNamed\":%d",
            location->process, location->thread, page_text(page, location->name),
            location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM ||
                location->type == OTF2_LOCATION_TYPE_METRIC);
    write_spans(writer, &lane->spans);
    write_marks(writer, &lane->marks);
    fputs(",\"counters\":[", page->out);
    for (uint32_t i = 0; i < lane->counter_count; i++) {
        const struct definition *member = lane->counters[i].member;
        fprintf(page->out, "%s{\"name\":%u,\"isRate\":%d,\"points\":[", i ? "," : "",
                page_text(page, member->name), member->member.accumulates);
        write_readings(page->out, &lane->counters[i].readings, member->member.accumulates);
        fputs("]}", page->out);
    }
    fputs("]}", page->out);
}

static void write_messages(FILE *out, const struct sample *messages)
{
    fputs("\"messages\":\"", out);
    for (uint32_t i = 0; i < messages->count; i++) {
        const struct pick *it = &messages->items[i];
        const uint64_t fields[] = {it->from, it->to, it->ns, it->end_ns, it->value};
        for (size_t f = 0; f < COUNT_OF(fields); f++)
            write_packed(out, fields[f]);
    }
    fputc('"', out);
}

static void note_thinning(struct page *page, const struct lanes *lanes)
{
    uint64_t grain = 0;
    bool is_too_deep = false, lacks_counters = false, lacks_marks = false, lacks_readings = false;
    for (const struct lane *lane = lanes->items; lane < lanes->items + lanes->count; lane++) {
        grain = MAX(grain, lane->spans.grain);
        is_too_deep |= lane->is_too_deep;
        lacks_counters |= lane->lacks_counters;
        lacks_marks |= lane->marks.shift > 0;
        for (uint32_t i = 0; i < lane->counter_count; i++)
            lacks_readings |= lane->counters[i].readings.shift > 0;
    }
    if (lanes->count < lanes->wanted)
        page_note(page, "The timeline shows %s of %s threads; --rank and --thread choose others.",
                  format_count(NUMBER_TEXT, lanes->count),
                  format_count(NUMBER_TEXT, lanes->wanted));
    if (grain)
        page_note(page,
                  "The timeline merges neighbouring calls of up to %s into blocks, named after "
                  "their main function. Fewer ranks (--rank) get more detail.",
                  format_duration(NUMBER_TEXT, grain));
    if (lanes->messages.shift)
        page_note(page, "The timeline shows a sample of %s of its %s messages.",
                  format_count(NUMBER_TEXT, lanes->messages.count),
                  format_count(NUMBER_TEXT, lanes->messages.seen));
    if (is_too_deep)
        page_note(page, "The timeline leaves out calls that are more than %d deep.", SPAN_LEVELS);
    if (lacks_marks)
        page_note(page, "The timeline shows a sample of the marks.");
    if (lacks_readings)
        page_note(page, "The timeline merges neighbouring readings of counters.");
    if (lacks_counters)
        page_note(page, "The timeline shows only the first %d counters of a thread.",
                  LANE_COUNTERS);
}

bool page_add_timeline(struct page *page, const struct profile *profile, const char *anchor_path,
                       const struct selection *selection, struct error *error)
{
    uint64_t clock_error_ns = 0;
    for (uint32_t i = 0; i < profile->process_count; i++)
        clock_error_ns = MAX(clock_error_ns, 2 * profile->processes[i].clock_error_ns);
    struct lanes lanes;
    bool is_whole = lanes_read(&lanes, anchor_path, selection, clock_error_ns, error);
    struct timeline_writer writer = {
        page, &lanes, allocate(lanes.trace.definitions[DEF_REGION].count, sizeof *writer.names)};
    fprintf(page->out, ",\n\"timeline\":{\"busySteps\":%d,\"lanes\":[", BUSY_STEPS);
    for (uint32_t i = 0; i < lanes.count; i++) {
        fputs(i ? ",\n" : "", page->out);
        write_lane(&writer, &lanes.items[i]);
    }
    fputs("],\n", page->out);
    write_messages(page->out, &lanes.messages);
    fputc('}', page->out);
    if (lanes.count)
        note_thinning(page, &lanes);
    free(writer.names);
    lanes_free(&lanes);
    return is_whole;
}
