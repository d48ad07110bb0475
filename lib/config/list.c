#include "config/list.h"

#include <stdio.h>
#include <string.h>

#define BLANKS " \t\r\n"

bool list_next(const char **rest, setting_LIST item)
{
    const char *start = *rest + strspn(*rest, "," BLANKS), *next = start, *end = start;
    for (size_t depth = 0; *next && (depth > 0 || *next != ','); next++) {
        if (strchr("([{", *next))
            depth++;
        else if (strchr(")]}", *next) && depth > 0)
            depth--;
        if (!strchr(BLANKS, *next))
            end = next + 1;
    }
    snprintf(item, sizeof(setting_LIST), "%.*s", (int)(end - start), start);
    *rest = next;
    return end > start;
}
