#include "profile/document.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdckdint.h>
#include <string.h>
#include <sys/param.h>

static const char *skip_string(const char *text)
{
    for (text++; *(text += strcspn(text, "\"\\")) == '\\';)
        text += text[1] ? 2 : 1;
    return text + (*text == '"');
}

/* Just past the bracket that closes the one at `text`, or NULL. json-c judges what lies between. */
static const char *skip_brackets(const char *text)
{
    for (size_t depth = 0; *(text += strcspn(text, "\"[]{}"));) {
        if (*text == '"') {
            text = skip_string(text);
            continue;
        }
        depth += *text == '[' || *text == '{' ? 1 : -1;
        text++;
        if (depth == 0)
            return text;
    }
    return NULL;
}

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\n' || *text == '\t' || *text == '\r')
        text++;
    return text;
}

/* The inside of the next array that starts with a number or an object, or else `end`. */
static const char *find_list(const char *text, const char *end)
{
    while ((text += strcspn(text, "\"[}")) < end) {
        if (*text == '"') {
            text = skip_string(text);
        } else if (*text++ == '[') {
            char first = *skip_blanks(text);
            if (first == '{' || first == '-' || isdigit((unsigned char)first))
                return text;
        }
    }
    return end;
}

static bool wants_more(json_tokener *tokener)
{
    return json_tokener_get_error(tokener) == json_tokener_continue;
}

/* Feeds json-c the text up to `end` with each list replaced by [its offset], for as long as it
 * wants more. `cursor` moves as far as that went. */
static json_object *feed(const struct document *document, const char **cursor, const char *end)
{
    json_tokener *tokener = document->tokener;
    for (;;) {
        const char *list = find_list(*cursor, end);
        json_object *object =
            json_tokener_parse_ex(tokener, *cursor, (int)MIN(list - *cursor, INT_MAX));
        *cursor += json_tokener_get_parse_end(tokener);
        if (!wants_more(tokener) || *cursor != list || list == end)
            return object;
        const char *list_end = skip_brackets(list - 1);
        if (!list_end || list_end[-1] != ']')
            continue; /* json-c will find where it goes wrong */
        char offset[NUMBER_TEXT_SIZE];
        char *offset_end = stpcpy(put_number(offset, (uint64_t)(list - document->text)), "]");
        object = json_tokener_parse_ex(tokener, offset, (int)(offset_end - offset));
        *cursor = list_end;
        if (!wants_more(tokener))
            return object;
    }
}

static json_object *reject(const struct document *document, const char *place, struct error *error)
{
    enum json_tokener_error status = json_tokener_get_error(document->tokener);
    size_t used = (size_t)(place - document->text);
    if (status == json_tokener_continue && used == document->size)
        fail(error, "it is cut short after %zu bytes", used);
    else if (status == json_tokener_success || status == json_tokener_continue)
        fail(error, "it is not valid JSON at byte %zu", used);
    else
        fail(error, "it is not valid JSON at byte %zu: %s", used, json_tokener_error_desc(status));
    return NULL;
}

json_object *document_open(struct document *document, const char *text, size_t size,
                           struct error *error)
{
    *document = (struct document){text, size, must(json_tokener_new())};
    json_tokener_set_flags(document->tokener, JSON_TOKENER_STRICT);
    const char *cursor = text;
    json_object *root = feed(document, &cursor, text + strlen(text));
    if (root && skip_blanks(cursor) == text + size)
        return root;
    json_object_put(root);
    return reject(document, cursor, error);
}

void document_close(struct document *document)
{
    json_tokener_free(document->tokener);
}

const char *document_list(const struct document *document, const json_object *array)
{
    if (!json_object_is_type(array, json_type_array) || json_object_array_length(array) > 1)
        return NULL;
    if (json_object_array_length(array) == 0)
        return "]";
    const json_object *element = json_object_array_get_idx(array, 0);
    uint64_t offset = json_object_get_uint64(element);
    return json_object_is_type(element, json_type_int) && offset < document->size
               ? document->text + offset
               : NULL;
}

/* Steps over what follows an element. False unless that is the end, or a comma and more. */
static bool skip_separator(const char **cursor)
{
    const char *next = skip_blanks(*cursor);
    *cursor = *next == ',' ? skip_blanks(next + 1) : next;
    return *next == ',' ? **cursor != ']' : *next == ']';
}

json_object *document_next_object(const struct document *document, const char **cursor,
                                  struct error *error)
{
    json_tokener_reset(document->tokener);
    *cursor = skip_blanks(*cursor);
    const char *end = **cursor == '{' ? skip_brackets(*cursor) : NULL;
    if (!end) {
        fail(error, "it is damaged: no object starts at byte %td", *cursor - document->text);
        return NULL;
    }
    json_object *object = feed(document, cursor, end);
    if (object && skip_separator(cursor))
        return object;
    json_object_put(object);
    return reject(document, *cursor, error);
}

bool document_next_integer(const char **cursor, uint64_t *value, bool *none)
{
    const char *next = skip_blanks(*cursor);
    *none = *next == '-';
    next += *none;
    if (!isdigit((unsigned char)*next))
        return false;
    for (*value = 0; *next >= '0' && *next <= '9'; next++)
        if (ckd_mul(value, *value, 10) || ckd_add(value, *value, *next - '0'))
            return false;
    *cursor = next;
    return (!*none || *value == 1) && skip_separator(cursor);
}
