/* furrow counters [NAME...] */
#include "base/memory.h"
#include "base/text.h"
#include "commands.h"
#include "config/options.h"
#include "counters/plan.h"
#include "metrics/formula.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_COLUMNS = 44 };

static void print_counter(const char *name, const char *remark)
{
    char *shown = text_escape(name, TEXT_TERMINAL);
    printf("%-*s ", NAME_COLUMNS, shown);
    text_write(stdout, remark, TEXT_TERMINAL);
    putchar('\n');
    free(shown);
}

/* A user who came for hardware counters should learn why the list has none. */
static int list_counters(const struct settings *settings)
{
    rusage_list(print_counter);
    papi_list(print_counter);
    struct error why;
    struct event cycles = {.name = "PAPI_TOT_CYC"};
    fflush(stdout);
    if (papi_try(&cycles, settings, &why) != COUNTER_COUNTS)
        fprintf(stderr, "furrow: %s is not among them: %s\n", cycles.name, why.text);
    return EXIT_FINE;
}

static int try_counters(const struct settings *settings)
{
    static struct plan plan;
    struct complaints complaints = {.say = say_complaint};
    plan_make(&plan, settings, &complaints);
    bool all_count = true;
    for (unsigned i = 0; i < plan.summary.count; i++) {
        const struct counter *counter = &plan.counters[i];
        const char *missing = counter->is_late ? "no library here has registered it; in a traced "
                                                 "run it counts once the program does"
                                               : counter->missing;
        char *remark = missing
                           ? format_text("missing: %s", missing)
                           : copy_text(counter->is_estimate ? "counts, as an estimate" : "counts");
        all_count &= !missing;
        print_counter(counter->name, remark);
        free(remark);
    }
    for (unsigned i = 0; i < plan.summary.metric_count; i++) {
        const struct derived_metric *metric = &plan.metrics[i];
        struct error error;
        if (formula_check(metric->formula, &error)) {
            printf("%s = ", metric->name);
            text_write(stdout, metric->formula, TEXT_TERMINAL);
            putchar('\n');
        } else {
            complain(&(struct reading){.complaints = &complaints, .place = metric->name}, "%s",
                     error.text);
        }
    }
    return complaints.count || !all_count ? EXIT_ANSWER_IS_NO : EXIT_FINE;
}

static bool append(setting_LIST list, const char *items)
{
    size_t used = strlen(list), room = sizeof(setting_LIST) - used;
    if ((size_t)snprintf(list + used, room, "%s,", items) < room)
        return true;
    fprintf(stderr, "furrow: a list has at most %zu bytes\n", sizeof(setting_LIST) - 1);
    return false;
}

int command_counters(int argc, char **argv)
{
    static const struct option options[] = {{"metrics", required_argument, NULL, 'm'},
                                            {"multiplex", no_argument, NULL, 'x'},
                                            {"help", no_argument, NULL, 'h'},
                                            {}};
    static struct settings settings;
    settings_set_defaults(&settings);
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        if (option == 'h') {
            fputs(usage_counters, stdout);
            return EXIT_FINE;
        }
        if (option == ':' || option == '?') {
            fprintf(stderr, "furrow: %s %s\n%s", argv[optind - 1],
                    option == ':' ? "needs a value" : "is no option of `counters`", usage_counters);
            return EXIT_CANNOT;
        }
        settings.multiplex |= option == 'x';
        if (option == 'm' && !append(settings.metrics, optarg))
            return EXIT_CANNOT;
    }
    for (int i = optind; i < argc; i++)
        if (!append(settings.counters, argv[i]))
            return EXIT_CANNOT;
    return *settings.counters || *settings.metrics ? try_counters(&settings)
                                                   : list_counters(&settings);
}
