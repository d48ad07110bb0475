/* The report as one JSON object, with a line for each row. */
#include "base/memory.h"
#include "profile/format.h"
#include "report/writer.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_number(FILE *out, const char *key, uint64_t number, bool known)
{
    fprintf(out, known ? "%s%" PRIu64 : "%snull", key, number);
}

static void write_stack(const struct report *report, const struct profile_thread *thread)
{
    fputs(", \"last_stack\": [", report->out);
    for (uint32_t i = thread->last_node; i != PROFILE_NO_NODE; i = thread->nodes[i].parent)
        write_json_text(report->out, i == thread->last_node ? "" : ", ",
                        report->profile->regions[thread->nodes[i].region].name);
    fputc(']', report->out);
}

static void write_threads(const struct report *report, const struct profile_process *process)
{
    FILE *out = report->out;
    const char *separator = "";
    fputs(", \"threads\": [", out);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        const struct profile_thread *thread = &process->threads[i];
        if (!number_set_has(&report->options.selection.threads, thread->number))
            continue;
        struct totals totals = thread_totals(thread);
        fprintf(out, "%s\n  {\"number\": %" PRIu32, separator, thread->number);
        write_json_text(out, ", \"name\": ", thread->name);
        fprintf(out,
                ", \"location\": %" PRIu64 ", \"calls\": %" PRIu64 ", \"time_ns\": %" PRIu64
                ", \"events\": %" PRIu64 ", \"took_signal\": %s",
                thread->location, totals.calls, totals.time_ns, thread->events,
                thread->took_signal ? "true" : "false");
        write_stack(report, thread);
        fputc('}', out);
        separator = ",";
    }
    fputc(']', out);
}

static void write_process(const struct report *report, const struct profile_process *process)
{
    FILE *out = report->out;
    bool measured = !report->profile->from_trace;
    write_number(out, "\n {\"number\": ", process->number, true);
    write_number(out, ", \"pid\": ", process->pid, measured);
    write_json_text(out, ", \"host\": ", process->host);
    write_json_text(out, ", \"command\": ", process->command);
    write_number(out, ", \"start_ns\": ", process->start_ns, !report->profile->undated);
    write_number(out, ", \"wall_ns\": ", process->wall_ns, true);
    write_number(out, ", \"paused_ns\": ", process->paused_ns, true);
    write_number(out, ", \"cost_ns\": ", process->cost_ns, measured);
    write_number(out, ", \"calls\": ", process_totals(report, process).calls, true);
    write_json_text(out, ", \"ending\": ", ending_names[process->ending]);
    fprintf(out, has_ending_code(process) ? ", \"ending_code\": %d" : ", \"ending_code\": null",
            process->ending_code);
    write_number(out, ", \"clock_error_ns\": ", process->clock_error_ns, measured);
    write_number(out, ", \"muted_functions\": ", process->muted_count, measured);
    fputs(", \"notes\": [", out);
    for (uint32_t i = 0; i < process->note_count; i++)
        write_json_text(out, i ? ", " : "", process->notes[i]);
    fputc(']', out);
    write_threads(report, process);
    fputc('}', out);
}

static void begin(struct report *report)
{
    FILE *out = report->out;
    fprintf(out, "{\"format\": \"furrow-report\", \"version\": 1, \"source\": \"%s\"",
            report->profile->from_trace ? "trace" : "profile");
    write_number(out, ", \"ranks\": ", report->profile->ranks, report->profile->ranks > 1);
    if (!report->options.views[VIEW_SUMMARY])
        return;
    fputs(",\n\"processes\": [", out);
    for (uint32_t i = 0; i < report->process_count; i++) {
        fputs(i ? "," : "", out);
        write_process(report, report->processes[i]);
    }
    fputc(']', out);
}

static void begin_section(struct report *report, const struct section *section)
{
    FILE *out = report->out;
    const struct member *one = section->member;
    fputs(section->index ? "," : "", out);
    write_number(out, "\n {\"process\": ", one ? one->process->number : 0, one);
    write_number(out, ", \"thread\": ", one ? one->thread->number : 0, one);
    write_number(out, ", \"time_ns\": ", section->time_ns, true);
}

static void write_rows(struct report *report, const struct sheet *sheet)
{
    FILE *out = report->out;
    char **keys = allocate(sheet->column_count, sizeof *keys);
    for (uint32_t c = 0; c < sheet->column_count; c++)
        keys[c] = sheet->columns[c].key ? text_escape(sheet->columns[c].key, TEXT_JSON) : NULL;
    fprintf(out, ",\n \"%s\": [", sheet->key);
    for (uint32_t i = 0; i < sheet->row_count; i++) {
        const char *separator = i ? ",\n  {" : "\n  {";
        for (uint32_t c = 0; c < sheet->column_count; c++) {
            if (!keys[c])
                continue;
            fprintf(out, "%s%s: ", separator, keys[c]);
            if (cell_is_known(&sheet->columns[c], sheet->order[i]))
                write_value(out, &sheet->columns[c], sheet->order[i], TEXT_JSON);
            else
                fputs("null", out);
            separator = ", ";
        }
        fputc('}', out);
    }
    fputc(']', out);
    for (uint32_t c = 0; c < sheet->column_count; c++)
        free(keys[c]);
    free(keys);
}

const struct writer json_writer = {begin, begin_section, write_rows, ",\n\"sections\": [",
                                   "}",   "]",           "}\n"};
