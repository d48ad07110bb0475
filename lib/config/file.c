/* Reads the settings file. json-c decodes each string, but the outer object is walked here:
 * json-c keeps no line numbers, drops repeated keys, and refuses words such as ON or 2G. */
#include "base/files.h"
#include "base/memory.h"
#include "config/options.h"
#include "config/spelling.h"

#include <json.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 1 << 20 };

struct scanner {
    struct reading reading; /* its line is that of `next` */
    const char *next, *end;
    json_tokener *tokener;
    bool wants_list;
};

struct value {
    char *text;
    enum { UNUSABLE, BARE, QUOTED } form;
};

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

static void advance(struct scanner *scanner, size_t length)
{
    for (; length > 0; length--, scanner->next++) {
        const char *at = scanner->next;
        scanner->reading.origin.line += at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
    }
}

static bool starts_comment(const char *text)
{
    return *text == '#' || starts_with(text, "//") || starts_with(text, "/*");
}

static size_t blank_length(const char *text)
{
    if (starts_with(text, "/*")) {
        const char *close = strstr(text + 2, "*/");
        return close ? (size_t)(close - text) + 2 : 0;
    }
    return starts_comment(text) ? strcspn(text, "\r\n") : strspn(text, " \t\r\n");
}

/* The next character that is neither blank nor in a comment. */
static char peek(struct scanner *scanner)
{
    for (size_t length; (length = blank_length(scanner->next)) > 0;)
        advance(scanner, length);
    return *scanner->next;
}

static bool take(struct scanner *scanner, char wanted)
{
    bool found = peek(scanner) == wanted;
    advance(scanner, found);
    return found;
}

/* Always false. */
static bool syntax_error(struct scanner *scanner, const char *expected)
{
    if (!peek(scanner)) {
        complain(&scanner->reading, "expected %s, but the file ends", expected);
        return false;
    }
    char *line = must(strndup(scanner->next, strcspn(scanner->next, "\r\n")));
    struct short_text shown;
    complain(&scanner->reading, "expected %s at `%s`; the rest of the file is ignored", expected,
             excerpt(line, &shown));
    free(line);
    return false;
}

/* The length of the string that starts `text`, quotes included; 0 if it outlasts its line. */
static size_t quoted_length(const char *text)
{
    bool escaped = false;
    for (size_t i = 1; !strchr("\r\n", text[i]); i++) {
        if (!escaped && text[i] == text[0])
            return i + 1;
        escaped = !escaped && text[i] == '\\';
    }
    return 0;
}

static bool is_text(json_object *object)
{
    return json_object_is_type(object, json_type_string) &&
           strlen(json_object_get_string(object)) == (size_t)json_object_get_string_len(object);
}

static bool is_array_of_text(json_object *object)
{
    bool is = json_object_is_type(object, json_type_array);
    for (size_t i = 0; is && i < json_object_array_length(object); i++)
        is = is_text(json_object_array_get_idx(object, i));
    return is;
}

static char *join_with_commas(json_object *array)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = must(open_memstream(&text, &size));
    for (size_t i = 0; i < json_object_array_length(array); i++)
        fprintf(stream, "%s%s", i ? ", " : "",
                json_object_get_string(json_object_array_get_idx(array, i)));
    fclose(stream);
    return must(text);
}

/* json-c reads the first `length` bytes at most; the value is the text it took. */
static bool read_json(struct scanner *scanner, size_t length, struct value *value)
{
    json_tokener_reset(scanner->tokener);
    json_object *object = json_tokener_parse_ex(scanner->tokener, scanner->next, (int)length);
    if (!object)
        return syntax_error(scanner, "valid JSON (brackets closed, \\\\ for a backslash)");
    length = json_tokener_get_parse_end(scanner->tokener);
    if (is_text(object))
        *value = (struct value){copy_text(json_object_get_string(object)), QUOTED};
    else if (scanner->wants_list && is_array_of_text(object))
        *value = (struct value){join_with_commas(object), QUOTED};
    else
        *value = (struct value){copy_text(json_object_to_json_string(object)), UNUSABLE};
    json_object_put(object);
    advance(scanner, length);
    return true;
}

static size_t bare_length(const char *text)
{
    size_t length = 0;
    for (size_t i = 0; !strchr(",:{}[]\"\r\n", text[i]) && !starts_comment(text + i); i++)
        if (text[i] != ' ' && text[i] != '\t')
            length = i + 1;
    return length;
}

static bool read_value(struct scanner *scanner, const char *expected, struct value *value)
{
    char first = peek(scanner);
    if (first == '[' || first == '{')
        return read_json(scanner, (size_t)(scanner->end - scanner->next), value);
    if (first == '"' || first == '\'') {
        size_t length = quoted_length(scanner->next);
        return length ? read_json(scanner, length, value)
                      : syntax_error(scanner, "a closing quote");
    }
    size_t length = bare_length(scanner->next);
    if (!length)
        return syntax_error(scanner, expected);
    *value = (struct value){must(strndup(scanner->next, length)), BARE};
    advance(scanner, length);
    return true;
}

static const struct option_row *find_option(const struct reading *reading, const char *key)
{
    struct guess guess = {
        .word = key + (starts_with(key, VARIABLE_PREFIX) ? strlen(VARIABLE_PREFIX) : 0)};
    for (const struct option_row *option = option_rows; option < option_rows + OPTION_COUNT;
         option++) {
        if (strcmp(option->key, key) == 0)
            return option;
        guess_consider(&guess, option->key);
    }
    struct short_text shown;
    char *problem = format_text("unknown key \"%s\"", excerpt(key, &shown));
    complain_of_name(reading, problem, guess.nearest);
    free(problem);
    return NULL;
}

static void apply(const struct reading *reading, const char *key, const struct value *value)
{
    const struct option_row *option = find_option(reading, key);
    if (!option || (value->form == BARE && strcmp(value->text, "null") == 0))
        return;
    struct origin earlier = reading->settings->origins[option - option_rows];
    if (earlier.source == FROM_FILE)
        complain(reading, "%s was already set on line %u; the last right value counts", key,
                 earlier.line);
    if (value->form == QUOTED || (value->form == BARE && option->type->form <= JSON_QUANTITY))
        option_set(reading, option, value->text);
    else
        complain_of_value(reading, option, value->text, "");
}

/* A value counts only once it is seen to have ended: 1,5G must not set one byte. */
static bool read_separator(struct scanner *scanner)
{
    const char *next = scanner->next;
    if (next[0] == ',' && next[1] >= '0' && next[1] <= '9')
        return syntax_error(scanner, "a number without commas");
    return take(scanner, ',') || peek(scanner) == '}' || syntax_error(scanner, "a comma or }");
}

static bool takes_list(const char *key)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (strcmp(option_rows[i].key, key) == 0)
            return option_rows[i].type->form == JSON_LIST;
    return false;
}

static bool read_member(struct scanner *scanner)
{
    struct reading at_key = scanner->reading;
    struct value key = {}, value = {};
    bool whole = read_value(scanner, "a key or }", &key) &&
                 (take(scanner, ':') || syntax_error(scanner, "a colon"));
    scanner->wants_list = whole && takes_list(key.text);
    whole = whole && read_value(scanner, "a value", &value) && read_separator(scanner);
    scanner->wants_list = false;
    if (whole)
        apply(&at_key, key.text, &value);
    free(key.text);
    free(value.text);
    return whole;
}

static void read_object(struct scanner *scanner)
{
    if (!peek(scanner))
        return;
    if (!take(scanner, '{')) {
        syntax_error(scanner, "a JSON object, starting with {");
        return;
    }
    while (!take(scanner, '}'))
        if (!read_member(scanner))
            return;
    if (peek(scanner))
        syntax_error(scanner, "nothing after the closing }");
}

void settings_read_text(struct settings *settings, const char *path, const char *text, size_t size,
                        struct complaints *complaints)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    struct reading reading = {settings, complaints, path, {FROM_FILE, 0}};
    if (strlen(text) < size) {
        complain(&reading, "this is UTF-16 or not text at all; save it as UTF-8");
        return;
    }
    reading.origin.line = 1;
    struct scanner scanner = {reading, text, text + size, must(json_tokener_new()), false};
    if (starts_with(text, byte_order_mark))
        scanner.next += strlen(byte_order_mark);
    read_object(&scanner);
    json_tokener_free(scanner.tokener);
}

bool settings_read_file(struct settings *settings, const char *path, struct complaints *complaints)
{
    struct stat status;
    struct error error;
    size_t size = 0;
    char *text = NULL;
    if (stat(path, &status) == 0 && status.st_size > LARGEST_FILE)
        fail(&error, "cannot read %s: a settings file has at most 1 MiB", path);
    else
        text = file_read(path, &size, &error);
    if (!text) {
        complaints->count++;
        complaints->say(error.text);
        return false;
    }
    settings_read_text(settings, path, text, size, complaints);
    free(text);
    return true;
}
