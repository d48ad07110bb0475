/* Groups of metrics. A group's file has one definition a line; a line `[TITLE]` starts a variant
 * for other CPUs, a line that starts with a blank continues the last, and # starts a comment. */
#include "base/kernel.h"
#include "config/installed.h"
#include "config/options.h"
#include "config/spelling.h"
#include "metrics/definition.h"
#include "metrics/names.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define GROUP_ENDING ".txt"

struct group {
    char text[64 << 10]; /* lines, each ended by a NUL */
    const char *end;
    struct metric_list variant, best;
    char path[PATH_MAX + NAME_MAX];
};

static bool fail_unknown_group(const char *directory, const char *name, struct error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    struct guess guess = {.word = name};
    char all[512] = "";
    for (int i = 0; i < count; i++) {
        char *group = entries[i]->d_name, *ending = strrchr(group, '.');
        if (!ending || strcmp(ending, GROUP_ENDING) != 0)
            continue;
        *ending = '\0';
        guess_consider(&guess, group);
        snprintf(all + strlen(all), sizeof all - strlen(all), "%s%s", *all ? ", " : "", group);
    }
    struct short_text shown;
    if (guess.nearest)
        fail(error, "unknown group of metrics \"%s\"; did you mean %s?", excerpt(name, &shown),
             guess.nearest);
    else
        fail(error,
             "unknown group of metrics \"%s\"; take one of %s, or write NAME [UNIT] = FORMULA",
             excerpt(name, &shown), all);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
    return false;
}

static bool find_file(struct group *group, const char *name, struct error *error)
{
    char directory[PATH_MAX];
    if (strchr(name, '/')) {
        snprintf(group->path, sizeof group->path, "%s", name);
        return true;
    }
    if (!find_installed(GROUPS_FROM_COMMAND, GROUPS_FROM_MODULE, directory))
        return fail(error, "the groups of metrics, share/furrow/metrics, are not installed");
    snprintf(group->path, sizeof group->path, "%s/%.200s" GROUP_ENDING, directory, name);
    return access(group->path, F_OK) == 0 || fail_unknown_group(directory, name, error);
}

/* Drops comments and joins continued lines. */
static void split_lines(struct group *group)
{
    char *to = group->text;
    for (const char *line = group->text; *line;) {
        size_t indent = strspn(line, " \t"), length = strcspn(line + indent, "#\r\n");
        const char *next = line + strcspn(line, "\n");
        next += *next != '\0';
        while (length > 0 && strchr(" \t", line[indent + length - 1]))
            length--;
        if (length > 0) {
            if (indent > 0 && to > group->text)
                to[-1] = ' ';
            memmove(to, line + indent, length);
            to += length;
            *to++ = '\0';
        }
        line = next;
    }
    group->end = to;
}

static bool read_file(struct group *group, struct error *error)
{
    struct stat status;
    struct short_text shown;
    if (stat(group->path, &status) != 0 || access(group->path, R_OK) != 0)
        return fail(error,
                    "cannot read the group of metrics %s: %m (a formula is written "
                    "NAME [UNIT] = FORMULA)",
                    excerpt(group->path, &shown));
    if (!S_ISREG(status.st_mode) || (size_t)status.st_size >= sizeof group->text)
        return fail(error, "%s is no group of metrics, which is a file of less than 64 KiB",
                    excerpt(group->path, &shown));
    read_small_file(group->path, group->text, sizeof group->text);
    split_lines(group);
    return true;
}

/* The mean availability of the variant's counters. */
static double fitness(const struct metric_list *variant, const struct counter_source *source)
{
    unsigned sum = 0, count = 0;
    for (unsigned i = 0; i < variant->count; i++)
        for (struct name_walk walk = {.rest = variant->metrics[i].formula}; next_counter(&walk);
             count++)
            sum += source->availability(source->context, walk.name);
    return count ? (double)sum / count : COUNTER_COUNTS;
}

/* Gives the title of the next variant or the end; NULL if a definition is wrong. */
static const char *read_variant(struct group *group, const char *line, struct error *error)
{
    struct error cause;
    group->variant.count = 0;
    for (line += *line == '[' ? strlen(line) + 1 : 0; line < group->end && *line != '[';
         line += strlen(line) + 1) {
        if (!metrics_define(&group->variant, line, &cause)) {
            fail(error, "%s: %s", group->path, cause.text);
            return NULL;
        }
    }
    return line;
}

static bool choose_variant(struct group *group, const struct counter_source *source,
                           struct error *error)
{
    double best = -1;
    for (const char *line = group->text; line < group->end && best < COUNTER_COUNTS;) {
        line = read_variant(group, line, error);
        if (!line)
            return false;
        double its = group->variant.count ? fitness(&group->variant, source) : -1;
        if (its > best) {
            best = its;
            group->best = group->variant;
        }
    }
    return group->best.count > 0 || fail(error, "%s defines no metric", group->path);
}

static bool add_group(struct metric_list *list, const char *name,
                      const struct counter_source *source, struct error *error)
{
    struct group *group = calloc(1, sizeof *group);
    if (!group)
        return fail(error, "out of memory");
    bool added = find_file(group, name, error) && read_file(group, error) &&
                 choose_variant(group, source, error);
    for (unsigned i = 0; added && i < group->best.count; i++)
        added = metrics_append(list, &group->best.metrics[i], error);
    free(group);
    return added;
}

bool metrics_add(struct metric_list *list, const char *item, const struct counter_source *source,
                 struct error *error)
{
    return strchr(item, '=') ? metrics_define(list, item, error)
                             : add_group(list, item, source, error);
}

struct names {
    const char *const *names;
    size_t count;
};

static enum availability availability_in_run(const void *context, const char *counter)
{
    const struct names *run = context;
    for (size_t i = 0; i < run->count; i++)
        if (strcmp(run->names[i], counter) == 0)
            return COUNTER_COUNTS;
    return COUNTER_UNKNOWN;
}

bool metrics_add_for_run(struct metric_list *list, const char *item, const char *const *counters,
                         size_t counter_count, struct error *error)
{
    struct names run = {counters, counter_count};
    return metrics_add(list, item, &(struct counter_source){availability_in_run, &run}, error);
}
