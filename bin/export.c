/* furrow export */
#include "export/export.h"
#include "commands.h"
#include "timeline.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    OPTION_FORMAT = OPTION_OWN,
    OPTION_OUTPUT,
    OPTION_GZIP,
    OPTION_FROM,
    OPTION_TO,
    OPTION_APART
};

static const struct option long_options[] = {{"format", required_argument, NULL, OPTION_FORMAT},
                                             {"output", required_argument, NULL, OPTION_OUTPUT},
                                             {"gzip", no_argument, NULL, OPTION_GZIP},
                                             {"from", required_argument, NULL, OPTION_FROM},
                                             {"to", required_argument, NULL, OPTION_TO},
                                             {"per-thread", no_argument, NULL, OPTION_APART},
                                             COMMON_OPTIONS};

struct request {
    struct export_options options;
    unsigned is_folded;
    const char *path;
    bool compresses;
};

static bool take(void *data, const struct argument *argument)
{
    struct request *request = data;
    const char *ending = argument->value ? strrchr(argument->value, '.') : NULL;
    switch (argument->id) {
    case OPTION_OUTPUT:
        request->path = argument->value;
        request->compresses |= ending && strcmp(ending, ".gz") == 0;
        return true;
    case OPTION_GZIP:
        return request->compresses = true;
    case OPTION_FROM:
        return take_duration(argument, &request->options.from_ns);
    case OPTION_TO:
        return take_duration(argument, &request->options.to_ns);
    case OPTION_APART:
        return request->options.per_thread = true;
    default:
        return take_word(argument, "chrome|folded", &request->is_folded);
    }
}

/* The profile is exact even where the timeline is off or cut. */
static bool needs_timeline(const struct request *request)
{
    return !request->is_folded || request->options.from_ns || request->options.to_ns != UINT64_MAX;
}

static bool convert(struct request *request, const struct timeline *timeline, struct output *output,
                    struct error *error)
{
    struct export_options *options = &request->options;
    const struct profile *profile = timeline->profile;
    if (profile && !needs_timeline(request))
        return export_folded_profile(output, profile, options, error);
    for (uint32_t i = 0; profile && i < profile->process_count; i++)
        options->clock_error_ns =
            MAX(options->clock_error_ns, 2 * profile->processes[i].clock_error_ns);
    return (request->is_folded ? export_folded_trace
                               : export_chrome)(output, timeline->run.anchor_path, options, error);
}

static bool run(void *data, const char *path, struct error *error)
{
    struct request *request = data;
    if (request->options.from_ns > request->options.to_ns)
        return fail(error, "--from is later than --to");
    if (request->compresses && !request->path && isatty(STDOUT_FILENO))
        return fail(error, "compressed data is not written to a terminal; use --output FILE");
    struct timeline timeline;
    if (!timeline_open(&timeline, path, needs_timeline(request) ? RUN_TRACE : RUN_PROFILE, error))
        return false;
    struct output output;
    output_init(&output, request->path, request->compresses);
    bool done = convert(request, &timeline, &output, error);
    timeline_close(&timeline);
    return output_close(&output, error) && done;
}

int command_export(int argc, char **argv)
{
    static const struct run_command command = {usage_export, long_options, take, run};
    struct request request = {.options = {.to_ns = UINT64_MAX}};
    return run_command_line(&command, &request, &request.options.selection, argc, argv);
}
