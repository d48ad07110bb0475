/* Reads the FURROW_* variables. */
#include "config/options.h"
#include "config/spelling.h"

#include <stdio.h>
#include <string.h>

/* Module files and build systems describe an installation with FURROW_ROOT, FURROW_LIBDIR and
 * the like. A program must neither warn of those nor, with `strict`, refuse to start. */
static bool describes_installation(const char *name)
{
    static const char *const starts[] = {"BASE", "BIN",     "CFLAGS",  "DIR", "DOC",  "HOME",
                                         "INC",  "INSTALL", "LDFLAGS", "LIB", "PATH", "PREFIX",
                                         "ROOT", "SHLIB",   "VERSION", NULL};
    for (const char *const *start = starts; *start; start++)
        if (strncmp(name, *start, strlen(*start)) == 0)
            return true;
    return false;
}

static void read_variable(const struct reading *reading, const char *value)
{
    const char *variable = reading->place;
    struct guess guess = {.word = variable + strlen(VARIABLE_PREFIX)};
    struct short_text scratch;
    for (const struct option_row *option = option_rows; option < option_rows + OPTION_COUNT;
         option++) {
        if (strcmp(variable, option_variable(option->key, &scratch)) == 0) {
            option_set(reading, option, value);
            return;
        }
        guess_consider(&guess, option->key);
    }
    if (strcmp(variable, SETTINGS_FILE_VARIABLE) == 0 || describes_installation(guess.word))
        return;
    guess_consider(&guess, &SETTINGS_FILE_VARIABLE[strlen(VARIABLE_PREFIX)]);
    complain_of_name(reading, "unknown variable",
                     guess.nearest ? option_variable(guess.nearest, &scratch) : NULL);
}

void settings_read_environment(struct settings *settings, char *const *environment,
                               struct complaints *complaints)
{
    for (; environment && *environment; environment++) {
        const char *entry = *environment;
        if (strncmp(entry, VARIABLE_PREFIX, strlen(VARIABLE_PREFIX)) != 0)
            continue;
        /* An empty variable counts as unset, as from FURROW_OUTPUT=$NOTHING. */
        const char *equals = strchr(entry, '=');
        if (!equals || !equals[1])
            continue;
        struct short_text name, shown;
        snprintf(name.text, sizeof name.text, "%.*s", (int)(equals - entry), entry);
        struct reading reading = {
            settings, complaints, excerpt(name.text, &shown), {FROM_ENVIRONMENT, 0}};
        read_variable(&reading, equals + 1);
    }
}
