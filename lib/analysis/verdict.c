/* What `furrow check` prints. */
#include "analysis/check.h"

#include "base/text.h"

#include <inttypes.h>

static const struct {
    const char *name, *sentence;
} wordings[] = {
#define FAULT(id, name, sentence) {name, sentence},
#include "analysis/faults.def"
#undef FAULT
};

static void write_fault(FILE *out, enum fault_kind kind, const struct fault *fault)
{
    fputs(wordings[kind].sentence, out);
    if (fault->count > 1)
        fprintf(out, " (%s times), for example", format_count(NUMBER_TEXT, fault->count));
    fputs(":\n  ", out);
    if (fault->has_location)
        fprintf(out, "process %u, thread %u (location %" PRIu64 ")", fault->process, fault->thread,
                fault->location);
    if (fault->has_time)
        fprintf(out, " at %" PRIu64 ".%09" PRIu64 " s", fault->ns / 1000000000,
                fault->ns % 1000000000);
    fputs(fault->has_location ? ": " : "", out);
    text_write(out, fault->detail, TEXT_TERMINAL);
    fputc('\n', out);
}

static void write_count(FILE *out, const char *before, uint64_t count, const char *noun)
{
    fprintf(out, "%s%s %s%s", before, format_count(NUMBER_TEXT, count), noun,
            count == 1 ? "" : "s");
}

void verdict_write_text(FILE *out, const struct verdict *verdict)
{
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++)
        if (verdict->faults[kind].count)
            write_fault(out, kind, &verdict->faults[kind]);
    if (verdict->fault_kinds)
        write_count(out, "\n", verdict->fault_kinds, "kind");
    write_count(out, verdict->fault_kinds ? " of fault in " : "No faults in ", verdict->events,
                "event");
    write_count(out, " of ", verdict->locations, "location");
    if (verdict->messages || verdict->collectives) {
        write_count(out, ", with ", verdict->messages, "message");
        write_count(out, " and ", verdict->collectives, "collective");
    }
    fputs(".\n", out);
    if (verdict->lacks_messages)
        fputs("The trace declares that it lacks messages, so none were paired.\n", out);
    if (verdict->cut_short)
        fputs("The run was cut short, so communication and threads may be unfinished.\n", out);
    if (verdict->clock_error_ns && !verdict->lacks_messages)
        fprintf(out, "Clocks were allowed to differ by up to %s.\n",
                format_duration(NUMBER_TEXT, verdict->clock_error_ns));
}

static void write_json_fault(FILE *out, enum fault_kind kind, const struct fault *fault)
{
    fprintf(out, "\n{\"kind\":\"%s\",\"sentence\":\"%s\",\"count\":%" PRIu64, wordings[kind].name,
            wordings[kind].sentence, fault->count);
    if (fault->has_location)
        fprintf(out, ",\"location\":%" PRIu64 ",\"process\":%u,\"thread\":%u", fault->location,
                fault->process, fault->thread);
    if (fault->has_time)
        fprintf(out, ",\"time_ns\":%" PRIu64, fault->ns);
    write_json_text(out, ",\"detail\":", fault->detail);
    fputc('}', out);
}

void verdict_write_json(FILE *out, const struct verdict *verdict)
{
    fprintf(out,
            "{\"locations\":%" PRIu64 ",\"events\":%" PRIu64 ",\"messages\":%" PRIu64
            ",\"collectives\":%" PRIu64 ",\"clock_error_ns\":%" PRIu64
            ",\"cut_short\":%s,\"communication_complete\":%s,\"faults\":[",
            verdict->locations, verdict->events, verdict->messages, verdict->collectives,
            verdict->clock_error_ns, verdict->cut_short ? "true" : "false",
            verdict->lacks_messages ? "false" : "true");
    const char *separator = "";
    for (enum fault_kind kind = 0; kind < FAULT_KIND_COUNT; kind++) {
        if (!verdict->faults[kind].count)
            continue;
        fputs(separator, out);
        write_json_fault(out, kind, &verdict->faults[kind]);
        separator = ",";
    }
    fputs("]}\n", out);
}
