/* Prints the variables through which tools are injected, and whether CUPTI is loaded. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(void)
{
    for (char **entry = environ; *entry; entry++)
        if (strstr(*entry, "_INJECTION") || strstr(*entry, "ACC_PROF"))
            puts(*entry);
    FILE *maps = fopen("/proc/self/maps", "r");
    for (char line[4096]; maps && fgets(line, sizeof line, maps);)
        if (strstr(line, "libcupti"))
            fputs(line, stdout);
    return setenv("STILL", "works", 1) || !getenv("STILL");
}
