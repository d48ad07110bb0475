/* furrow dump */
#include "report/dump.h"
#include "base/memory.h"
#include "commands.h"
#include "finish/run.h"
#include "timeline.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: furrow dump [OPTIONS] RUN\n"
    "\n"
    "Prints the timeline, one location (thread) after another.\n"
    "RUN is a result directory or any .otf2 file.\n"
    "\n"
    "  --process LIST    Only these processes, such as 0 or 0,4-7\n"
    "  --thread LIST     Only these threads of each process; the main thread is 0\n"
    "  --location LIST   Only these OTF2 location ids\n"
    "  --from TIME       Only events from this time since the start: 1.5, 20ms, 300us\n"
    "  --to TIME         Only events up to this time\n"
    "  --match REGEX     Only calls whose name matches, and other events whose kind,\n"
    "                    name or text does\n"
    "  --depth N         Only N levels of calls\n"
    "  --format FORMAT   text (default), or json: one object a line\n"
    "\n"
    "Example: furrow dump --thread 0 --from 1.2s --to 1.25s --depth 4 furrow-app-*\n";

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
    static const struct run_command command = {usage, long_options, take, run};
    struct dump_options options = {.to_ns = UINT64_MAX};
    int status = run_command_line(&command, &options, &options.selection, argc, argv);
    free(options.locations.ranges);
    return status;
}
