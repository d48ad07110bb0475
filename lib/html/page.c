#include "html/page.h"

#include "base/memory.h"
#include "report/fit.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

/* Names are long at first, then short, and then left out, which leaves room for the findings. */
#define LONG_WIDTH 1000
#define SHORT_WIDTH 48
#define LONG_TEXT_BYTES 1500000
#define MOST_NAME_BYTES 2600000
#define MOST_TEXT_BYTES 3000000
#define NO_ROOM "(no room for this name)"

/* As JSON that cannot end the script element or open a comment in it. For the caller to free. */
static char *quote(const char *text)
{
    char *json = text_escape(text, TEXT_JSON);
    char *quoted = allocate(strlen(json) + 1, strlen("\\u003c")), *to = quoted;
    for (const char *at = json; *at; at++) {
        if (*at == '<' && (at[1] == '/' || at[1] == '!'))
            to = stpcpy(to, "\\u003c");
        else
            *to++ = *at;
    }
    free(json);
    return quoted;
}

/* Takes the text. */
static uint32_t add_text(struct page *page, char *text, size_t most_bytes)
{
    char *quoted = quote(text);
    uint32_t number = keys_find_text(&page->texts, quoted);
    if (number == KEY_ABSENT && page->text_bytes > most_bytes) {
        page->lost_texts = true;
        number = keys_add_text(&page->texts, "\"" NO_ROOM "\"");
    } else if (number == KEY_ABSENT) {
        page->text_bytes += strlen(quoted) + 1;
        number = keys_add_text(&page->texts, quoted);
    }
    free(quoted);
    free(text);
    return number;
}

uint32_t page_text(struct page *page, const char *text)
{
    return add_text(page, fit_start(text_escape(text, TEXT_TERMINAL), LONG_WIDTH), MOST_TEXT_BYTES);
}

uint32_t page_name(struct page *page, const char *name)
{
    char *text = fit_name(text_escape(name, TEXT_TERMINAL), LONG_WIDTH), *quoted = quote(text);
    if (page->text_bytes > LONG_TEXT_BYTES && text_width(text) > SHORT_WIDTH &&
        keys_find_text(&page->texts, quoted) == KEY_ABSENT) {
        fit_name(text, SHORT_WIDTH);
        page->lost_texts = true;
    }
    free(quoted);
    return add_text(page, text, MOST_NAME_BYTES);
}

void page_note(struct page *page, const char *format, ...)
{
    char note[sizeof(struct error) + PHRASE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(note, sizeof note, format, arguments);
    va_end(arguments);
    *APPEND(page->notes, page->note_count) =
        add_text(page, text_escape(note, TEXT_TERMINAL), SIZE_MAX);
}

void page_finish(struct page *page)
{
    if (page->lost_texts)
        page_note(page, "There are too many long names: the minor ones are shortened or left out.");
    fputs(",\n\"notes\":[", page->out);
    for (uint32_t i = 0; i < page->note_count; i++)
        fprintf(page->out, "%s%u", i ? "," : "", page->notes[i]);
    fputs("],\n\"texts\":[", page->out);
    for (uint32_t i = 0; i < page->texts.count; i++)
        fprintf(page->out, "%s%s", i ? "," : "", keys_get(&page->texts, i));
    fputs("]}", page->out);
    keys_free(&page->texts);
    free(page->notes);
}
