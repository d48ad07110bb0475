#include "export/reading.h"

#include "trace/progress.h"

#include <unistd.h>

bool reading_selects(const struct reading *reading, uint32_t location)
{
    const struct location *it = &reading->trace.locations[location];
    return export_selects(reading->options, it->process, it->thread);
}

bool reading_open(struct reading *reading, const char *anchor_path,
                  const struct export_options *options, const struct output *output,
                  struct error *error)
{
    *reading = (struct reading){.options = options, .has_damage = ATOMIC_FLAG_INIT};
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

void reading_read(struct reading *reading, uint32_t location, event_handler *handler, void *data)
{
    struct error error;
    if (!trace_read(&reading->trace, &reading->trace.locations[location], handler, data, &error) &&
        !atomic_flag_test_and_set(&reading->has_damage))
        reading->damage = error;
}

bool reading_close(struct reading *reading, struct error *error)
{
    trace_close(&reading->trace);
    return !*reading->damage.text || fail(error, "%s", reading->damage.text);
}
