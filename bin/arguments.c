#include "arguments.h"

#include "config/spelling.h"
#include "report/report.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#define LEAST_WIDTH 60

bool reject_value(const struct argument *argument, const char *expected)
{
    return fail(argument->error, "--%s takes %s, not \"%s\"", argument->name, expected,
                argument->value);
}

bool take_count(const struct argument *argument, uint32_t least, uint32_t *count)
{
    char *end;
    unsigned long long value = strtoull(argument->value, &end, 10);
    *count = (uint32_t)value;
    if (isdigit((unsigned char)*argument->value) && !*end && value >= least && value <= UINT32_MAX)
        return true;
    return reject_value(argument, least ? "a whole number above 0" : "a whole number");
}

bool take_percent(const struct argument *argument, double most, double *percent)
{
    char *end;
    *percent = strtod(argument->value, &end);
    bool is_number = end != argument->value && (!*end || !strcmp(end, "%"));
    return (is_number && *percent >= 0 && *percent <= most) ||
           reject_value(argument, most > 100 ? "a number, 0 or more" : "a number from 0 to 100");
}

bool take_width(const struct argument *argument, uint32_t *width)
{
    return take_count(argument, 0, width) &&
           (!*width || *width >= LEAST_WIDTH || reject_value(argument, "0, or at least 60"));
}

uint32_t default_width(void)
{
    struct winsize terminal;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col)
        return MAX(terminal.ws_col, LEAST_WIDTH);
    return REPORT_DEFAULT_WIDTH;
}

bool take_list(const struct argument *argument, struct number_set *set)
{
    return number_set_add(set, argument->value) ||
           reject_value(argument, "numbers and ranges such as 0,4-7");
}

bool take_word(const struct argument *argument, const char *words, unsigned *index)
{
    const char *word = words;
    for (*index = 0; *word; ++*index) {
        size_t length = strcspn(word, "|");
        if (strlen(argument->value) == length && !strncmp(word, argument->value, length))
            return true;
        word += length + (word[length] == '|');
    }
    return reject_value(argument, words);
}

static bool take_common(struct selection *selection, const struct argument *argument)
{
    switch (argument->id) {
    case OPTION_PROCESS:
        return take_list(argument, &selection->processes);
    case OPTION_THREAD:
        return take_list(argument, &selection->threads);
    case OPTION_MATCH:
        return selection_set_pattern(selection, argument->value, argument->error);
    default:
        return take_count(argument, 1, &selection->depth);
    }
}

bool reject_option(const struct option *options, int id, char **argv, struct error *error)
{
    const char *given = argv[optind - 1];
    if (id == ':')
        return fail(error, "%s needs a value", given);
    if (optopt >= OPTION_PROCESS || optopt == 'h')
        return fail(error, "%.*s takes no value", (int)strcspn(given, "="), given);
    if (optopt)
        return fail(error, "unknown option -%c; see `furrow %s --help`", optopt, argv[0]);
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(given + 2, "="), given + 2);
    struct guess guess = {.word = name};
    for (const struct option *option = options; option->name; option++)
        guess_consider(&guess, option->name);
    if (guess.nearest)
        return fail(error, "unknown option --%s; did you mean --%s?", name, guess.nearest);
    return fail(error, "unknown option --%s; see `furrow %s --help`", name, argv[0]);
}

/* -o is short for --output, where there is that. */
static int next_option(const struct option *options, int argc, char **argv, int *index)
{
    *index = 0;
    while (options[*index].name && strcmp(options[*index].name, "output") != 0)
        ++*index;
    int id = getopt_long(argc, argv, options[*index].name ? ":ho:" : ":h", options, index);
    return id == 'o' ? options[*index].val : id;
}

static bool parse_and_run(const struct run_command *command, several_runs *run_several,
                          void *request, struct selection *selection, int argc, char **argv,
                          struct error *error)
{
    for (int id, index; (id = next_option(command->options, argc, argv, &index)) != -1;) {
        if (id == 'h') {
            fputs(command->usage, stdout);
            return true;
        }
        if (id == ':' || id == '?')
            return reject_option(command->options, id, argv, error);
        struct argument argument = {id, command->options[index].name, optarg, error};
        if (!(id < OPTION_OWN ? take_common(selection, &argument)
                              : command->take(request, &argument)))
            return false;
    }
    if (argc - optind > 1 && run_several)
        return run_several(request, argv + optind, (uint32_t)(argc - optind), error);
    if (argc - optind != 1)
        return fail(error,
                    "%s needs one run, a result directory or an .otf2 file; "
                    "see `furrow %s --help`",
                    argv[0], argv[0]);
    return command->run(request, argv[optind], error);
}

int run_command_line_of_several(const struct run_command *command, several_runs *run_several,
                                void *request, struct selection *selection, int argc, char **argv)
{
    struct error error;
    bool done = parse_and_run(command, run_several, request, selection, argc, argv, &error);
    selection_free(selection);
    if (done)
        return EXIT_FINE;
    fflush(stdout);
    fprintf(stderr, "furrow: %s\n", error.text);
    return EXIT_CANNOT;
}

int run_command_line(const struct run_command *command, void *request, struct selection *selection,
                     int argc, char **argv)
{
    return run_command_line_of_several(command, NULL, request, selection, argc, argv);
}
