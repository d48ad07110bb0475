#include "report/quantities.h"

#include "base/memory.h"
#include "base/text.h"
#include "metrics/formula.h"
#include "report/writer.h"

#include <stdlib.h>
#include <string.h>

static struct quantity *add_quantity(struct quantities *quantities, const char *name,
                                     const char *unit)
{
    struct quantity *quantity = APPEND(quantities->items, quantities->count);
    quantity->name = copy_text(name);
    quantity->unit = copy_text(unit);
    return quantity;
}

static void add_counters(struct report *report)
{
    const struct profile *profile = report->profile;
    uint64_t *having = allocate(profile->counter_count, sizeof *having), threads = 0;
    for (uint32_t i = 0; i < report->member_count; i++) {
        const struct profile_thread *thread = report->members[i].thread;
        threads += thread->node_count > 0;
        for (uint32_t c = 0; thread->node_count && c < thread->column_count; c++)
            having[thread->columns[c].counter]++;
    }
    for (uint32_t i = 0; i < profile->counter_count; i++) {
        const struct profile_counter *counter = &profile->counters[i];
        struct quantity *quantity = add_quantity(&report->quantities, counter->name, counter->unit);
        quantity->is_estimate = counter->is_estimate;
        quantity->threads_lacking = threads - having[i];
        if (quantity->threads_lacking || (!threads && *counter->missing))
            quantity->missing =
                copy_text(*counter->missing ? counter->missing : "it was not read there");
    }
    free(having);
}

static bool add_metric(struct quantities *quantities, const struct profile_metric *metric,
                       const char *const *counters, struct error *error)
{
    uint32_t counter_count = quantities->measured - QUANTITY_FIRST_COUNTER;
    struct quantity *quantity = add_quantity(quantities, metric->name, metric->unit);
    struct error cause;
    quantity->formula_text = copy_text(metric->formula);
    quantity->formula = formula_compile(metric->formula, counters, counter_count, &cause);
    if (!quantity->formula) {
        quantity->missing = copy_text(cause.text);
        return fail(error, "metric %s: %s", metric->name, cause.text);
    }
    for (uint32_t i = 0; i < counter_count; i++) {
        const struct quantity *counter = &quantities->items[QUANTITY_FIRST_COUNTER + i];
        if (!formula_uses(quantity->formula, i))
            continue;
        quantity->is_estimate |= counter->is_estimate;
        if (counter->missing && !quantity->missing)
            quantity->missing = format_text("it needs %s", counter->name);
    }
    return true;
}

/* The run's own metrics go into the list first, so that the options can build on them. */
static bool add_requested_metrics(struct report *report, const char *const *counters,
                                  struct error *error)
{
    const struct profile *profile = report->profile;
    struct metric_list *list = allocate(1, sizeof *list);
    for (uint32_t i = 0; i < profile->metric_count && i < MOST_METRICS; i++) {
        struct metric_definition *copy = &list->metrics[list->count++];
        snprintf(copy->name, sizeof copy->name, "%s", profile->metrics[i].name);
        snprintf(copy->unit, sizeof copy->unit, "%s", profile->metrics[i].unit);
        snprintf(copy->formula, sizeof copy->formula, "%s", profile->metrics[i].formula);
    }
    unsigned first = list->count;
    bool fine = true;
    for (uint32_t i = 0; fine && i < report->options.metric_count; i++)
        fine = metrics_add_for_run(list, report->options.metrics[i], counters,
                                   profile->counter_count, error);
    for (unsigned i = first; fine && i < list->count; i++) {
        struct metric_definition *metric = &list->metrics[i];
        fine = add_metric(&report->quantities,
                          &(struct profile_metric){metric->name, metric->unit, metric->formula},
                          counters, error);
    }
    free(list);
    return fine;
}

static bool add_metrics(struct report *report, struct error *error)
{
    const struct profile *profile = report->profile;
    const char **counters = allocate(profile->counter_count, sizeof *counters);
    for (uint32_t i = 0; i < profile->counter_count; i++)
        counters[i] = profile->counters[i].name;
    /* A fault in one of these is shown beside it, and is no reason to withhold the report. */
    for (uint32_t i = 0; i < profile->metric_count; i++)
        add_metric(&report->quantities, &profile->metrics[i], counters, &(struct error){});
    bool fine = add_requested_metrics(report, counters, error);
    free(counters);
    return fine;
}

static bool choose_sort(struct report *report, struct error *error)
{
    static const char *const kinds[] = {"self", "total", "", "calls"};
    static const char *const suffixes[] = {"_self", "_total", ""};
    const char *key = report->options.sort;
    struct sort *sort = &report->sort;
    sort->measure.kind = MEASURE_NATURAL;
    if (!key)
        return true;
    sort->by_name = !strcmp(key, "name");
    sort->by_imbalance = !strcmp(key, "imbalance");
    if (sort->by_name || sort->by_imbalance)
        return true;
    for (sort->measure.kind = 0; sort->measure.kind <= MEASURE_CALLS; sort->measure.kind++)
        if (*key && !strcmp(key, kinds[sort->measure.kind]))
            return true;
    for (uint32_t i = QUANTITY_FIRST_COUNTER; i < report->quantities.count; i++) {
        const char *name = report->quantities.items[i].name;
        size_t length = strlen(name);
        for (unsigned kind = 0; !strncmp(key, name, length) && kind < COUNT_OF(suffixes); kind++) {
            sort->measure = (struct measure){kind, i};
            if (!strcmp(key + length, suffixes[kind]))
                return true;
        }
    }
    return fail(error,
                "--sort takes self|total|calls|name|imbalance, or a counter or metric that "
                "--counters lists, not \"%s\"",
                key);
}

bool choose_quantities(struct report *report, struct error *error)
{
    add_quantity(&report->quantities, "time", "ns");
    add_counters(report);
    report->quantities.measured = report->quantities.count;
    return add_metrics(report, error) && choose_sort(report, error);
}

void quantities_free(struct quantities *quantities)
{
    for (uint32_t i = 0; i < quantities->count; i++) {
        struct quantity *quantity = &quantities->items[i];
        free(quantity->name);
        free(quantity->unit);
        free(quantity->formula_text);
        free(quantity->missing);
        formula_free(quantity->formula);
    }
    free(quantities->items);
}

static char *describe(const struct report *report, const struct quantity *quantity)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs(quantity->name, out);
    if (*quantity->unit)
        fprintf(out, " [%s]", quantity->unit);
    if (quantity->formula_text)
        fprintf(out, " = %s", quantity->formula_text);
    if (quantity->is_estimate)
        fputs(", an estimate (~) from multiplexed counting", out);
    if (quantity->missing) {
        fputs(quantity->formula_text ? ", with blanks" : ", missing", out);
        if (quantity->threads_lacking && quantity->threads_lacking < report->member_count)
            fprintf(out, " in %s of %s, and so in every sum that includes them",
                    format_count(NUMBER_TEXT, quantity->threads_lacking),
                    format_counted(PHRASE, report->member_count, "thread", "threads"));
        fprintf(out, ": %s", quantity->missing);
    }
    fclose(out);
    return must(text);
}

void write_quantity_lines(const struct report *report)
{
    for (uint32_t i = QUANTITY_FIRST_COUNTER; i < report->quantities.count; i++) {
        char *text = describe(report, &report->quantities.items[i]);
        write_paragraph(report, i < report->quantities.measured ? "Counter" : "Metric", LABEL_WIDTH,
                        "%s", text);
        free(text);
    }
}

void write_quantities(struct report *report)
{
    const struct quantity *items = report->quantities.items + QUANTITY_FIRST_COUNTER;
    struct sheet sheet = {.key = "counters", .if_empty = "The run has no counters."};
    uint32_t count = report->quantities.count - QUANTITY_FIRST_COUNTER;
    if (count && report->options.format == REPORT_TEXT)
        return; /* the lines above have said it */
    sheet_add(&sheet, "name", NULL, CELL_TEXT, VALUES(items, name));
    sheet_add(&sheet, "unit", NULL, CELL_TEXT, VALUES(items, unit));
    sheet_add(&sheet, "formula", NULL, CELL_TEXT, VALUES(items, formula_text));
    sheet_add(&sheet, "estimate", NULL, CELL_FLAG, VALUES(items, is_estimate));
    sheet_add(&sheet, "missing", NULL, CELL_TEXT, VALUES(items, missing));
    sheet_order(&sheet, count, NULL);
    write_sheet(report, &sheet);
}
