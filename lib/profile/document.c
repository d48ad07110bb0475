#include "profile/document.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

#define BLANKS " \t\r\n"

static const char *skip_string(const char *text)
{
    for (text++; *text && *text != '"'; text++)
        text += text[0] == '\\' && text[1];
    return text + (*text == '"');
}

/* The inside of the next array that holds integers and nothing else, or the end of the text. */
static const char *find_integers(const char *text, size_t *length)
{
    while (*(text += strcspn(text, "\"["))) {
        if (*text == '"') {
            text = skip_string(text);
            continue;
        }
        text++;
        *length = strspn(text, "0123456789,-" BLANKS);
        if (text[*length] == ']' && strspn(text, BLANKS) < *length)
            return text;
    }
    *length = 0;
    return text;
}

static bool wants_more(json_tokener *tokener)
{
    return json_tokener_get_error(tokener) == json_tokener_continue;
}

/* Feeds json-c the text with each array of integers replaced by [its offset], for as long as it
 * wants more. `end` is how far that went. */
static json_object *feed(json_tokener *tokener, const char *text, const char **end)
{
    for (const char *next = text;;) {
        size_t length;
        const char *integers = find_integers(next, &length);
        ptrdiff_t size = integers - next < INT_MAX ? integers - next : INT_MAX;
        json_object *root = json_tokener_parse_ex(tokener, next, (int)size);
        *end = next + json_tokener_get_parse_end(tokener);
        if (!wants_more(tokener) || !length || *end != integers)
            return root;
        char offset[NUMBER_TEXT_SIZE];
        char *offset_end = stpcpy(put_number(offset, (uint64_t)(integers - text)), "]");
        root = json_tokener_parse_ex(tokener, offset, (int)(offset_end - offset));
        *end = next = integers + length + 1;
        if (!wants_more(tokener))
            return root;
    }
}

json_object *document_parse(const char *text, size_t size, struct error *error)
{
    json_tokener *tokener = must(json_tokener_new());
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    const char *end;
    json_object *root = feed(tokener, text, &end);
    enum json_tokener_error status = json_tokener_get_error(tokener);
    json_tokener_free(tokener);
    size_t used = (size_t)(end - text) + strspn(end, BLANKS);
    if (root && used == size)
        return root;
    json_object_put(root);
    if (status == json_tokener_continue)
        fail(error, "it is cut short after %zu bytes", used);
    else if (status == json_tokener_success)
        fail(error, "it is not one JSON object");
    else
        fail(error, "it is not valid JSON at byte %zu: %s", used, json_tokener_error_desc(status));
    return NULL;
}

const char *document_integers(const char *text, size_t size, const json_object *array)
{
    if (!json_object_is_type(array, json_type_array) || json_object_array_length(array) > 1)
        return NULL;
    if (json_object_array_length(array) == 0)
        return "]";
    const json_object *element = json_object_array_get_idx(array, 0);
    uint64_t offset = json_object_get_uint64(element);
    return json_object_is_type(element, json_type_int) && offset < size ? text + offset : NULL;
}

static const char *skip_blanks(const char *text)
{
    while (*text == ' ' || *text == '\n' || *text == '\t' || *text == '\r')
        text++;
    return text;
}

bool document_next(const char **cursor, uint64_t *value, bool *none)
{
    const char *next = skip_blanks(*cursor);
    *none = *next == '-';
    next += *none;
    if (!isdigit((unsigned char)*next))
        return false;
    for (*value = 0; *next >= '0' && *next <= '9'; next++)
        if (__builtin_mul_overflow(*value, 10, value) ||
            __builtin_add_overflow(*value, *next - '0', value))
            return false;
    next = skip_blanks(next);
    if ((*none && *value != 1) || (*next != ',' && *next != ']'))
        return false;
    *cursor = next + (*next == ',');
    return true;
}
