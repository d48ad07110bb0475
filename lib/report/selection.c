#include "report/selection.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

static bool take_number(const char **text, uint64_t *number)
{
    if (!isdigit((unsigned char)**text))
        return false;
    char *end;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    *text = end;
    return errno == 0;
}

bool number_set_add(struct number_set *set, const char *list)
{
    do {
        struct number_range *range = APPEND(set->ranges, set->count);
        if (!take_number(&list, &range->first))
            return false;
        range->last = range->first;
        if (*list != '-')
            continue;
        list++;
        if (!take_number(&list, &range->last) || range->last < range->first)
            return false;
    } while (*list++ == ',');
    return list[-1] == '\0';
}

bool number_set_has(const struct number_set *set, uint64_t number)
{
    for (uint32_t i = 0; i < set->count; i++)
        if (number >= set->ranges[i].first && number <= set->ranges[i].last)
            return true;
    return set->count == 0;
}

static void drop_pattern(struct selection *selection)
{
    if (selection->pattern)
        regfree(selection->pattern);
    free(selection->pattern);
}

bool selection_set_pattern(struct selection *selection, const char *pattern, struct error *error)
{
    regex_t *compiled = allocate(1, sizeof *compiled);
    int status = regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB);
    if (status != 0) {
        char cause[128];
        regerror(status, compiled, cause, sizeof cause);
        free(compiled);
        return fail(error, "\"%s\" is not a regular expression: %s", pattern, cause);
    }
    drop_pattern(selection);
    selection->pattern = compiled;
    return true;
}

bool selection_has_name(const struct selection *selection, const char *name)
{
    return !selection->pattern || regexec(selection->pattern, name, 0, NULL, 0) == 0;
}

void selection_free(struct selection *selection)
{
    drop_pattern(selection);
    free(selection->processes.ranges);
    free(selection->threads.ranges);
    *selection = (struct selection){};
}
