/* A sheet as a table of the page: its columns, and an array for each row. */
#include "html/page.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MOST_ROWS 5000 /* but for the flame graph's */
#define MOST_TABLE_BYTES 1200000
#define MOST_BYTES 3200000
#define LEAST_ROWS 20 /* that a table gets even if those before it took all the room */
#define LABEL_ROOM 400

struct table_writer {
    struct page *page;
    const struct sheet *sheet;
    bool is_tree, is_flat;
};

static bool is_one_of(const char *key, const char *const *keys)
{
    while (key && *keys && strcmp(key, *keys) != 0)
        keys++;
    return key && *keys;
}

/* Beyond what the text shows, the page needs a few of the columns that are meant for programs. */
static bool is_wanted(const struct table_writer *writer, const struct column *column)
{
    static const char *const of_tree[] = {"depth", "name",        "total_ns", "self_ns",
                                          "calls", "holds_muted", NULL};
    static const char *const of_flat[] = {"file", "line", "self_ns", "total_ns", "name", NULL};
    if (writer->is_tree)
        return is_one_of(column->key, of_tree);
    if (writer->is_flat && is_one_of(column->key, of_flat))
        return true;
    return column->heading || (column->key && !writer->sheet->title);
}

static int write_optional(struct page *page, const char *before, const char *text)
{
    return text ? fprintf(page->out, "%s%u", before, page_text(page, text))
                : fprintf(page->out, "%snull", before);
}

static void write_columns(const struct table_writer *writer)
{
    static const char *const types[] = {
        [CELL_ID] = "id",       [CELL_COUNT] = "count", [CELL_NS] = "ns",
        [CELL_BYTES] = "bytes", [CELL_BRIEF] = "count", [CELL_PERCENT] = "percent",
        [CELL_RATIO] = "ratio", [CELL_REAL] = "real",   [CELL_BANDWIDTH] = "bandwidth",
        [CELL_TEXT] = "text",   [CELL_FLAG] = "flag"};
    struct page *page = writer->page;
    fputs(",\"columns\":[", page->out);
    for (uint32_t c = 0, shown = 0; c < writer->sheet->column_count; c++) {
        const struct column *column = &writer->sheet->columns[c];
        if (!is_wanted(writer, column))
            continue;
        fprintf(page->out, "%s{\"type\":\"%s\",\"isEstimate\":%d,\"isNumber\":%d",
                shown++ ? "," : "", types[column->type], column->is_estimate, column->is_number);
        write_optional(page, ",\"key\":", column->key);
        write_optional(page, ",\"heading\":", column->heading);
        write_optional(page, ",\"group\":", column->group);
        fputc('}', page->out);
    }
    fputc(']', page->out);
}

/* These two return the bytes written. A lower bound is an array of one number. */
static int write_cell(struct page *page, const struct column *column, uint32_t row)
{
    const void *value = value_at(column->values, row);
    bool is_integer = column->type < CELL_PERCENT;
    if (!cell_is_known(column, row))
        return fprintf(page->out,
                       is_integer && *(const uint64_t *)value == MISSING ? "\"missing\"" : "null");
    if (column->type == CELL_TEXT) {
        bool is_name = column->key && !strcmp(column->key, "name");
        return fprintf(page->out, "%u",
                       (is_name ? page_name : page_text)(page, *(const char *const *)value));
    }
    if (column->type == CELL_FLAG)
        return fprintf(page->out, "%d", *(const bool *)value);
    if (!is_integer)
        return fprintf(page->out, "%.6g", *(const double *)value);
    bool at_least = column->at_least.first && *(const bool *)value_at(column->at_least, row);
    return fprintf(page->out, at_least ? "[%" PRIu64 "]" : "%" PRIu64, *(const uint64_t *)value);
}

/* The label, or null, comes last. */
static int write_row(const struct table_writer *writer, uint32_t row)
{
    const struct sheet *sheet = writer->sheet;
    struct page *page = writer->page;
    int bytes = 0;
    for (uint32_t c = 0; c < sheet->column_count; c++) {
        if (!is_wanted(writer, &sheet->columns[c]))
            continue;
        bytes += write_cell(page, &sheet->columns[c], row) + 1;
        fputc(',', page->out);
    }
    if (!sheet->label || writer->is_tree)
        return bytes + fprintf(page->out, "null]");
    char *label = sheet->label(sheet->view, row, LABEL_ROOM);
    bytes += fprintf(page->out, "%u]", page_name(page, label));
    free(label);
    return bytes;
}

/* The tree's rows are few enough and narrow, and a cut would fall on whole branches. */
static uint32_t write_rows(const struct table_writer *writer)
{
    struct page *page = writer->page;
    uint32_t count = 0;
    fputs(",\"rows\":[", page->out);
    for (size_t start = page->table_bytes; count < writer->sheet->row_count; count++) {
        if (!writer->is_tree && count >= LEAST_ROWS &&
            (count == MOST_ROWS || page->table_bytes - start > MOST_TABLE_BYTES ||
             page->table_bytes > MOST_BYTES))
            break;
        page->table_bytes += fprintf(page->out, count ? ",\n[" : "[");
        page->table_bytes += write_row(writer, writer->sheet->order[count]);
    }
    fputc(']', page->out);
    return count;
}

void page_add_table(struct report *report, const struct sheet *sheet)
{
    struct page *page = page_of(report);
    struct table_writer writer = {page, sheet, !strcmp(sheet->key, "tree"),
                                  !strcmp(sheet->key, "flat")};
    fprintf(page->out, "%s\n{\"key\":\"%s\"", page->table_count++ ? "," : "", sheet->key);
    write_optional(page, ",\"title\":", sheet->title);
    write_optional(page, ",\"labelHeading\":", sheet->label ? sheet->label_heading : NULL);
    write_columns(&writer);
    uint32_t count = write_rows(&writer);
    fputc('}', page->out);
    if (writer.is_tree && sheet->footer)
        page_note(page, "The flame graph has the %s longest call paths, and leaves out %s.",
                  format_count(NUMBER_TEXT, count), sheet->footer);
    else if (count < sheet->row_count || sheet->footer)
        page_note(page, "The table \"%s\" has only %s rows; --format csv has all.", sheet->key,
                  format_count(NUMBER_TEXT, count));
}
