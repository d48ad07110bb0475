#include "report/fit.h"

#include "base/text.h"

#include <ctype.h>
#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

#define ELLIPSIS "..."
#define ELLIPSIS_WIDTH 3
#define IN " in "
#define DIRECTIVE "!$omp "
#define ANONYMOUS "(anonymous namespace)"

static locale_t unicode;

static void load_unicode(void)
{
    unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
}

static size_t step_beyond_ascii(const char **text)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint32_t character;
    size_t length = text_decode(*text, &character);
    *text += length ? length : 1;
    if (length <= 1)
        return 1;
    pthread_once(&once, load_unicode);
    locale_t previous = uselocale(unicode);
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

/* Steps over a character and gives its columns, the same in every user's locale. */
static inline size_t step(const char **text)
{
    if (!isascii(**text))
        return step_beyond_ascii(text);
    ++*text;
    return 1;
}

size_t text_width(const char *text)
{
    size_t width = 0;
    while (*text)
        width += step(&text);
    return width;
}

/* How many bytes from the start fit in `width` columns. */
static size_t bytes_within(const char *text, size_t width)
{
    const char *end = text;
    for (size_t used = 0; *end;) {
        const char *next = end;
        used += step(&next);
        if (used > width)
            break;
        end = next;
    }
    return (size_t)(end - text);
}

static bool fits(const char *text, size_t width)
{
    return !text[bytes_within(text, width)];
}

/* Puts an ellipsis in place of what lies between the first `head` and the last `tail` columns.
 * That must be wider than the ellipsis, so it also has the bytes for it. */
static char *elide(char *text, size_t head, size_t tail)
{
    char *cut = text + (head ? bytes_within(text, head) : 0);
    const char *rest = cut;
    for (size_t width = text_width(rest); width > tail;)
        width -= step(&rest);
    memmove(cut + ELLIPSIS_WIDTH, rest, strlen(rest) + 1);
    memset(cut, '.', ELLIPSIS_WIDTH);
    return text;
}

char *fit_start(char *text, size_t width)
{
    return fits(text, width) ? text : elide(text, width - ELLIPSIS_WIDTH, 0);
}

char *fit_end(char *text, size_t width)
{
    return fits(text, width) ? text : elide(text, 0, width - ELLIPSIS_WIDTH);
}

/* The length of the next token: one byte, unless it has brackets that enclose nothing. */
static inline size_t token_length(const char *text)
{
    if (*text != '(' && *text != 'o' && *text != '-')
        return 1;
    if (!strncmp(text, ANONYMOUS, strlen(ANONYMOUS)))
        return strlen(ANONYMOUS);
    if (strncmp(text, "operator", strlen("operator")) != 0)
        return strncmp(text, "->", 2) ? 1 : 2;
    const char *symbol = text + strlen("operator");
    return strlen("operator") + (strncmp(symbol, "()", 2) ? strspn(symbol, "<>=-") : 2);
}

/* Just past the bracket that closes the one at `text`, or NULL. */
static const char *group_end(const char *text, const char brackets[2])
{
    for (size_t depth = 0, length; *text; text += length) {
        length = token_length(text);
        if (length == 1)
            depth += (size_t)((*text == brackets[0]) - (*text == brackets[1]));
        if (depth == 0)
            return text + 1;
    }
    return NULL;
}

/* Puts `filler` in place of each group in `brackets` that lies within `keep` others. */
static void collapse(char *text, const char brackets[2], size_t keep, const char *filler)
{
    char *to = text;
    const char *from = text;
    for (size_t depth = 0; *from;) {
        size_t length = token_length(from);
        const char *token = from;
        bool opens = length == 1 && *from == brackets[0];
        if (opens && depth == keep) {
            const char *end = group_end(from, brackets);
            if (!end)
                break;
            bool shorter = strlen(filler) < (size_t)(end - from);
            token = shorter ? filler : from;
            length = shorter ? strlen(filler) : (size_t)(end - from);
            from = end;
        } else {
            depth += opens;
            depth -= depth && length == 1 && *from == brackets[1];
            from += length;
        }
        to = (char *)memmove(to, token, length) + length;
    }
    memmove(to, from, strlen(from) + 1);
}

/* Only function templates have one in their name. It ends at a space outside all brackets. */
static void drop_return_type(char *text)
{
    const char *name = text, *next = text;
    while (next && *next && !(*next == '(' && token_length(next) == 1) &&
           strncmp(next, "operator", strlen("operator")) != 0) {
        if (*next == ' ')
            name = next + 1;
        next = *next == '<' ? group_end(next, "<>") : next + token_length(next);
    }
    if (next && *next && (strstr(next, ">(") || (next > text && next[-1] == '>')))
        memmove(text, name, strlen(name) + 1);
}

static char *drop_scopes(char *text, size_t width)
{
    char *kept = fit_end(text, width) + ELLIPSIS_WIDTH;
    const char *scope = strstr(kept, "::");
    if (scope)
        memmove(kept, scope, strlen(scope) + 1);
    return text;
}

static char *fit_function(char *text, size_t width)
{
    if (fits(text, width))
        return text;
    drop_return_type(text);
    for (size_t keep = 3; keep-- > 1 && !fits(text, width);)
        collapse(text, "<>", keep, "<" ELLIPSIS ">");
    if (!fits(text, width))
        collapse(text, "()", 0, "(" ELLIPSIS ")");
    if (!fits(text, width))
        collapse(text, "<>", 0, "<" ELLIPSIS ">");
    if (!fits(text, width))
        collapse(text, "<>", 0, "<>");
    if (fits(text, width))
        return text;
    size_t room = width - ELLIPSIS_WIDTH;
    return strstr(text, "::") ? drop_scopes(text, width) : elide(text, room / 2, room - room / 2);
}

/* Of "KIND @PLACE in FUNCTION", the kind stays: without it a barrier reads as its function. So does
 * a source line, which says more than the function; an offset says less. */
static char *fit_construct(char *text, char *place, char *in, size_t width)
{
    drop_return_type(in + strlen(IN));
    bare_name(in + strlen(IN));
    if (fits(text, width))
        return text;
    if (!memmem(place, (size_t)(in - place), "+0x", strlen("+0x"))) {
        *in = '\0';
        return fit_start(text, width);
    }
    memmove(place, in, strlen(in) + 1);
    if (!fits(text, width) && strncmp(text, DIRECTIVE, strlen(DIRECTIVE)) == 0 &&
        place >= text + strlen(DIRECTIVE))
        memmove(text, text + strlen(DIRECTIVE), strlen(text + strlen(DIRECTIVE)) + 1);
    char *function = strstr(text, IN) + strlen(IN);
    size_t used = text_width(text) - text_width(function);
    if (used + ELLIPSIS_WIDTH >= width)
        return fit_start(text, width);
    fit_end(function, width - used);
    return text;
}

char *fit_name(char *text, size_t width)
{
    char *place = fits(text, width) ? NULL : strstr(text, " @");
    char *in = place ? strstr(place, IN) : NULL;
    return in ? fit_construct(text, place, in, width) : fit_function(text, width);
}

char *bare_name(char *text)
{
    char *qualifiers = strrchr(text, ')');
    if (qualifiers && qualifiers[1] == ' ')
        qualifiers[1] = '\0';
    collapse(text, "<>", 0, "");
    collapse(text, "()", 0, "");
    return text;
}

void write_wrapped(FILE *out, const char *text, size_t indent, size_t width)
{
    for (;;) {
        size_t length = bytes_within(text, width - indent);
        const char *space = text[length] ? memrchr(text, ' ', length + 1) : NULL;
        if (space && space > text)
            length = (size_t)(space - text);
        fwrite(text, 1, length, out);
        fputc('\n', out);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        fprintf(out, "%*s", (int)indent, "");
    }
}
