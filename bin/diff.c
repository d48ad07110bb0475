/* furrow diff */
#include "report/diff.h"
#include "arguments.h"
#include "base/memory.h"
#include "commands.h"
#include "finish/run.h"
#include "trace/to_profile.h"

#include <math.h>
#include <stdlib.h>

enum {
    OPTION_RUN = 1, /* what getopt_long() makes of an operand */
    OPTION_VERSUS = OPTION_OWN,
    OPTION_FAIL_ABOVE,
    OPTION_MIN_PERCENT,
    OPTION_SUM,
    OPTION_TOP,
    OPTION_FORMAT,
    OPTION_WIDTH,
};

static const struct option long_options[] = {
    {"vs", no_argument, NULL, OPTION_VERSUS},
    {"fail-above", required_argument, NULL, OPTION_FAIL_ABOVE},
    {"min-percent", required_argument, NULL, OPTION_MIN_PERCENT},
    {"sum", no_argument, NULL, OPTION_SUM},
    {"match", required_argument, NULL, OPTION_MATCH},
    {"top", required_argument, NULL, OPTION_TOP},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"width", required_argument, NULL, OPTION_WIDTH},
    {"help", no_argument, NULL, 'h'},
    {}};

struct request {
    struct diff diff;
    enum side side; /* of the runs that come next */
    bool wants_help;
};

static bool take(struct request *request, const struct argument *argument)
{
    struct diff *diff = &request->diff;
    switch (argument->id) {
    case OPTION_RUN:
        *APPEND(diff->runs, diff->run_count) =
            (struct diff_run){argument->value, .side = request->side};
        return true;
    case OPTION_VERSUS:
        return request->side++ == BEFORE || fail(argument->error, "--vs may be given only once");
    case OPTION_FAIL_ABOVE:
        return take_percent(argument, INFINITY, &diff->options.fail_above);
    case OPTION_MIN_PERCENT:
        return take_percent(argument, 100, &diff->options.min_percent);
    case OPTION_SUM:
        return diff->options.sums = true;
    case OPTION_MATCH:
        return selection_set_pattern(&diff->options.selection, argument->value, argument->error);
    case OPTION_TOP:
        return take_count(argument, 1, &diff->options.top);
    case OPTION_FORMAT:
        return take_word(argument, "text|json|csv|markdown", &diff->options.format);
    case OPTION_WIDTH:
        return take_width(argument, &diff->options.width);
    default:
        return request->wants_help = true;
    }
}

static bool parse(struct request *request, int argc, char **argv, struct error *error)
{
    for (int id, index = 0; (id = getopt_long(argc, argv, "-:h", long_options, &index)) != -1;) {
        if (id == ':' || id == '?')
            return reject_option(long_options, id, argv, error);
        if (!take(request, &(struct argument){id, long_options[index].name, optarg, error}))
            return false;
    }
    for (; optind < argc; optind++)
        take(request, &(struct argument){OPTION_RUN, .value = argv[optind]});
    struct diff *diff = &request->diff;
    if (request->side == BEFORE && diff->run_count == 2)
        diff->runs[1].side = AFTER;
    return request->wants_help ||
           (diff->run_count && diff->runs[0].side != diff->runs[diff->run_count - 1].side) ||
           fail(error, "diff needs two runs, or runs on both sides of --vs; "
                       "see `furrow diff --help`");
}

static bool load(struct diff_run *one, struct error *error)
{
    struct run run;
    if (!run_open(&run, one->name, RUN_PROFILE, error))
        return false;
    bool done = run.profile_path ? profile_read(&one->profile, run.profile_path, error)
                                 : profile_from_trace(&one->profile, run.anchor_path, error);
    run_close(&run);
    return done;
}

static int compare(struct diff *diff, struct error *error)
{
    for (uint32_t i = 0; i < diff->run_count; i++)
        if (!load(&diff->runs[i], error))
            return EXIT_CANNOT;
    diff_compare(diff);
    bool is_data = diff->options.format == DIFF_JSON || diff->options.format == DIFF_CSV;
    (is_data ? diff_write_data : diff_write_text)(stdout, diff);
    struct changes regressions = diff_regressions(diff);
    free(regressions.items);
    return regressions.count ? EXIT_ANSWER_IS_NO : EXIT_FINE;
}

int command_diff(int argc, char **argv)
{
    struct request request = {
        .diff.options = {.fail_above = -1, .min_percent = 2, .width = default_width()}};
    struct error error;
    int status = parse(&request, argc, argv, &error) ? EXIT_FINE : EXIT_CANNOT;
    if (status == EXIT_FINE && request.wants_help)
        fputs(usage_diff, stdout);
    else if (status == EXIT_FINE)
        status = compare(&request.diff, &error);
    if (status == EXIT_CANNOT)
        fprintf(stderr, "furrow: %s\n", error.text);
    diff_free(&request.diff);
    return status;
}
