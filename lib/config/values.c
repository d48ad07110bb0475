#include "config/values.h"

#include "config/settings.h"
#include "config/spelling.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A table of words ends with a NULL name. A value prints with the first word that suits it. */
struct word {
    const char *name;
    uint64_t value;
};

static const struct word truths[] = {{"true", 1},   {"false", 0},   {"on", 1}, {"off", 0},
                                     {"yes", 1},    {"no", 0},      {"1", 1},  {"0", 0},
                                     {"y", 1},      {"n", 0},       {"t", 1},  {"f", 0},
                                     {".true.", 1}, {".false.", 0}, {NULL, 0}};

#define KIB (1ULL << 10)
#define MIB (1ULL << 20)
#define GIB (1ULL << 30)
#define TIB (1ULL << 40)

static const struct word size_units[] = {{"T", TIB},   {"G", GIB},   {"M", MIB},   {"K", KIB},
                                         {"", 1},      {"TiB", TIB}, {"GiB", GIB}, {"MiB", MIB},
                                         {"KiB", KIB}, {"TB", TIB},  {"GB", GIB},  {"MB", MIB},
                                         {"KB", KIB},  {"B", 1},     {"bytes", 1}, {NULL, 0}};

#define SECOND 1000000000ULL
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

static const struct word duration_units[] = {
    {"d", DAY},         {"h", HOUR},         {"min", MINUTE},    {"s", SECOND},
    {"ms", 1000000},    {"us", 1000},        {"ns", 1},          {"", SECOND},
    {"m", MINUTE},      {"sec", SECOND},     {"second", SECOND}, {"seconds", SECOND},
    {"minute", MINUTE}, {"minutes", MINUTE}, {"hour", HOUR},     {"hours", HOUR},
    {"day", DAY},       {"days", DAY},       {NULL, 0}};

static bool refuse(struct short_text *why, const char *reason)
{
    snprintf(why->text, sizeof why->text, "%s", reason);
    return false;
}

/* Words and numbers may have blanks around them, as from a job script with CRLF line ends. */
static bool trim(const char *text, struct short_text *trimmed)
{
    static const char blanks[] = " \t\r\n";
    text += strspn(text, blanks);
    size_t length = strlen(text);
    while (length > 0 && strchr(blanks, text[length - 1]))
        length--;
    if (length >= sizeof trimmed->text)
        return false;
    memcpy(trimmed->text, text, length);
    trimmed->text[length] = '\0';
    return true;
}

/* Looks up `name`, the end of `whole`. A suggestion repeats what comes before it. */
static const struct word *find_word(const struct word *words, const char *whole, const char *name,
                                    struct short_text *why)
{
    struct guess guess = {.word = name};
    for (; words->name; words++) {
        if (same_but_for_case(words->name, name))
            return words;
        guess_consider(&guess, words->name);
    }
    if (guess.nearest)
        snprintf(why->text, sizeof why->text, "did you mean \"%.*s%s\"?", (int)(name - whole),
                 whole, guess.nearest);
    return NULL;
}

static bool parse_bool(const char *text, void *value, struct short_text *why)
{
    struct short_text word;
    const struct word *truth =
        trim(text, &word) ? find_word(truths, word.text, word.text, why) : NULL;
    if (truth)
        *(bool *)value = truth->value;
    return truth;
}

static const char *print_bool(const void *value, struct short_text *)
{
    return *(const bool *)value ? "true" : "false";
}

/* digits * 10^exponent. strtod would follow the program's locale, and round large sizes. */
struct decimal {
    uint64_t digits;
    int exponent;
};

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static const char *read_exponent(const char *text, int *exponent)
{
    enum { BEYOND_ANY_QUANTITY = 1000 };
    if (ascii_upper(*text) != 'E')
        return text;
    const char *next = text + 1 + (text[1] == '+' || text[1] == '-');
    if (!is_digit(*next))
        return text;
    int size = 0;
    for (; is_digit(*next); next++)
        if (size < BEYOND_ANY_QUANTITY)
            size = 10 * size + (*next - '0');
    *exponent += text[1] == '-' ? -size : size;
    return next;
}

/* Gives what follows the number, or NULL if there is no number. */
static const char *read_decimal(const char *text, struct decimal *number)
{
    if (!is_digit(text[*text == '.']))
        return NULL;
    bool in_fraction = false;
    for (; is_digit(*text) || (*text == '.' && !in_fraction); text++) {
        if (*text == '.') {
            in_fraction = true;
        } else if (number->digits < UINT64_MAX / 10) {
            number->digits = 10 * number->digits + (uint64_t)(*text - '0');
            number->exponent -= in_fraction;
        } else {
            number->exponent += !in_fraction;
        }
    }
    return read_exponent(text, &number->exponent);
}

/* Stays within 63 bits, so that a quantity can be added to a time or an offset. */
static bool scale(struct decimal number, uint64_t unit, uint64_t *value, struct short_text *why)
{
    __uint128_t product = (__uint128_t)number.digits * unit;
    bool exact = true;
    for (; number.exponent < 0; number.exponent++, product /= 10)
        exact &= product % 10 == 0;
    for (; number.exponent > 0 && product <= INT64_MAX; number.exponent--)
        product *= 10;
    if (product > INT64_MAX)
        return refuse(why, "that is too large");
    /* "1.5" bytes is a forgotten unit, and zero has a meaning of its own for many options. */
    if (!exact && (unit == 1 || product == 0))
        return refuse(why, "that is not a whole number of the smallest unit");
    *value = (uint64_t)product;
    return true;
}

static bool parse_quantity(const struct word *units, const char *text, uint64_t *value,
                           struct short_text *why)
{
    struct short_text trimmed;
    if (!trim(text, &trimmed))
        return false;
    text = trimmed.text;
    struct decimal number = {};
    const char *rest = read_decimal(text + (*text == '+' || *text == '-'), &number);
    if (!rest)
        return false;
    if (*text == '-')
        return refuse(why, "it cannot be negative");
    rest += strspn(rest, " ");
    /* As in 1,5G or 1h30m, where correcting the unit would suggest another amount. */
    if (strpbrk(rest, "0123456789"))
        return false;
    const struct word *unit = find_word(units, text, rest, why);
    return unit && scale(number, unit->value, value, why);
}

static const char *print_quantity(const struct word *units, uint64_t value,
                                  struct short_text *scratch)
{
    if (value == 0)
        return "0";
    while (value % units->value != 0)
        units++;
    snprintf(scratch->text, sizeof scratch->text, "%" PRIu64 "%s", value / units->value,
             units->name);
    return scratch->text;
}

static bool parse_size(const char *text, void *value, struct short_text *why)
{
    return parse_quantity(size_units, text, value, why);
}

static const char *print_size(const void *value, struct short_text *scratch)
{
    return print_quantity(size_units, *(const uint64_t *)value, scratch);
}

static bool parse_duration(const char *text, void *value, struct short_text *why)
{
    return parse_quantity(duration_units, text, value, why);
}

static const char *print_duration(const void *value, struct short_text *scratch)
{
    return print_quantity(duration_units, *(const uint64_t *)value, scratch);
}

static bool parse_path(const char *text, void *value, struct short_text *why)
{
    bool from_home = text[0] == '~' && (text[1] == '/' || text[1] == '\0');
    const char *home = from_home ? getenv("HOME") : "";
    if (!home)
        return refuse(why, "HOME is not set");
    text += from_home;
    if (strlen(home) + strlen(text) >= sizeof(setting_PATH))
        return refuse(why, "that is too long for a path");
    snprintf(value, sizeof(setting_PATH), "%s%s", home, text);
    return true;
}

static bool parse_list(const char *text, void *value, struct short_text *why)
{
    if (strlen(text) >= sizeof(setting_LIST))
        return refuse(why, "that is too long for a list");
    memcpy(value, text, strlen(text) + 1);
    return true;
}

static const char *print_text(const void *value, struct short_text *)
{
    return value;
}

const struct value_type type_BOOL = {"true or false (also on, off, yes, no, 1, 0)", JSON_WORD,
                                     parse_bool, print_bool};
const struct value_type type_SIZE = {"a size such as 500M or 1.5G", JSON_QUANTITY, parse_size,
                                     print_size};
const struct value_type type_DURATION = {"a duration such as 500ms, 30s, 2m or 1.5h", JSON_QUANTITY,
                                         parse_duration, print_duration};
const struct value_type type_PATH = {"a path in quotes", JSON_TEXT, parse_path, print_text};
const struct value_type type_LIST = {"a list with commas, in quotes, or an array of strings",
                                     JSON_LIST, parse_list, print_text};
