/* furrow info */
#include "base/error.h"
#include "commands.h"
#include "parts.h"

#include <stdio.h>

static const char usage[] = "Usage: furrow info\n\n"
                            "Says which parts this build has, which it lacks, and the Debian or\n"
                            "Ubuntu package that would bring each of those.\n";

int command_info(int argc, char **argv)
{
    if (argc == 1) {
        fputs("furrow " FURROW_VERSION ", " BUILD_DESCRIPTION "\n" BUILD_PARTS, stdout);
    } else if (asks_for_help(argv[1])) {
        fputs(usage, stdout);
    } else {
        fprintf(stderr, "furrow: `info` takes no arguments\n%s", usage);
        return EXIT_CANNOT;
    }
    return EXIT_FINE;
}
