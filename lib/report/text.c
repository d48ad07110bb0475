/* The report as text: plain ASCII but for users' names, so that it survives any terminal. */
#include "base/text.h"
#include "base/memory.h"
#include "report/fit.h"
#include "report/writer.h"

#include <stdarg.h>
#include <stdlib.h>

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

void write_if_known(const struct report *report, const char *label, char *text)
{
    if (*text)
        write_paragraph(report, label, LABEL_WIDTH, "%s", text);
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
        snprintf(buffer, PHRASE_SIZE, "%s %u, thread %u", process_noun(report, member->process),
                 member->process->number, member->thread->number);
    else
        snprintf(buffer, PHRASE_SIZE, "thread %u", member->thread->number);
    return buffer;
}

void begin_block(struct report *report)
{
    fputs(report->has_text ? "\n" : "", report->out);
    report->has_text = true;
}

/* What a table's marks mean is said once, with or without the summary. */
static void begin(struct report *report)
{
    const bool *views = report->options.views;
    bool has_muting = report->muted_count && (views[VIEW_SUMMARY] || has_call_views(report));
    bool has_counters = views[VIEW_COUNTERS] && report->quantities.count > QUANTITY_FIRST_COUNTER;
    if (views[VIEW_SUMMARY]) {
        write_summary(report);
    } else if (views[VIEW_JOB]) {
        struct report brief = *report;
        brief.overview = !report->options.all;
        write_summary(&brief);
    }
    if (has_muting)
        write_muting(report);
    if (has_counters)
        write_quantity_lines(report);
    if (views[VIEW_SUMMARY])
        write_stacks(report);
    report->has_text = views[VIEW_SUMMARY] || views[VIEW_JOB] || has_muting || has_counters;
}

static void begin_section(struct report *report, const struct section *section)
{
    if (!section->member)
        return;
    const char *name = section->member->thread->name;
    begin_block(report);
    write_paragraph(report, "==", 3, *name ? "%s (%s) ==" : "%s%s ==",
                    format_member(PHRASE, report, section->member), name);
}

const struct writer text_writer = {begin, begin_section, write_text_sheet, "", "", "", ""};
