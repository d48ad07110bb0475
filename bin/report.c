/* furrow report */
#include "report/report.h"
#include "arguments.h"
#include "base/memory.h"
#include "commands.h"
#include "finish/run.h"
#include "html/html.h"
#include "trace/to_profile.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    OPTION_VIEW = OPTION_OWN, /* plus the view */
    OPTION_ALL = OPTION_VIEW + VIEW_COUNT,
    OPTION_PER_THREAD,
    OPTION_OVER_RANKS,
    OPTION_METRIC,
    OPTION_TOP,
    OPTION_MIN_PERCENT,
    OPTION_FOLD,
    OPTION_SORT,
    OPTION_FORMAT,
    OPTION_OUTPUT,
    OPTION_WIDTH,
    OPTION_FROM_TRACE,
};

static const struct option long_options[] = {
#define VIEW(id, option, write, is_default, help)                               \
    {option, VIEW_##id == VIEW_CALLERS ? required_argument : no_argument, NULL, \
     OPTION_VIEW + VIEW_##id},
#include "report/views.def"
#undef VIEW
    {"over-ranks", no_argument, NULL, OPTION_OVER_RANKS},
    {"rank", required_argument, NULL, OPTION_PROCESS},
    {"metric", required_argument, NULL, OPTION_METRIC},
    {"all", no_argument, NULL, OPTION_ALL},
    {"per-thread", no_argument, NULL, OPTION_PER_THREAD},
    {"top", required_argument, NULL, OPTION_TOP},
    {"min-percent", required_argument, NULL, OPTION_MIN_PERCENT},
    {"fold-recursion", no_argument, NULL, OPTION_FOLD},
    {"sort", required_argument, NULL, OPTION_SORT},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"width", required_argument, NULL, OPTION_WIDTH},
    {"from-trace", no_argument, NULL, OPTION_FROM_TRACE},
    COMMON_OPTIONS};

struct request {
    struct report_options options;
    const char *output;
    bool from_trace, has_format;
};

static bool take(void *data, const struct argument *argument)
{
    struct request *request = data;
    struct report_options *options = &request->options;
    switch (argument->id) {
    case OPTION_TOP:
        return take_count(argument, 1, &options->top);
    case OPTION_MIN_PERCENT:
        return take_percent(argument, 100, &options->min_percent);
    case OPTION_SORT:
        options->sort = argument->value;
        return true;
    case OPTION_METRIC:
        *APPEND(options->metrics, options->metric_count) = argument->value;
        return true;
    case OPTION_OVER_RANKS:
        return options->over_ranks = true;
    case OPTION_FORMAT:
        request->has_format = true;
        return take_word(argument, "text|json|csv|filter|html", &options->format);
    case OPTION_OUTPUT:
        request->output = argument->value;
        if (!request->has_format && !fnmatch("*.html", request->output, FNM_CASEFOLD))
            options->format = REPORT_HTML;
        return true;
    case OPTION_WIDTH:
        return take_width(argument, &options->width);
    case OPTION_ALL:
        return options->all = true;
    case OPTION_PER_THREAD:
        return options->per_thread = true;
    case OPTION_FOLD:
        return options->fold_recursion = true;
    case OPTION_FROM_TRACE:
        return request->from_trace = true;
    case OPTION_VIEW + VIEW_CALLERS:
        options->callee = argument->value;
        return options->views[VIEW_CALLERS] = true;
    default:
        return options->views[argument->id - OPTION_VIEW] = true;
    }
}

/* As the shell would, so that a device or a link stays what it is. */
static bool redirect(const char *path, struct error *error)
{
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0666);
    if (file < 0 || dup2(file, STDOUT_FILENO) < 0)
        return fail(error, "cannot write %s: %m", path);
    if (file != STDOUT_FILENO)
        close(file);
    return true;
}

static bool write_output(const struct request *request, const struct profile *profile,
                         const char *anchor_path, struct error *error)
{
    if (request->output && !redirect(request->output, error))
        return false;
    return request->options.format == REPORT_HTML
               ? html_write(stdout, profile, anchor_path, &request->options, error)
               : report_write(stdout, profile, &request->options, error);
}

static bool read_profile(const struct request *request, const struct run *run,
                         struct profile *profile, struct error *error)
{
    return run->profile_path && !request->from_trace
               ? profile_read(profile, run->profile_path, error)
               : profile_from_trace(profile, run->anchor_path, error);
}

static bool open_run(const struct request *request, struct run *run, const char *path,
                     struct error *error)
{
    return run_open(run, path, request->from_trace ? RUN_TRACE : RUN_PROFILE, error);
}

static bool run(void *data, const char *path, struct error *error)
{
    struct request *request = data;
    request->options.run_name = path;
    if (request->options.format == REPORT_HTML && !request->output && isatty(STDOUT_FILENO))
        return fail(error, "a page is not written to a terminal; add -o report.html");
    struct run run;
    if (!open_run(request, &run, path, error))
        return false;
    struct profile profile;
    bool done = read_profile(request, &run, &profile, error) &&
                write_output(request, &profile, run.anchor_path, error);
    run_close(&run);
    profile_free(&profile);
    return done;
}

static bool load(void *request, const char *path, struct profile *profile, struct error *error)
{
    struct run run;
    if (!open_run(request, &run, path, error))
        return false;
    bool done = read_profile(request, &run, profile, error);
    run_close(&run);
    return done;
}

static bool run_several(void *data, char *const *paths, uint32_t count, struct error *error)
{
    const struct request *request = data;
    const struct report_options *options = &request->options;
    for (enum report_view view = 0; view < VIEW_COUNT; view++)
        if (options->views[view] != (view == VIEW_JOB))
            return fail(error, "report needs one run, a result directory or an .otf2 file; only "
                               "--job, with no other view, takes several");
    if (options->format > REPORT_CSV)
        return fail(error, "the table of several jobs is text, json or csv");
    return (!request->output || redirect(request->output, error)) &&
           report_write_jobs(stdout, paths, count, load, data, options, error);
}

int command_report(int argc, char **argv)
{
    static const struct run_command command = {usage_report, long_options, take, run};
    struct request request = {.options = REPORT_DEFAULTS};
    request.options.width = default_width();
    int status = run_command_line_of_several(&command, run_several, &request,
                                             &request.options.selection, argc, argv);
    free(request.options.metrics);
    return status;
}
