/* The comparison for people: on a terminal, or as Markdown. */
#include "report/diff.h"

#include "base/memory.h"
#include "report/fit.h"
#include "report/writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DEFAULT_TOP 10
#define MARKDOWN_NAME_WIDTH 120

enum { CELL_BEFORE, CELL_AFTER, CELL_CHANGE, CELL_SHARE, CELL_MARGIN, CELLS };
typedef char cells[CELLS][PHRASE_SIZE];

struct printer {
    const struct diff *diff;
    struct report report; /* for its paragraphs */
    bool is_markdown;
    uint32_t cell_count; /* the margin needs several runs */
};

/* A code span, in which nothing is markup, a link or a mention. Only a table's bars need care. */
static void write_code(FILE *out, const char *text)
{
    size_t fence = 1;
    for (size_t i = 0, run = 0; text[i]; i++) {
        run = text[i] == '`' ? run + 1 : 0;
        fence = MAX(fence, run + 1);
    }
    char *ticks = memset(allocate(fence + 1, 1), '`', fence);
    const char *pad = fence > 1 || !*text ? " " : "";
    fprintf(out, "%s%s", ticks, pad);
    for (const char *at = text; *at; at++) {
        if (*at != '|')
            fputc(*at, out);
        else /* parsers disagree about a bar behind two backslashes */
            fputs(at > text && at[-1] == '\\' ? "\\x7c" : "\\|", out);
    }
    fprintf(out, "%s%s", pad, ticks);
    free(ticks);
}

/* Takes `text`, which is safe for a terminal. */
static void write_users_text(const struct printer *printer, char *text)
{
    if (printer->is_markdown)
        write_code(printer->report.out, text);
    else
        fputs(text, printer->report.out);
    free(text);
}

static void write_fact(const struct printer *printer, const char *label, const char *text,
                       bool is_users)
{
    FILE *out = printer->report.out;
    if (!printer->is_markdown) {
        write_paragraph(&printer->report, label, LABEL_WIDTH, "%s", text);
        return;
    }
    fprintf(out, "- **%s:** ", label);
    if (is_users)
        write_users_text(printer, text_escape(text, TEXT_TERMINAL));
    else
        fputs(text, out);
    fputc('\n', out);
}

static void format_figure(char *cell, const char *sign, uint32_t figure, double value)
{
    uint64_t whole = (uint64_t)fmin(fabs(value) + 0.5, 1e19);
    if (figure <= FIGURE_TOTAL)
        snprintf(cell, PHRASE_SIZE, "%s%s", sign, format_duration(NUMBER_TEXT, whole));
    else if (figure == FIGURE_BYTES)
        snprintf(cell, PHRASE_SIZE, "%s%s", sign, format_bytes(NUMBER_TEXT, whole));
    else if (whole < 100)
        snprintf(cell, PHRASE_SIZE, "%s%.3g", sign, fabs(value));
    else
        snprintf(cell, PHRASE_SIZE, "%s%s", sign, format_count(NUMBER_TEXT, whole));
}

static void format_change(cells row, const struct change *change)
{
    static const char *const words[] = {[STATUS_SAME] = "same",
                                        [STATUS_NOISE] = "noise",
                                        [STATUS_CHANGED] = "",
                                        [STATUS_NEW] = "new",
                                        [STATUS_VANISHED] = "vanished"};
    const char *sign = change->change < 0 ? "-" : change->change > 0 ? "+" : "";
    format_figure(row[CELL_BEFORE], "", change->figure, change->before);
    format_figure(row[CELL_AFTER], "", change->figure, change->after);
    format_figure(row[CELL_CHANGE], sign, change->figure, change->change);
    format_figure(row[CELL_MARGIN], "", change->figure, change->margin);
    if (change->status == STATUS_CHANGED && isfinite(change->percent))
        snprintf(row[CELL_SHARE], PHRASE_SIZE, "%+.*f%%", change->percent < 999, change->percent);
    else
        stpcpy(row[CELL_SHARE], words[change->status]);
}

static char *label_of(const struct diff *diff, const struct change *change, size_t room)
{
    static const char *const wholes[] = {"recorded time", "wall time", "calls", "bytes"};
    if (change->view == DIFF_FUNCTIONS)
        return fit_name(text_escape(diff_name(diff, change->view, change->row), TEXT_TERMINAL),
                        room);
    char *text = change->view == DIFF_PATHS ? diff_path(diff, change->row, " > ")
                 : change->figure < FIGURE_FIRST_COUNTER
                     ? copy_text(wholes[change->figure])
                     : copy_text(keys_get(&diff->counters, change->figure - FIGURE_FIRST_COUNTER));
    char *label = text_escape(text, TEXT_TERMINAL);
    free(text);
    return fit_end(text_width(label) > room ? bare_name(label) : label, room);
}

/* Up to where the label goes. Returns the room that is left for it. */
static size_t write_cells(const struct printer *printer, cells row, const int *widths)
{
    size_t used = 2;
    for (uint32_t c = 0; c < printer->cell_count; c++) {
        fprintf(printer->report.out, printer->is_markdown ? "| %*s " : "  %*s", widths[c], row[c]);
        used += 2 + widths[c];
    }
    fputs(printer->is_markdown ? "| " : "  ", printer->report.out);
    size_t width = printer->report.options.width;
    return printer->is_markdown ? MARKDOWN_NAME_WIDTH : MAX(width, used + LEAST_NAME_WIDTH) - used;
}

static void write_rows(const struct printer *printer, const char *heading,
                       const struct change *changes, uint32_t count)
{
    FILE *out = printer->report.out;
    const char *end = printer->is_markdown ? " |\n" : "\n";
    cells row, headings = {"Before", "After", "Change", "%", "+/-"};
    int widths[CELLS] = {8, 8, 9, 8, 8};
    for (uint32_t i = 0; i < count; i++) {
        format_change(row, &changes[i]);
        for (uint32_t c = 0; c < CELLS; c++)
            widths[c] = MAX(widths[c], (int)strlen(row[c]));
    }
    write_cells(printer, headings, widths);
    fprintf(out, "%s%s", heading, end);
    for (uint32_t c = 0; printer->is_markdown && c <= printer->cell_count; c++)
        fputs(c < printer->cell_count ? "|--:" : "|:--|\n", out);
    for (uint32_t i = 0; i < count; i++) {
        format_change(row, &changes[i]);
        size_t room = write_cells(printer, row, widths);
        write_users_text(printer, label_of(printer->diff, &changes[i], room));
        fputs(end, out);
    }
}

/* Frees the changes. `counter` ends the title, unless it is NULL. */
static void write_table(const struct printer *printer, const char *title, const char *counter,
                        struct changes changes, uint32_t top)
{
    static const char *const headings[] = {"Figure", "Function", "Call path"};
    FILE *out = printer->report.out;
    if (changes.count) {
        fprintf(out, printer->is_markdown ? "\n### %s" : "\n%s", title);
        if (counter)
            write_users_text(printer, text_escape(counter, TEXT_TERMINAL));
        fputs(printer->is_markdown ? "\n\n" : "\n", out);
        write_rows(printer, headings[changes.items[changes.count - 1].view], changes.items,
                   MIN(top, changes.count));
    }
    if (top < changes.count)
        fprintf(out, "%s... and %s more; --top N shows them\n", printer->is_markdown ? "\n" : "  ",
                format_count(NUMBER_TEXT, changes.count - top));
    free(changes.items);
}

/* `statuses` has a bit for each that is wanted. */
static void write_ranking(const struct printer *printer, const char *title, enum diff_view view,
                          uint32_t figure, unsigned statuses)
{
    const struct diff *diff = printer->diff;
    struct changes all = diff_changes(diff, view, figure), kept = {all.items, 0};
    for (uint32_t i = 0; i < all.count; i++)
        if (statuses >> all.items[i].status & 1)
            kept.items[kept.count++] = all.items[i];
    const char *counter = figure < FIGURE_FIRST_COUNTER
                              ? NULL
                              : keys_get(&diff->counters, figure - FIGURE_FIRST_COUNTER);
    write_table(printer, title, counter, kept, diff->options.top ? diff->options.top : DEFAULT_TOP);
}

static void write_rankings(const struct printer *printer)
{
    const unsigned real = 1U << STATUS_CHANGED | 1U << STATUS_NEW | 1U << STATUS_VANISHED;
    write_ranking(printer, "Functions by change in self time", DIFF_FUNCTIONS, FIGURE_SELF, real);
    write_ranking(printer, "Call paths by change in total time", DIFF_PATHS, FIGURE_TOTAL, real);
    write_ranking(printer, "Functions by change in calls", DIFF_FUNCTIONS, FIGURE_CALLS, real);
    write_ranking(printer, "Functions by change in bytes", DIFF_FUNCTIONS, FIGURE_BYTES, real);
    for (uint32_t f = FIGURE_FIRST_COUNTER; f < diff_figure_count(printer->diff); f++)
        write_ranking(printer, "Functions by change in self ", DIFF_FUNCTIONS, f, real);
    write_ranking(printer, "New functions by total time", DIFF_FUNCTIONS, FIGURE_TOTAL,
                  1U << STATUS_NEW);
    write_ranking(printer, "Vanished functions by total time", DIFF_FUNCTIONS, FIGURE_TOTAL,
                  1U << STATUS_VANISHED);
    write_ranking(printer, "Within the noise, by change in self time", DIFF_FUNCTIONS, FIGURE_SELF,
                  1U << STATUS_NOISE);
}

static void write_whole_run(const struct printer *printer)
{
    struct changes whole = {};
    for (uint32_t figure = 0; figure < diff_figure_count(printer->diff); figure++) {
        struct changes one = diff_changes(printer->diff, DIFF_RUN, figure);
        if (one.count)
            *APPEND(whole.items, whole.count) = *one.items;
        free(one.items);
    }
    write_table(printer, "The whole run", NULL, whole, UINT32_MAX);
}

static void write_facts(const struct printer *printer)
{
    const struct diff *diff = printer->diff;
    bool has_ranks = false;
    for (uint32_t i = 0; i < diff->run_count; i++) {
        uint32_t ranks = diff_run_ranks(&diff->runs[i]);
        char *text = format_text(ranks > 1 ? "%s (%u ranks)" : "%s", diff->runs[i].name, ranks);
        write_fact(printer, diff->runs[i].side == BEFORE ? "Before" : "After", text, true);
        free(text);
        has_ranks |= ranks > 1;
    }
    if (has_ranks)
        write_fact(printer, "Ranks",
                   diff->options.sums ? "figures are sums over the ranks"
                                      : "figures are those of the mean rank; --sum adds them up",
                   false);
    write_fact(printer, "Noise",
               diff->run_count > SIDE_COUNT
                   ? "figures are means over the runs; +/- is the change's 95% confidence interval"
                   : "unknown; give several runs a side to tell change from noise",
               false);
    for (uint32_t i = 0; i < diff->note_count; i++)
        write_fact(printer, "Note", diff->notes[i], true);
}

static void write_verdict(const struct printer *printer)
{
    struct changes regressions = diff_regressions(printer->diff);
    char *verdict = format_text(
        "%s above %g%%",
        regressions.count ? format_counted(PHRASE, regressions.count, "regression", "regressions")
                          : "no regression",
        printer->diff->options.fail_above);
    write_fact(printer, "Verdict", verdict, false);
    free(verdict);
    write_table(printer, "Regressions by change in total time", NULL, regressions, UINT32_MAX);
}

void diff_write_text(FILE *out, const struct diff *diff)
{
    uint32_t width = diff->options.width ? diff->options.width : UINT32_MAX;
    struct printer printer = {diff,
                              {.out = out, .options.width = width},
                              diff->options.format == DIFF_MARKDOWN,
                              diff->run_count > SIDE_COUNT ? CELLS : CELL_MARGIN};
    write_facts(&printer);
    if (diff->options.fail_above >= 0)
        write_verdict(&printer);
    write_whole_run(&printer);
    write_rankings(&printer);
}
