/* A sheet as text. Columns that do not fit the width go on in further tables of the same rows. */
#include "base/memory.h"
#include "base/text.h"
#include "report/fit.h"
#include "report/writer.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define WANTED_NAME_WIDTH 24
#define MOST_TEXT_WIDTH 24
#define MOST_GROUP_WIDTH 40

/* A column that has a heading. Its width includes the gap before it. */
struct slot {
    const struct column *column;
    size_t width;
};

static char *format_brief(uint64_t number)
{
    double scaled = (double)number;
    const char *prefix = " kMGTPE";
    for (; scaled >= 999.5; prefix++)
        scaled /= 1000;
    return number < 1000 ? format_text("%" PRIu64, number)
                         : format_text("%.*f%c", scaled < 9.95, scaled, *prefix);
}

static char *format_real(double value)
{
    if (value >= 1000 && value < 1e15)
        return copy_text(format_count(NUMBER_TEXT, (uint64_t)(value + 0.5)));
    return format_text("%.4g", value);
}

static char *format_value(enum cell_type type, const void *value)
{
    const uint64_t *integer = value;
    const double *real = value;
    switch (type) {
    case CELL_ID:
        return format_text("%" PRIu64, *integer);
    case CELL_COUNT:
        return copy_text(format_count(NUMBER_TEXT, *integer));
    case CELL_NS:
        return copy_text(format_duration(NUMBER_TEXT, *integer));
    case CELL_BYTES:
        return copy_text(format_bytes(NUMBER_TEXT, *integer));
    case CELL_BRIEF:
        return format_brief(*integer);
    case CELL_PERCENT:
        return format_text("%.1f", *real);
    case CELL_RATIO:
        return format_text("%.2f", *real);
    case CELL_REAL:
        return format_real(*real);
    case CELL_BANDWIDTH:
        return format_text("%s/s", format_bytes(NUMBER_TEXT, (uint64_t)fmin(*real, 1e19)));
    default:
        return fit_start(text_escape(*(const char *const *)value, TEXT_TERMINAL), MOST_TEXT_WIDTH);
    }
}

static char *format_cell(const struct column *column, uint32_t row)
{
    const void *value = value_at(column->values, row);
    if (!cell_is_known(column, row))
        return copy_text(
            column->type < CELL_PERCENT && *(const uint64_t *)value == MISSING ? "missing" : "");
    char *text = format_value(column->type, value);
    bool at_least = column->at_least.first && *(const bool *)value_at(column->at_least, row);
    if (!at_least && !column->is_estimate)
        return text;
    char *marked = format_text("%s%s", at_least ? ">=" : "~", text);
    free(text);
    return marked;
}

static char *group_heading(const struct column *column)
{
    return fit_end(text_escape(column->group ? column->group : "", TEXT_TERMINAL),
                   MOST_GROUP_WIDTH);
}

/* Times and percentages have a least width, so that tables line up with each other. */
static size_t measure(const struct sheet *sheet, const struct column *column, bool is_first)
{
    static const size_t least[] = {
        [CELL_NS] = 8, [CELL_PERCENT] = 5, [CELL_BRIEF] = 4, [CELL_FLAG] = 0};
    size_t width = MAX(strlen(column->heading), least[column->type]);
    for (uint32_t i = 0; i < sheet->row_count; i++) {
        char *text = format_cell(column, sheet->order[i]);
        width = MAX(width, text_width(text));
        free(text);
    }
    return width + ((is_first && column->type != CELL_TEXT) || column->type == CELL_BRIEF ? 1 : 2);
}

/* Returns the end of the group that starts at `first`, and adds its width. */
static struct slot *span_group(struct slot *first, const struct slot *end, size_t *width)
{
    struct slot *slot = first;
    do
        *width += slot++->width;
    while (slot < end && slot->column->group == first->column->group);
    return slot;
}

static void widen_for_groups(struct slot *slots, const struct slot *end)
{
    for (struct slot *first = slots, *next; first < end; first = next) {
        size_t width = 0;
        next = span_group(first, end, &width);
        char *heading = group_heading(first->column);
        first->width += MAX(text_width(heading) + 2, width) - width;
        free(heading);
    }
}

/* Takes the text. Blanks are held back in `owed`, so that no line ends with any. */
static void write_padded(FILE *out, char *text, size_t width, bool to_left, size_t *owed)
{
    size_t spare = width - MIN(text_width(text), width), before = to_left ? MIN(spare, 2) : spare;
    *owed += before;
    if (*text) {
        fprintf(out, "%*s%s", (int)*owed, "", text);
        *owed = 0;
    }
    *owed += spare - before;
    free(text);
}

static void write_groups(FILE *out, struct slot *slots, const struct slot *end)
{
    size_t owed = 0;
    bool any = false;
    for (struct slot *first = slots, *next; first < end; first = next) {
        size_t width = 0;
        next = span_group(first, end, &width);
        write_padded(out, group_heading(first->column), width, false, &owed);
        any |= first->column->group != NULL;
    }
    fputs(any ? "\n" : "", out);
}

/* `row` is NULL for the headings. */
static void write_line(const struct report *report, const struct sheet *sheet,
                       const struct slot *slots, const struct slot *end, const uint32_t *row)
{
    size_t owed = 0, used = 2;
    for (const struct slot *slot = slots; slot < end; used += slot++->width)
        write_padded(
            report->out, row ? format_cell(slot->column, *row) : copy_text(slot->column->heading),
            slot->width, slot->column->type == CELL_TEXT && !slot->column->is_number, &owed);
    size_t room = (size_t)MAX((int64_t)report->options.width - (int64_t)used, LEAST_NAME_WIDTH);
    owed += 2;
    if (sheet->label)
        write_padded(report->out,
                     row ? sheet->label(sheet->view, *row, room) : copy_text(sheet->label_heading),
                     0, true, &owed);
    fputc('\n', report->out);
}

/* As many whole groups as leave room for the names, and at least one. */
static struct slot *end_of_part(const struct report *report, struct slot *first,
                                const struct slot *end)
{
    size_t width = 2 + WANTED_NAME_WIDTH;
    struct slot *fitting = span_group(first, end, &width);
    while (fitting < end) {
        struct slot *next = span_group(fitting, end, &width);
        if (width > report->options.width)
            break;
        fitting = next;
    }
    return fitting;
}

static void write_parts(const struct report *report, const struct sheet *sheet)
{
    struct slot *slots = allocate(sheet->column_count, sizeof *slots), *end = slots;
    for (uint32_t i = 0; i < sheet->column_count; i++) {
        if (!sheet->columns[i].heading)
            continue;
        *end = (struct slot){&sheet->columns[i], measure(sheet, &sheet->columns[i], end == slots)};
        end++;
    }
    widen_for_groups(slots, end);
    for (struct slot *first = slots, *next; first < end; first = next) {
        next = end_of_part(report, first, end);
        fputs(first == slots ? "" : "\n", report->out);
        write_groups(report->out, first, next);
        write_line(report, sheet, first, next, NULL);
        for (uint32_t i = 0; i < sheet->row_count; i++)
            write_line(report, sheet, first, next, &sheet->order[i]);
    }
    free(slots);
}

void write_text_sheet(struct report *report, const struct sheet *sheet)
{
    bool is_empty = !sheet->row_count && !sheet->footer;
    if (is_empty && !sheet->if_empty)
        return;
    begin_block(report);
    write_paragraph(report, "", 0, "%s", is_empty ? sheet->if_empty : sheet->title);
    if (sheet->row_count)
        write_parts(report, sheet);
    if (sheet->footer)
        write_paragraph(report, "  ...", 6, "%s", sheet->footer);
}
