/* The report as text: plain ASCII but for users' names, so that it survives any terminal. */
#include "base/text.h"
#include "base/memory.h"
#include "report/fit.h"
#include "report/labels.h"
#include "report/writer.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define LEAST_NAME_WIDTH 16
#define PER_CALL_FROM_WIDTH 90
#define MOST_LEVELS 32

void write_paragraph(const struct report *report, const char *label, size_t indent,
                     const char *format, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *escaped = text_escape(must(length < 0 ? NULL : text), TEXT_TERMINAL);
    fprintf(report->out, "%-*s", (int)indent, label);
    write_wrapped(report->out, escaped, indent, report->options.width);
    free(escaped);
    free(text);
}

char *format_counted(char buffer[PHRASE_SIZE], uint64_t count, const char *one, const char *many)
{
    snprintf(buffer, PHRASE_SIZE, "%s %s", format_count(NUMBER_TEXT, count),
             count == 1 ? one : many);
    return buffer;
}

char *format_member(char buffer[PHRASE_SIZE], const struct report *report,
                    const struct member *member)
{
    if (report->profile->process_count > 1)
        snprintf(buffer, PHRASE_SIZE, "process %u, thread %u", member->process->number,
                 member->thread->number);
    else
        snprintf(buffer, PHRASE_SIZE, "thread %u", member->thread->number);
    return buffer;
}

static double percent_of(const struct section *section, uint64_t ns)
{
    return section->time_ns ? 100.0 * (double)ns / (double)section->time_ns : 0;
}

static void begin(const struct report *report)
{
    if (report->options.views[VIEW_SUMMARY]) {
        write_summary(report);
        write_stacks(report);
    }
}

static void begin_section(const struct report *report, const struct section *section)
{
    if (section->index || report->options.views[VIEW_SUMMARY])
        fputc('\n', report->out);
    if (!report->options.per_thread)
        return;
    const char *name = section->members->thread->name;
    write_paragraph(report, "==", 3, *name ? "%s (%s) ==" : "%s%s ==",
                    format_member(PHRASE, report, section->members), name);
    fputc('\n', report->out);
}

static void write_title(const struct report *report, const struct section *section,
                        const struct table *table)
{
    static const char *const titles[] = {
        [VIEW_FLAT] = "Flat profile", [VIEW_TREE] = "Call tree", [VIEW_CALLERS] = "Callers"};
    static const char *const sorts[] = {"self time", "total time", "calls", "name"};
    bool folded = table->view == VIEW_TREE && section->folded;
    char threads[PHRASE_SIZE] = "";
    if (section->member_count > 1)
        snprintf(threads, sizeof threads, ", summed over %s threads",
                 format_count(NUMBER_TEXT, section->member_count));
    write_paragraph(report, "", 0, "%s by %s%s (100%% is %s%s)", titles[table->view],
                    sorts[table->sort], folded ? ", direct recursion folded" : "",
                    format_duration(NUMBER_TEXT, section->time_ns), threads);
}

/* The columns ahead of the name. */
struct layout {
    int calls_width;
    bool flat, per_call;
};

static struct layout lay_out(const struct report *report, const struct table *table)
{
    uint64_t most_calls = 0;
    for (uint32_t i = 0; i < table->count; i++)
        most_calls = MAX(most_calls, table->rows[i].calls);
    size_t calls_width = strlen(format_count(NUMBER_TEXT, most_calls));
    bool flat = table->view == VIEW_FLAT;
    return (struct layout){(int)MAX(calls_width, strlen("Calls")), flat,
                           flat && report->options.width >= PER_CALL_FROM_WIDTH};
}

struct cells {
    const char *self, *total, *percent, *calls, *per_call;
};

/* Returns the columns that are left for the name. */
static size_t write_cells(const struct report *report, const struct layout *layout,
                          const struct cells *cells)
{
    int used = fprintf(report->out, "%9s %6s %9s  %*s  ", layout->flat ? cells->self : cells->total,
                       cells->percent, layout->flat ? cells->total : cells->self,
                       layout->calls_width, cells->calls);
    if (layout->per_call)
        used += fprintf(report->out, "%9s  ", cells->per_call);
    return (size_t)MAX((int64_t)report->options.width - used, LEAST_NAME_WIDTH);
}

/* Indentation takes at most a third of the room: deeper rows start again, behind their depth. */
static size_t write_indent(FILE *out, uint32_t depth, size_t room)
{
    uint32_t levels = (uint32_t)MIN(room / 6, MOST_LEVELS);
    char guide[2 * MOST_LEVELS + NUMBER_TEXT_SIZE], *end = guide;
    if (depth > levels) {
        end += sprintf(guide, "[%u] ", depth);
        depth = (depth - 1) % levels;
    }
    for (uint32_t i = 0; i < depth; i++)
        end = stpcpy(end, i % 2 ? "| " : "  ");
    return fwrite(guide, 1, (size_t)(end - guide), out);
}

static void write_name(const struct report *report, const struct table *table,
                       const struct row *row, size_t room)
{
    if (table->view == VIEW_CALLERS && row->depth)
        room -= fwrite("  from ", 1, strlen("  from "), report->out);
    else
        room -= write_indent(report->out, row->depth, room);
    room = MAX(room, LEAST_NAME_WIDTH - strlen("  from "));
    char *label = row->region == NO_CALLER ? fit_start(copy_text("(no recorded caller)"), room)
                                           : region_label(&report->profile->regions[row->region],
                                                          report->places[row->region], room);
    fprintf(report->out, "%s\n", label);
    free(label);
}

static void write_rows(const struct report *report, const struct section *section,
                       const struct table *table)
{
    struct layout layout = lay_out(report, table);
    write_cells(report, &layout, &(struct cells){"Self", "Total", "%", "Calls", "Self/call"});
    fputs("Function\n", report->out);
    for (const struct row *row = table->rows; row < table->rows + table->count; row++) {
        char percent[NUMBER_TEXT_SIZE];
        snprintf(percent, sizeof percent, "%.1f",
                 percent_of(section, layout.flat ? row->self_ns : row->total_ns));
        struct cells cells = {
            format_duration(NUMBER_TEXT, row->self_ns), format_duration(NUMBER_TEXT, row->total_ns),
            percent, format_count(NUMBER_TEXT, row->calls),
            row->calls ? format_duration(NUMBER_TEXT, row->self_ns / row->calls) : ""};
        write_name(report, table, row, write_cells(report, &layout, &cells));
    }
}

static void write_left_out(const struct report *report, const struct section *section,
                           const struct table *table)
{
    static const char *const nouns[][3] = {
        [VIEW_FLAT] = {"more function", "more functions", "; --flat shows all"},
        [VIEW_TREE] = {"more call path", "more call paths", "; --tree shows all"},
        [VIEW_CALLERS] = {"more caller", "more callers", ""}};
    const char *const *noun = nouns[table->view];
    write_paragraph(report, "  ...", 6, "%s with %s of self time (%.1f%%)%s",
                    format_counted(PHRASE, table->left_out, noun[0], noun[1]),
                    format_duration(NUMBER_TEXT, table->left_out_self_ns),
                    percent_of(section, table->left_out_self_ns), report->overview ? noun[2] : "");
}

static bool is_first_table(const struct report *report, const struct table *table)
{
    for (enum report_view view = VIEW_FLAT; view < table->view; view++)
        if (report->options.views[view])
            return false;
    return true;
}

static void write_table(const struct report *report, const struct section *section,
                        const struct table *table)
{
    bool first = is_first_table(report, table);
    if (!table->count && !table->left_out) {
        bool searched = report->options.selection.pattern || table->view == VIEW_CALLERS;
        if (first || table->view == VIEW_CALLERS)
            fputs(searched ? "No call matches.\n" : "No calls were recorded.\n", report->out);
        return;
    }
    fputs(first ? "" : "\n", report->out);
    write_title(report, section, table);
    write_rows(report, section, table);
    if (table->left_out)
        write_left_out(report, section, table);
}

const struct writer text_writer = {begin, begin_section, write_table, "", ""};
