/* furrow recover */
#include "commands.h"
#include "finish/finish.h"

#include <signal.h>
#include <stdio.h>

int command_recover(int argc, char **argv)
{
    if (argc == 2 && asks_for_help(argv[1])) {
        fputs(usage_recover, stdout);
        return EXIT_FINE;
    }
    if (argc != 2) {
        fprintf(stderr, "furrow: `recover` takes one result directory\n%s", usage_recover);
        return EXIT_CANNOT;
    }
    signal(SIGXFSZ, SIG_IGN);
    struct error error;
    if (finish_killed_run(argv[1], &error))
        return EXIT_FINE;
    fprintf(stderr, "furrow: %s\n", error.text);
    return EXIT_CANNOT;
}
