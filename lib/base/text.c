#include "base/text.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

char *put_digits(char *to, uint64_t number, size_t count)
{
    size_t left = count;
    for (; left >= 2; left -= 2, number /= 100) {
        unsigned pair = number % 100;
        to[left - 1] = (char)('0' + pair % 10);
        to[left - 2] = (char)('0' + pair / 10);
    }
    if (left)
        to[0] = (char)('0' + number % 10);
    return to + count;
}

char *put_number(char *to, uint64_t number)
{
    size_t count = 1;
    for (uint64_t bound = 10; count < 20 && number >= bound; bound *= 10)
        count++;
    return put_digits(to, number, count);
}

/* Three significant digits, for a value of about 1 or more. */
static char *put_rounded(char *to, double value)
{
    size_t decimals = value < 9.995 ? 2 : value < 99.95 ? 1 : 0;
    unsigned scale = decimals == 2 ? 100 : decimals == 1 ? 10 : 1;
    unsigned scaled = (unsigned)(2 * value * scale + 1) / 2;
    to = put_number(to, scaled / scale);
    if (decimals)
        *to++ = '.';
    return put_digits(to, scaled % scale, decimals);
}

static char *format_scaled(char *buffer, uint64_t number, double step, const char *const *units)
{
    double value = (double)number;
    size_t unit = 0;
    for (; value >= step - 0.5; unit++)
        value /= step;
    stpcpy(unit ? put_rounded(buffer, value) : put_number(buffer, number), units[unit]);
    return buffer;
}

char *format_bytes(char buffer[NUMBER_TEXT_SIZE], uint64_t bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    return format_scaled(buffer, bytes, 1024, units);
}

char *format_duration(char buffer[NUMBER_TEXT_SIZE], uint64_t ns)
{
    static const char *const units[] = {" ns", " us", " ms", " s"};
    uint64_t seconds = ns / 1000000000;
    if (seconds < 600)
        return format_scaled(buffer, ns, 1000, units);
    bool hours = seconds >= 3600;
    uint64_t sixtieths = hours ? seconds / 60 : seconds;
    char *end = stpcpy(put_number(buffer, sixtieths / 60), hours ? "h " : "m ");
    stpcpy(put_digits(end, sixtieths % 60, 2), hours ? "m" : "s");
    return buffer;
}

char *format_count(char buffer[NUMBER_TEXT_SIZE], uint64_t count)
{
    uint64_t group = 1;
    while (count / group >= 1000)
        group *= 1000;
    char *end = put_number(buffer, count / group);
    while (group /= 1000) {
        *end++ = ',';
        end = put_digits(end, count / group % 1000, 3);
    }
    *end = '\0';
    return buffer;
}

size_t text_decode(const char *text, uint32_t *character)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *character = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    uint32_t code = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return 0;
    *character = code;
    return length;
}

/* Includes the separators and direction overrides, which would rearrange the rest of a line. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static char *put_control(char *to, uint32_t code, bool json)
{
    if (code == '\n' || code == '\t')
        return stpcpy(to, code == '\n' ? "\\n" : "\\t");
    return to + sprintf(to, json || code >= 0x80 ? "\\u%04x" : "\\x%02x", code);
}

/* How many bytes from the start every style leaves as they are. */
static size_t plain_length(const char *text)
{
    const char *end = text;
    while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
        end++;
    return (size_t)(end - text);
}

static char *put_escaped(char *to, const char *text, enum text_style style)
{
    bool json = style == TEXT_JSON;
    while (*text) {
        uint32_t code = 0;
        size_t plain = plain_length(text), length = plain ? plain : text_decode(text, &code);
        if (plain) {
            to = mempcpy(to, text, plain);
        } else if (!length) {
            to += sprintf(to, json ? "\\\\x%02x" : "\\x%02x", code);
            length = 1;
        } else if (style != TEXT_PLAIN && is_control(code)) {
            to = put_control(to, code, json);
        } else {
            if (json && (code == '"' || code == '\\'))
                *to++ = '\\';
            if (style == TEXT_CSV && code == '"')
                *to++ = '"';
            for (size_t i = 0; i < length; i++)
                *to++ = text[i];
        }
        text += length;
    }
    return to;
}

static bool looks_like_formula(const char *text)
{
    char first = text[strspn(text, " ")];
    return first && strchr("=+-@", first);
}

static size_t room_to_escape(const char *text)
{
    return strlen(text) * strlen("\\u0000") + sizeof "\"'\"";
}

/* Returns the length. */
static size_t escape_into(char *escaped, const char *text, enum text_style style)
{
    char *end = escaped;
    bool is_quoted = style == TEXT_JSON || style == TEXT_CSV;
    if (is_quoted)
        *end++ = '"';
    if (style == TEXT_CSV && looks_like_formula(text))
        *end++ = '\'';
    end = put_escaped(end, text, style);
    if (is_quoted)
        *end++ = '"';
    *end = '\0';
    return (size_t)(end - escaped);
}

char *text_escape(const char *text, enum text_style style)
{
    char *escaped = must(malloc(room_to_escape(text)));
    return must(realloc(escaped, escape_into(escaped, text, style) + 1));
}

void text_write(FILE *out, const char *text, enum text_style style)
{
    char usual[8192];
    size_t room = room_to_escape(text);
    char *escaped = room <= sizeof usual ? usual : must(malloc(room));
    fwrite(escaped, 1, escape_into(escaped, text, style), out);
    if (escaped != usual)
        free(escaped);
}

void write_json_text(FILE *out, const char *before, const char *text)
{
    fputs(before, out);
    text_write(out, text, TEXT_JSON);
}
