/* The `furrow` command: picks a subcommand, and sees to it that its output arrived. */
#include "base/error.h"
#include "base/memory.h"
#include "commands.h"
#include "config/spelling.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const struct command {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"wrap", command_wrap},     {"run", command_run},           {"report", command_report},
    {"dump", command_dump},     {"diff", command_diff},         {"analyze", command_analyze},
    {"check", command_check},   {"export", command_export},     {"recover", command_recover},
    {"config", command_config}, {"counters", command_counters}, {"info", command_info},
};

static int print_usage(FILE *stream, int status)
{
    fputs(usage_furrow, stream);
    return status;
}

static int run_command(int argc, char **argv)
{
    struct guess guess = {.word = argv[0]};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
        guess_consider(&guess, commands[i].name);
    }
    guess_consider(&guess, "--help");
    guess_consider(&guess, "--version");
    return unknown_command("furrow", &guess);
}

int unknown_command(const char *parent, const struct guess *guess)
{
    fprintf(stderr, "furrow: unknown command \"%s\"; ", guess->word);
    if (guess->nearest)
        fprintf(stderr, "did you mean `%s %s`?\n", parent, guess->nearest);
    else
        fprintf(stderr, "`%s --help` lists them all\n", parent);
    return EXIT_CANNOT;
}

bool asks_for_help(const char *argument)
{
    return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2)
        return print_usage(stderr, EXIT_CANNOT);
    if (strcmp(argv[1], "--version") == 0) {
        puts("furrow " FURROW_VERSION);
        return EXIT_FINE;
    }
    if (!asks_for_help(argv[1]) && strcmp(argv[1], "help") != 0)
        return run_command(argc - 1, argv + 1);
    if (argc == 2)
        return print_usage(stdout, EXIT_FINE);
    return run_command(2, (char *[]){argv[2], "--help", NULL});
}

/* SIGPIPE usually ends the command when its reader leaves; where it is ignored, look. */
static bool reader_has_left(void)
{
    struct pollfd output = {.fd = STDOUT_FILENO};
    return poll(&output, 1, 0) == 1 && (output.revents & (POLLERR | POLLHUP));
}

int main(int argc, char **argv)
{
    int status = dispatch(argc, argv);
    int cause = fflush(stdout) == 0 ? EIO : errno;
    if (!ferror(stdout) || reader_has_left())
        return status;
    fprintf(stderr, "furrow: cannot write the output: %s\n", strerror(cause));
    return EXIT_CANNOT;
}
