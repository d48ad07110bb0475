#include "config/options.h"

#include "config/spelling.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const struct option_row option_rows[OPTION_COUNT] = {
#define OPTION(key, type, fallback, help) \
    {#key, fallback, help, &type_##type, offsetof(struct settings, key)},
#include "config/options.def"
#undef OPTION
};

void settings_set_defaults(struct settings *settings)
{
    memset(settings, 0, sizeof *settings);
    struct short_text why;
    for (const struct option_row *option = option_rows; option < option_rows + OPTION_COUNT;
         option++)
        option->type->parse(option->fallback, (char *)settings + option->offset, &why);
}

const char *option_variable(const char *key, struct short_text *scratch)
{
    snprintf(scratch->text, sizeof scratch->text, VARIABLE_PREFIX "%s", key);
    for (char *letter = scratch->text; *letter; letter++)
        *letter = ascii_upper(*letter);
    return scratch->text;
}

const char *option_print(const struct option_row *option, const struct settings *settings,
                         struct short_text *scratch)
{
    return option->type->print((const char *)settings + option->offset, scratch);
}

void option_set(const struct reading *reading, const struct option_row *option, const char *text)
{
    struct short_text why = {""};
    if (option->type->parse(text, (char *)reading->settings + option->offset, &why))
        reading->settings->origins[option - option_rows] = reading->origin;
    else
        complain_of_value(reading, option, text, why.text);
}

void complain_of_value(const struct reading *reading, const struct option_row *option,
                       const char *text, const char *why)
{
    struct short_text wrong, printed, kept;
    complain(reading, "%s cannot be \"%s\" and stays \"%s\": %s%s", option->key,
             excerpt(text, &wrong),
             excerpt(option_print(option, reading->settings, &printed), &kept),
             *why ? "" : "expected ", *why ? why : option->type->expected);
}

void complain_of_name(const struct reading *reading, const char *problem, const char *nearest)
{
    if (nearest)
        complain(reading, "%s; did you mean %s?", problem, nearest);
    else
        complain(reading, "%s; `furrow config default` lists them all", problem);
}

void complain(const struct reading *reading, const char *format, ...)
{
    char sentence[1024];
    /* Half of the sentence is kept for the cause, however long the file's path is. */
    int length = reading->origin.line
                     ? snprintf(sentence, sizeof sentence, "%.500s:%u: ", reading->place,
                                reading->origin.line)
                     : snprintf(sentence, sizeof sentence, "%.500s: ", reading->place);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence + length, sizeof sentence - (size_t)length, format, arguments);
    va_end(arguments);
    reading->complaints->count++;
    reading->complaints->say(sentence);
}

const char *excerpt(const char *text, struct short_text *scratch)
{
    char *next = scratch->text;
    const char *last = scratch->text + sizeof scratch->text - sizeof "\\xNN...";
    for (; *text && next <= last; text++) {
        unsigned char byte = (unsigned char)*text;
        next += snprintf(next, sizeof "\\xNN", byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    snprintf(next, sizeof "...", "%s", *text ? "..." : "");
    return scratch->text;
}
