/* Puts the page together. Its tables are the sheets of the JSON report, through another writer. */
#include "html/html.h"

#include "base/memory.h"
#include "html/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_ROWS 20000
#define MOST_SUMMARY_LINES 200

/* The text before and after the data, made by the build. */
static const char page_head[] = {
#embed "page_head.html" suffix(, 0)
};
static const char page_tail[] = {
#embed "page_tail.html" suffix(, 0)
};

/* The lines of the text report's summary, which the page splits into label and text. */
static void add_summary(struct page *page, const struct report *report)
{
    char *text, *rest;
    size_t size;
    struct report brief = *report;
    brief.out = must(open_memstream(&text, &size));
    brief.overview = true;
    brief.options.width = UINT32_MAX;
    text_writer.begin(&brief);
    fclose(brief.out);
    fprintf(page->out, ",\n\"labelWidth\":%d,\"summary\":[", LABEL_WIDTH);
    char *line = strtok_r(must(text), "\n", &rest);
    for (int i = 0; line && i < MOST_SUMMARY_LINES; line = strtok_r(NULL, "\n", &rest))
        fprintf(page->out, "%s%u", i++ ? "," : "", page_text(page, line));
    fputc(']', page->out);
    free(text);
}

static void begin(struct report *report)
{
    struct page *page = page_of(report);
    fprintf(page->out, "%s{\"version\":\"" FURROW_VERSION "\",\"ranks\":%u,\"threads\":%u",
            page_head, report->rank_count, report->member_count);
    fprintf(page->out, ",\"jobSize\":%u", report->profile->ranks > 1 ? report->profile->ranks : 0);
    add_summary(page, report);
    page_add_loads(page, report);
    page_add_matrix(page, report);
    fputs(",\n\"tables\":[", page->out);
}

static void warn(struct page *page, const char *what, const struct error *error)
{
    page_note(page, "%s: %s", what, error->text);
    fprintf(stderr, "furrow: %s\n", error->text);
}

bool html_write(FILE *out, const struct profile *profile, const char *anchor_path,
                const struct report_options *options, struct error *error)
{
    if (memchr(options->views, true, sizeof options->views) || options->per_thread || options->sort)
        return fail(error, "the page has every view and sorts itself: leave out views such as "
                           "--flat, --per-thread and --sort");
    struct page page = {{begin, NULL, page_add_table, "", "", "", "]"}, .out = out};
    struct report_options own = *options;
    own.format = REPORT_JSON;
    own.writer = &page.writer;
    own.top = options->top ? MIN(options->top, MOST_ROWS) : MOST_ROWS;
    if (!report_write(out, profile, &own, error))
        return false;
    struct error trouble;
    if (anchor_path && !page_add_findings(&page, profile, anchor_path, &trouble))
        warn(&page, "There are no findings", &trouble);
    if (anchor_path &&
        !page_add_timeline(&page, profile, anchor_path, &options->selection, &trouble))
        warn(&page, "The timeline is not complete", &trouble);
    page_finish(&page);
    fputs(page_tail, out);
    return true;
}
