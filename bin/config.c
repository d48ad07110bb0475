/* furrow config default | check | show */
#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"
#include "commands.h"
#include "config/list.h"
#include "config/options.h"
#include "config/spelling.h"
#include "filter/parse.h"
#include "metrics/formula.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void say_complaint(const char *sentence)
{
    fprintf(stderr, "furrow: %s\n", sentence);
}

/* Gives the number of columns taken. */
static int print_member(const struct option_row *option, const struct settings *settings)
{
    struct short_text scratch;
    const char *text = option_print(option, settings, &scratch);
    char *value = option->type->form == JSON_WORD ? copy_text(text) : text_escape(text, TEXT_JSON);
    bool last = option == &option_rows[OPTION_COUNT - 1];
    int columns = printf("    \"%s\": %s%s", option->key, value, last ? "" : ",");
    free(value);
    return columns;
}

static int print_defaults(const char *)
{
    struct settings settings;
    settings_set_defaults(&settings);
    puts("// Furrow's settings. Name this file in " SETTINGS_FILE_VARIABLE
         "; each option's variable overrides it.\n{");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const struct option_row *option = &option_rows[i];
        struct short_text variable;
        printf("%s    // %s.\n    // %s: %s\n", i ? "\n" : "", option->help,
               option_variable(option->key, &variable), option->type->expected);
        print_member(option, &settings);
        putchar('\n');
    }
    puts("}");
    return EXIT_FINE;
}

/* Whether the counters exist depends on the machine, and is for `furrow counters` to say. */
static void check_metrics(struct settings *settings, const char *path,
                          struct complaints *complaints)
{
    static struct metric_list list;
    struct origin origin = settings->origins[OPTION_metrics];
    struct reading reading = {settings, complaints,
                              origin.source == FROM_FILE ? path : VARIABLE_PREFIX "METRICS",
                              origin};
    struct error error;
    setting_LIST item;
    for (const char *rest = settings->metrics; list_next(&rest, item);)
        if (!metrics_add_for_run(&list, item, NULL, 0, &error))
            complain(&reading, "%s", error.text);
    for (unsigned i = 0; i < list.count; i++)
        if (!formula_check(list.metrics[i].formula, &error))
            complain(&reading, "metric %s: %s", list.metrics[i].name, error.text);
}

static int check_filter(const char *path, struct complaints *complaints)
{
    struct filter_file file = {};
    enum filter_outcome outcome = filter_file_read(&file, path, complaints);
    filter_file_free(&file);
    if (outcome == FILTER_NO_MEMORY)
        say_complaint("out of memory");
    if (outcome == FILTER_WRONG)
        return EXIT_ANSWER_IS_NO;
    return outcome == FILTER_READ ? EXIT_FINE : EXIT_CANNOT;
}

/* As a traced program does. */
static int load(struct settings *settings, const char *path)
{
    struct complaints complaints = {.say = say_complaint};
    settings_set_defaults(settings);
    bool readable = !path || settings_read_file(settings, path, &complaints);
    settings_read_environment(settings, environ, &complaints);
    check_metrics(settings, path, &complaints);
    if (*settings->filter)
        readable &= check_filter(settings->filter, &complaints) != EXIT_CANNOT;
    if (!readable)
        return EXIT_CANNOT;
    return complaints.count ? EXIT_ANSWER_IS_NO : EXIT_FINE;
}

static int check_only_filter(const char *path)
{
    int status = check_filter(path, &(struct complaints){.say = say_complaint});
    if (status == EXIT_FINE)
        printf("The filter file %s is fine\n", path);
    return status;
}

static int check(const char *path)
{
    if (path && is_filter_file(path))
        return check_only_filter(path);
    struct settings settings;
    int status = load(&settings, path);
    if (status == EXIT_FINE && path)
        printf("%s and the FURROW_* variables are fine\n", path);
    else if (status == EXIT_FINE)
        puts("The FURROW_* variables are fine; " SETTINGS_FILE_VARIABLE " names no file");
    return status;
}

static int show(const char *path)
{
    enum { ORIGIN_COLUMN = 36 };
    struct settings settings;
    int status = load(&settings, path);
    puts("{");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        int columns = print_member(&option_rows[i], &settings);
        printf("%*s // ", columns < ORIGIN_COLUMN ? ORIGIN_COLUMN - columns : 0, "");
        struct origin origin = settings.origins[i];
        struct short_text variable;
        if (origin.source == FROM_FILE)
            printf("%s:%u\n", path, origin.line);
        else if (origin.source == FROM_ENVIRONMENT)
            puts(option_variable(option_rows[i].key, &variable));
        else
            puts("default");
    }
    puts("}");
    return status;
}

static const struct action {
    const char *name;
    int (*run)(const char *path);
    int most_arguments;
} actions[] = {{"default", print_defaults, 0}, {"check", check, 1}, {"show", show, 1}};

static int run_action(const struct action *action, int count, char **arguments)
{
    if (count > action->most_arguments) {
        fprintf(stderr, "furrow: too many arguments for `config %s`\n%s", action->name,
                usage_config);
        return EXIT_CANNOT;
    }
    const char *named = getenv(SETTINGS_FILE_VARIABLE);
    if (count)
        return action->run(arguments[0]);
    return action->run(named && *named ? named : NULL);
}

int command_config(int argc, char **argv)
{
    if (argc < 2) {
        fprintf(stderr, "furrow: `config` needs one of default, check and show\n%s", usage_config);
        return EXIT_CANNOT;
    }
    if (asks_for_help(argv[argc - 1])) {
        fputs(usage_config, stdout);
        return EXIT_FINE;
    }
    struct guess guess = {.word = argv[1]};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (strcmp(argv[1], actions[i].name) == 0)
            return run_action(&actions[i], argc - 2, argv + 2);
        guess_consider(&guess, actions[i].name);
    }
    return unknown_command("furrow config", &guess);
}
