/* furrow check */
#include "analysis/check.h"
#include "commands.h"
#include "timeline.h"

enum { OPTION_CUT_SHORT = OPTION_OWN, OPTION_CLOCK_ERROR, OPTION_FORMAT };

static const struct option long_options[] = {
    {"cut-short", no_argument, NULL, OPTION_CUT_SHORT},
    {"clock-error", required_argument, NULL, OPTION_CLOCK_ERROR},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"help", no_argument, NULL, 'h'},
    {}};

struct request {
    struct check_options options;
    unsigned as_json;
    bool has_faults;
};

static bool take(void *data, const struct argument *argument)
{
    struct request *request = data;
    switch (argument->id) {
    case OPTION_CUT_SHORT:
        return request->options.cut_short = true;
    case OPTION_CLOCK_ERROR:
        return take_duration(argument, &request->options.clock_error_ns);
    default:
        return take_word(argument, "text|json", &request->as_json);
    }
}

static bool run(void *data, const char *path, struct error *error)
{
    struct request *request = data;
    struct timeline timeline;
    if (!timeline_open(&timeline, path, RUN_TRACE, error))
        return false;
    struct verdict verdict;
    bool done =
        check_trace(&verdict, timeline.run.anchor_path, timeline.profile, &request->options, error);
    timeline_close(&timeline);
    if (done) {
        (request->as_json ? verdict_write_json : verdict_write_text)(stdout, &verdict);
        request->has_faults = verdict.fault_kinds > 0;
        verdict_free(&verdict);
    }
    return done;
}

int command_check(int argc, char **argv)
{
    static const struct run_command command = {usage_check, long_options, take, run};
    struct request request = {};
    int status = run_command_line(&command, &request, &(struct selection){}, argc, argv);
    return request.has_faults ? EXIT_ANSWER_IS_NO : status;
}
