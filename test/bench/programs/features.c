/* features FEATURE COUNT: uses one part of furrow.h that often, each time under a new name.
 * Both C and C++. */
#include "measure.h"

#include <furrow.h>
#include <stdlib.h>

CALLED static int use(const char *feature, const char *name, long number)
{
    if (strcmp(feature, "regions") == 0) {
        FURROW_SCOPE(name);
    } else if (strcmp(feature, "counters") == 0) {
        furrow_counter(name, (double)number);
    } else if (strcmp(feature, "marks") == 0) {
        furrow_mark(name);
    } else if (strcmp(feature, "pauses") == 0) {
        furrow_pause();
        furrow_resume();
    } else {
        furrow_region_begin(name);
        int has_stack = strstr(furrow_get_stack(), name) != NULL;
        furrow_region_end(name);
        return has_stack;
    }
    return 1;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    for (long number = strtol(argv[2], NULL, 10); number > 0; number--) {
        char name[32];
        snprintf(name, sizeof name, "name %ld", number);
        if (!use(argv[1], name, number))
            return 1;
    }
    return 0;
}
