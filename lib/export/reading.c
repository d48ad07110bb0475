#include "export/reading.h"

#include "trace/progress.h"

#include <unistd.h>

bool reading_selects(const struct reading *reading, uint32_t location)
{
    const struct location *it = &reading->trace.locations[location];
    return selection_has_thread(&reading->options->selection, it->process, it->thread);
}

bool reading_open(struct reading *reading, const char *anchor_path,
                  const struct export_options *options, const struct output *output,
                  struct error *error)
{
    *reading = (struct reading){.options = options};
    if (!trace_open(&reading->trace, anchor_path, error))
        return false;
    if (!output->path)
        progress_yield_to(STDOUT_FILENO);
    for (uint32_t i = 0; i < reading->trace.location_count; i++)
        if (reading_selects(reading, i))
            return true;
    trace_close(&reading->trace);
    return fail(error, NOTHING_SELECTED);
}

bool reading_close(struct reading *reading, struct error *error)
{
    trace_close(&reading->trace);
    return damage_is_absent(&reading->damage, error);
}
