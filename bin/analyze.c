/* furrow analyze */
#include "analysis/analysis.h"
#include "base/memory.h"
#include "commands.h"
#include "timeline.h"

#include <stdlib.h>

enum { OPTION_TOP = OPTION_OWN, OPTION_MIN_PERCENT, OPTION_CLOCK, OPTION_WEAK, OPTION_FORMAT };

static const struct option long_options[] = {
    {"top", required_argument, NULL, OPTION_TOP},
    {"min-percent", required_argument, NULL, OPTION_MIN_PERCENT},
    {"clock-error", required_argument, NULL, OPTION_CLOCK},
    {"weak", no_argument, NULL, OPTION_WEAK},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {}};

struct request {
    struct analysis_options options;
    struct series series;
    unsigned as_json;
};

static bool take(struct request *request, const struct argument *argument)
{
    struct analysis_options *options = &request->options;
    switch (argument->id) {
    case OPTION_TOP:
        return take_count(argument, 1, &options->top);
    case OPTION_MIN_PERCENT:
        return take_percent(argument, 100, &options->min_percent);
    case OPTION_CLOCK:
        return take_duration(argument, &options->clock_error_ns);
    case OPTION_WEAK:
        return request->series.is_weak = true;
    default:
        return take_word(argument, "text|json", &request->as_json);
    }
}

static bool add_run(struct request *request, const char *path, struct error *error)
{
    struct timeline timeline;
    if (!timeline_open(&timeline, path, RUN_TRACE, error))
        return false;
    struct analyzed_run *run = APPEND(request->series.runs, request->series.count);
    run->name = path;
    bool done = analyze(&run->analysis, timeline.run.anchor_path, timeline.profile,
                        &request->options, error);
    timeline_close(&timeline);
    return done;
}

static bool analyze_runs(struct request *request, char **paths, struct error *error)
{
    if (!*paths)
        return fail(error, "analyze needs a run, a result directory or an .otf2 file; "
                           "see `furrow analyze --help`");
    for (; *paths; paths++)
        if (!add_run(request, *paths, error))
            return false;
    series_compare(&request->series);
    (request->as_json ? series_write_json : series_write_text)(stdout, &request->series);
    return true;
}

static bool parse_and_run(struct request *request, int argc, char **argv, struct error *error)
{
    for (int id, index; (id = getopt_long(argc, argv, ":h", long_options, &index)) != -1;) {
        if (id == 'h') {
            fputs(usage_analyze, stdout);
            return true;
        }
        if (id == ':' || id == '?')
            return reject_option(long_options, id, argv, error);
        if (!take(request, &(struct argument){id, long_options[index].name, optarg, error}))
            return false;
    }
    return analyze_runs(request, argv + optind, error);
}

int command_analyze(int argc, char **argv)
{
    struct request request = {.options = ANALYSIS_DEFAULTS};
    struct error error;
    bool done = parse_and_run(&request, argc, argv, &error);
    for (uint32_t i = 0; i < request.series.count; i++)
        analysis_free(&request.series.runs[i].analysis);
    free(request.series.runs);
    if (!done)
        fprintf(stderr, "furrow: %s\n", error.text);
    return done ? EXIT_FINE : EXIT_CANNOT;
}
