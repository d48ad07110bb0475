/* One view of the report as one table. What is unknown or does not apply is an empty cell. */
#include "base/text.h"
#include "profile/format.h"
#include "report/writer.h"

#include <inttypes.h>

static void write_number(FILE *out, uint64_t number, bool known)
{
    fprintf(out, known ? "%" PRIu64 "," : ",", number);
}

static void write_text(FILE *out, const char *text)
{
    text_write(out, text, TEXT_CSV);
    fputc(',', out);
}

static void write_process(const struct report *report, const struct profile_process *process)
{
    FILE *out = report->out;
    write_number(out, process->number, true);
    write_text(out, process->host);
    write_text(out, process->command);
    write_number(out, process->thread_count, true);
    write_number(out, process_totals(report, process).calls, true);
    write_number(out, process->wall_ns, true);
    write_number(out, process->paused_ns, true);
    write_number(out, process->cost_ns, !report->profile->from_trace);
    write_text(out, ending_names[process->ending]);
    fprintf(out, has_ending_code(process) ? "%d," : ",", process->ending_code);
    fprintf(out, "%" PRIu32 "\n", process->note_count);
}

static void begin(const struct report *report)
{
    const bool *views = report->options.views;
    if (views[VIEW_SUMMARY]) {
        fputs("process,host,command,threads,calls,wall_ns,paused_ns,cost_ns,ending,ending_code,"
              "notes\n",
              report->out);
        for (uint32_t i = 0; i < report->process_count; i++)
            write_process(report, report->processes[i]);
        return;
    }
    fprintf(report->out, "%s%sname,file,line,module,calls,self_ns,total_ns\n",
            report->options.per_thread ? "process,thread," : "",
            views[VIEW_TREE]      ? "id,parent,depth,"
            : views[VIEW_CALLERS] ? "callee,"
                                  : "");
}

static void write_row(const struct report *report, const struct table *table, uint32_t index)
{
    FILE *out = report->out;
    const struct row *row = &table->rows[index];
    const struct profile_region *regions = report->profile->regions;
    if (table->view == VIEW_TREE) {
        write_number(out, index, true);
        write_number(out, row->parent, row->parent != NO_ROW);
        write_number(out, row->depth, true);
    } else if (table->view == VIEW_CALLERS) {
        write_text(out, regions[table->rows[row->parent].region].name);
    }
    if (row->region == NO_CALLER) {
        fputs(",,,,", out);
    } else {
        write_text(out, regions[row->region].name);
        write_text(out, regions[row->region].file);
        write_number(out, regions[row->region].line, regions[row->region].line != 0);
        write_text(out, regions[row->region].module);
    }
    fprintf(out, "%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", row->calls, row->self_ns, row->total_ns);
}

static void write_table(const struct report *report, const struct section *section,
                        const struct table *table)
{
    for (uint32_t i = 0; i < table->count; i++) {
        if (is_callee(table, &table->rows[i]))
            continue;
        if (report->options.per_thread) {
            write_number(report->out, section->members->process->number, true);
            write_number(report->out, section->members->thread->number, true);
        }
        write_row(report, table, i);
    }
}

const struct writer csv_writer = {begin, NULL, write_table, "", ""};
