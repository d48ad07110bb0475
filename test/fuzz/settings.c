/* Any bytes, as a settings file and as variables. Whatever is accepted must print as text that
 * reads back to the same value, and complaints must be safe to show on a terminal. */
#include "base/memory.h"
#include "config/options.h"

#include <stdlib.h>
#include <string.h>

static void require(bool condition)
{
    if (!condition)
        abort();
}

static void require_printable(const char *sentence)
{
    for (; *sentence; sentence++)
        require(*sentence >= ' ' && *sentence <= '~');
}

static void require_round_trip(const struct settings *settings)
{
    struct settings copy = *settings;
    for (const struct option_row *option = option_rows; option < option_rows + OPTION_COUNT;
         option++) {
        struct short_text before, after, why;
        const char *text = option_print(option, settings, &before);
        require(option->type->parse(text, (char *)&copy + option->offset, &why));
        require(strcmp(text, option_print(option, &copy, &after)) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = memcpy(allocate(size + 1, 1), data, size);
    struct settings settings;
    struct complaints complaints = {.say = require_printable};
    settings_set_defaults(&settings);
    settings_read_text(&settings, "fuzz.json", text, size, &complaints);
    require_round_trip(&settings);

    struct short_text variable;
    const char *name = option_variable(option_rows[size % OPTION_COUNT].key, &variable);
    char *environment[] = {format_text(VARIABLE_PREFIX "%s", text),
                           format_text("%s=%s", name, text), NULL};
    settings_read_environment(&settings, environment, &complaints);
    require_round_trip(&settings);
    free(environment[0]);
    free(environment[1]);
    free(text);
    return 0;
}
