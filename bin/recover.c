/* furrow recover */
#include "commands.h"
#include "finish/finish.h"

#include <signal.h>
#include <stdio.h>

static const char usage[] =
    "Usage: furrow recover DIRECTORY\n\n"
    "Writes the trace, the profile and the report of a run that was killed. It is\n"
    "harmless on a run that has finished or is still going, and can be run again.\n\n"
    "Example:\n"
    "  furrow recover furrow-solver-4711.0\n";

int command_recover(int argc, char **argv)
{
    if (argc == 2 && asks_for_help(argv[1])) {
        fputs(usage, stdout);
        return EXIT_FINE;
    }
    if (argc != 2) {
        fprintf(stderr, "furrow: `recover` takes one result directory\n%s", usage);
        return EXIT_CANNOT;
    }
    signal(SIGXFSZ, SIG_IGN);
    struct error error;
    if (finish_killed_run(argv[1], &error))
        return EXIT_FINE;
    fprintf(stderr, "furrow: %s\n", error.text);
    return EXIT_CANNOT;
}
