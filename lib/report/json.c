/* The report as one JSON object, with a line for each row. */
#include "base/text.h"
#include "profile/format.h"
#include "report/writer.h"

#include <inttypes.h>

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
    fputs(", \"notes\": [", out);
    for (uint32_t i = 0; i < process->note_count; i++)
        write_json_text(out, i ? ", " : "", process->notes[i]);
    fputc(']', out);
    write_threads(report, process);
    fputc('}', out);
}

static void begin(const struct report *report)
{
    FILE *out = report->out;
    fprintf(out, "{\"format\": \"furrow-report\", \"version\": 1, \"source\": \"%s\",\n",
            report->profile->from_trace ? "trace" : "profile");
    if (report->options.views[VIEW_SUMMARY]) {
        fputs("\"processes\": [", out);
        for (uint32_t i = 0; i < report->process_count; i++) {
            fputs(i ? "," : "", out);
            write_process(report, report->processes[i]);
        }
        fputs("],\n", out);
    }
    fputs("\"sections\": [", out);
}

static void begin_section(const struct report *report, const struct section *section)
{
    FILE *out = report->out;
    bool one = report->options.per_thread;
    fputs(section->index ? "," : "", out);
    write_number(out, "\n {\"process\": ", one ? section->members->process->number : 0, one);
    write_number(out, ", \"thread\": ", one ? section->members->thread->number : 0, one);
    write_number(out, ", \"time_ns\": ", section->time_ns, true);
}

static void write_row(const struct report *report, const struct table *table, uint32_t index)
{
    FILE *out = report->out;
    const struct row *row = &table->rows[index];
    const struct profile_region *regions = report->profile->regions;
    if (row->region == NO_CALLER) {
        fputs("\n  {\"name\": null, \"file\": null, \"line\": null, \"module\": null", out);
    } else {
        write_json_text(out, "\n  {\"name\": ", regions[row->region].name);
        write_json_text(out, ", \"file\": ", regions[row->region].file);
        write_number(out, ", \"line\": ", regions[row->region].line, true);
        write_json_text(out, ", \"module\": ", regions[row->region].module);
    }
    write_number(out, ", \"region\": ", row->region, row->region != NO_CALLER);
    if (table->view == VIEW_TREE) {
        write_number(out, ", \"parent\": ", row->parent, row->parent != NO_ROW);
        write_number(out, ", \"depth\": ", row->depth, true);
    } else if (table->view == VIEW_CALLERS) {
        write_json_text(out, ", \"callee\": ", regions[table->rows[row->parent].region].name);
        write_number(out, ", \"callee_region\": ", table->rows[row->parent].region, true);
    }
    fprintf(out, ", \"calls\": %" PRIu64 ", \"self_ns\": %" PRIu64 ", \"total_ns\": %" PRIu64 "}",
            row->calls, row->self_ns, row->total_ns);
}

static void write_table(const struct report *report, const struct section *section,
                        const struct table *table)
{
    static const char *const keys[] = {
        [VIEW_FLAT] = "flat", [VIEW_TREE] = "tree", [VIEW_CALLERS] = "callers"};
    (void)section;
    const char *separator = "";
    fprintf(report->out, ",\n \"%s\": [", keys[table->view]);
    for (uint32_t i = 0; i < table->count; i++) {
        if (is_callee(table, &table->rows[i]))
            continue;
        fputs(separator, report->out);
        write_row(report, table, i);
        separator = ",";
    }
    fputc(']', report->out);
}

const struct writer json_writer = {begin, begin_section, write_table, "}", "]}\n"};
