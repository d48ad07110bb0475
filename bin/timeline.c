#include "timeline.h"

#include "config/values.h"

#include <stdio.h>

bool timeline_open(struct timeline *timeline, const char *path, enum run_need need,
                   struct error *error)
{
    *timeline = (struct timeline){};
    struct run *run = &timeline->run;
    if (!run_open(run, path, need, error))
        return false;
    if (!run->profile_path)
        return true;
    if (profile_read(&timeline->storage, run->profile_path, error)) {
        timeline->profile = &timeline->storage;
    } else if (run->anchor_path) {
        fprintf(stderr, "furrow: %s; going by the trace alone\n", error->text);
    } else {
        run_close(run);
        return false;
    }
    return true;
}

void timeline_close(struct timeline *timeline)
{
    profile_free(&timeline->storage);
    run_close(&timeline->run);
}

bool take_duration(const struct argument *argument, uint64_t *ns)
{
    return type_DURATION.parse(argument->value, ns, &(struct short_text){}) ||
           reject_value(argument, "a time such as 1.5 (seconds), 20ms, 300us or 2min");
}
