#include "metrics/names.h"

#include <stdio.h>
#include <string.h>

#define DIGITS "0123456789"

size_t word_length(const char *text)
{
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_" DIGITS);
}

/* As in perf::PAGE-FAULTS, but not perf::FAULTS-1, perf::FAULTS-calls or perf::A-perf::B. */
static bool is_hyphen(const char *name, const char *sign)
{
    return strncmp(name, "perf::", strlen("perf::")) == 0 && sign[1] >= 'A' && sign[1] <= 'Z' &&
           strncmp(sign + 1, "PAPI_", strlen("PAPI_")) != 0;
}

static bool continues_name(const char *name, const char *sign)
{
    if (*sign == ':')
        return word_length(sign + strspn(sign, ":")) > 0;
    if (*sign == '=') /* a qualifier, such as :u=1 */
        return word_length(sign + 1) > 0 && memchr(name, ':', (size_t)(sign - name));
    return *sign == '.' || (*sign == '-' && is_hyphen(name, sign));
}

static const char *end_of_name(const char *name)
{
    const char *next = name + word_length(name);
    while (continues_name(name, next))
        next += 1 + word_length(next + 1);
    return next;
}

static bool found(struct name_walk *walk, const char *name, const char *end)
{
    snprintf(walk->name, sizeof walk->name, "%.*s", (int)(end - name), name);
    return true;
}

bool next_name(struct name_walk *walk)
{
    while (*walk->rest) {
        const char *start = walk->start = walk->rest;
        if (*start == '{') {
            walk->rest = start + 1 + strcspn(start + 1, "{}");
            if (*walk->rest == '}')
                return found(walk, start + 1, walk->rest++);
        } else if (strchr(DIGITS ".", *start) || !word_length(start)) {
            /* The e of 1e9 and 1.e9 starts no name. */
            walk->rest += 1 + (strchr(DIGITS ".", *start) ? word_length(start + 1) : 0);
        } else {
            walk->rest = end_of_name(start);
            if (*walk->rest != '(')
                return found(walk, start, walk->rest);
        }
    }
    return false;
}

bool next_counter(struct name_walk *walk)
{
    while (next_name(walk))
        if (strcmp(walk->name, TIME_NAME) != 0 && strcmp(walk->name, CALLS_NAME) != 0)
            return true;
    return false;
}

bool replace_names(const char *formula, const char *(*replace)(void *context, const char *name),
                   void *context, char *result, size_t size)
{
    size_t length = 0;
    for (struct name_walk walk = {.rest = formula}; length < size && next_name(&walk);) {
        const char *replacement = replace(context, walk.name);
        if (!replacement)
            continue;
        length += (size_t)snprintf(result + length, size - length, "%.*s(%s)",
                                   (int)(walk.start - formula), formula, replacement);
        formula = walk.rest;
    }
    return length < size &&
           (size_t)snprintf(result + length, size - length, "%s", formula) < size - length;
}
