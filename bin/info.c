/* furrow info */
#include "base/error.h"
#include "commands.h"
#include "parts.h"

#include <stdio.h>

int command_info(int argc, char **argv)
{
    if (argc == 1) {
        fputs("furrow " FURROW_VERSION ", " BUILD_DESCRIPTION "\n" BUILD_PARTS, stdout);
    } else if (asks_for_help(argv[1])) {
        fputs(usage_info, stdout);
    } else {
        fprintf(stderr, "furrow: `info` takes no arguments\n%s", usage_info);
        return EXIT_CANNOT;
    }
    return EXIT_FINE;
}
