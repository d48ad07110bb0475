/* furrow dump */
#include "report/dump.h"
#include "base/memory.h"
#include "commands.h"
#include "finish/run.h"
#include "timeline.h"

#include <stdlib.h>
#include <string.h>

enum { OPTION_LOCATION = OPTION_OWN, OPTION_FROM, OPTION_TO, OPTION_FORMAT };

static const struct option long_options[] = {{"location", required_argument, NULL, OPTION_LOCATION},
                                             {"from", required_argument, NULL, OPTION_FROM},
                                             {"to", required_argument, NULL, OPTION_TO},
                                             {"format", required_argument, NULL, OPTION_FORMAT},
                                             COMMON_OPTIONS};

static bool take(void *data, const struct argument *argument)
{
    struct dump_options *options = data;
    switch (argument->id) {
    case OPTION_LOCATION:
        return take_list(argument, &options->locations);
    case OPTION_FROM:
        return take_duration(argument, &options->from_ns);
    case OPTION_TO:
        return take_duration(argument, &options->to_ns);
    default:
        return take_word(argument, "text|json", &options->format);
    }
}

static bool run(void *data, const char *path, struct error *error)
{
    const struct dump_options *options = data;
    if (options->from_ns > options->to_ns)
        return fail(error, "--from is later than --to");
    struct run run;
    if (!run_open(&run, path, RUN_TRACE, error))
        return false;
    bool whole = dump_write(stdout, run.anchor_path, options, error);
    run_close(&run);
    return whole;
}

int command_dump(int argc, char **argv)
{
    static const struct run_command command = {usage_dump, long_options, take, run};
    struct dump_options options = {.to_ns = UINT64_MAX};
    int status = run_command_line(&command, &options, &options.selection, argc, argv);
    free(options.locations.ranges);
    return status;
}
