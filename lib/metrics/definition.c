#include "metrics/definition.h"

#include "config/options.h"
#include "metrics/names.h"

#include <stdio.h>
#include <string.h>

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static bool copy_label(char label[METRIC_NAME_SIZE], const char *text, size_t length)
{
    return snprintf(label, METRIC_NAME_SIZE, "%.*s", (int)length, text) < METRIC_NAME_SIZE;
}

/* Gives the formula, or NULL. */
static const char *read_name_and_unit(const char *text, struct metric_definition *metric)
{
    size_t length = word_length(text);
    if (!length || (*text >= '0' && *text <= '9') || !copy_label(metric->name, text, length))
        return NULL;
    text = skip_blanks(text + length);
    if (*text == '[') {
        length = strcspn(++text, "]");
        if (!text[length] || !copy_label(metric->unit, text, length))
            return NULL;
        text = skip_blanks(text + length + 1);
    }
    return *text == '=' && *skip_blanks(text + 1) ? skip_blanks(text + 1) : NULL;
}

const struct metric_definition *metrics_find(const struct metric_list *list, const char *name)
{
    for (unsigned i = 0; i < list->count; i++)
        if (strcmp(list->metrics[i].name, name) == 0)
            return &list->metrics[i];
    return NULL;
}

static const char *formula_of(void *list, const char *name)
{
    const struct metric_definition *metric = metrics_find(list, name);
    return metric ? metric->formula : NULL;
}

bool metrics_append(struct metric_list *list, const struct metric_definition *metric,
                    struct error *error)
{
    const struct metric_definition *earlier = metrics_find(list, metric->name);
    if (earlier)
        return strcmp(earlier->formula, metric->formula) == 0 ||
               fail(error, "metric %s is defined twice, with different formulas", metric->name);
    if (list->count == MOST_METRICS)
        return fail(error, "metric %s is one more than the %d allowed", metric->name, MOST_METRICS);
    list->metrics[list->count++] = *metric;
    return true;
}

bool metrics_define(struct metric_list *list, const char *definition, struct error *error)
{
    struct metric_definition metric = {};
    struct short_text shown;
    const char *formula = read_name_and_unit(skip_blanks(definition), &metric);
    if (!formula)
        return fail(error,
                    "\"%s\" is no metric: write NAME [UNIT] = FORMULA, where the name is one word, "
                    "the unit is optional, and each has at most %d bytes",
                    excerpt(definition, &shown), METRIC_NAME_SIZE - 1);
    if (strcmp(metric.name, TIME_NAME) == 0 || strcmp(metric.name, CALLS_NAME) == 0)
        return fail(error, "a metric cannot be named %s, which formulas use", metric.name);
    if (!replace_names(formula, formula_of, list, metric.formula, sizeof metric.formula))
        return fail(error, "metric %s: its formula has more than %d bytes", metric.name,
                    FORMULA_SIZE - 1);
    return metrics_append(list, &metric, error);
}
