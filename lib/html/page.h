/* The data of the page: one JSON object, whose members these functions write. Each part has a
 * limit of its own, and the limits add up to less than 20 MB. */
#ifndef FURROW_HTML_PAGE_H
#define FURROW_HTML_PAGE_H

#include "report/writer.h"

struct page {
    struct writer writer; /* first, so that the report's engine leads back here */
    FILE *out;
    struct keys texts; /* users' text is written once, and referred to by its number */
    size_t text_bytes;
    bool lost_texts;
    uint32_t *notes, note_count; /* numbers of texts */
    size_t table_bytes;
    uint32_t table_count;
};

/* The number of the text, made safe and short. A name gives up its least telling parts. */
uint32_t page_text(struct page *page, const char *text);
uint32_t page_name(struct page *page, const char *name);

/* Tells the reader of the page what was summed up or left out. */
void page_note(struct page *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Ends the object with the notes and the texts, and frees them. */
void page_finish(struct page *page);

static inline struct page *page_of(const struct report *report)
{
    return (struct page *)report->options.writer;
}

void page_add_table(struct report *report, const struct sheet *sheet);
void page_add_matrix(struct page *page, const struct report *report);
void page_add_loads(struct page *page, const struct report *report);
bool page_add_findings(struct page *page, const struct profile *profile, const char *anchor_path,
                       struct error *error);

/* False if some of the trace could not be read; the rest is there. */
bool page_add_timeline(struct page *page, const struct profile *profile, const char *anchor_path,
                       const struct selection *selection, struct error *error);

#endif
