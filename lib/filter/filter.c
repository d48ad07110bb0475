#include "filter/filter.h"

#include "config/list.h"
#include "filter/parse.h"

#include <stdlib.h>
#include <string.h>

struct filter {
    struct filter_file file;
    struct rules include, exclude;
};

static bool add_list(struct rules *rules, const char *list)
{
    setting_LIST item;
    while (list_next(&list, item))
        if (!rules_add(rules, item, strlen(item), (struct verdict){.rank = rules->count + 1}))
            return false;
    return true;
}

struct filter *filter_create(const struct settings *settings, struct complaints *complaints)
{
    struct filter *filter = calloc(1, sizeof *filter);
    if (filter && add_list(&filter->include, settings->include) &&
        add_list(&filter->exclude, settings->exclude) &&
        (!*settings->filter ||
         filter_file_read(&filter->file, settings->filter, complaints) != FILTER_NO_MEMORY))
        return filter;
    filter_free(filter);
    return NULL;
}

/* The parameters are the last parentheses: there may be others in operator() or a template. */
static size_t length_without_parameters(const char *name)
{
    const char *at = strrchr(name, ')');
    for (size_t depth = 0; at && at > name; at--) {
        depth += *at == ')';
        if (*at == '(' && --depth == 0)
            return (size_t)(at - name);
    }
    return strlen(name);
}

/* Compilers and tools spell one function in several ways, and a name written out in full means it
 * in any of them. Wildcards see only the name shown: `*_*` must not match every linker's name. */
static struct verdict match_name(const struct rules *rules, const char *name, const char *mangled)
{
    struct verdict verdict = {};
    rules_match(rules, name, &verdict);
    if (!*mangled || strcmp(name, mangled) == 0)
        return verdict;
    rules_match_exactly(rules, mangled, strlen(mangled), &verdict);
    const char *colon = strrchr(name, ':');
    if (strncmp(mangled, "_Z", 2) == 0)
        rules_match_exactly(rules, name, length_without_parameters(name), &verdict);
    else if (colon) /* Fortran's module::procedure */
        rules_match_exactly(rules, colon + 1, strlen(colon + 1), &verdict);
    return verdict;
}

static bool excludes_source(const struct rules *rules, const char *path)
{
    struct verdict verdict = {};
    if (*path)
        rules_match(rules, path, &verdict);
    const char *slash = strrchr(path, '/');
    if (slash)
        rules_match_exactly(rules, slash + 1, strlen(slash + 1), &verdict);
    return verdict.excludes;
}

bool filter_excludes(const struct filter *filter, const char *name, const char *mangled,
                     const char *file)
{
    if (filter->include.count && !match_name(&filter->include, name, mangled).rank)
        return true;
    if (match_name(&filter->exclude, name, mangled).rank)
        return true;
    struct verdict verdict = match_name(&filter->file.names, name, mangled);
    rules_match(&filter->file.mangled, *mangled ? mangled : name, &verdict);
    return verdict.excludes || excludes_source(&filter->file.files, file);
}

void filter_free(struct filter *filter)
{
    if (!filter)
        return;
    filter_file_free(&filter->file);
    rules_free(&filter->include);
    rules_free(&filter->exclude);
    free(filter);
}
