/* For the commands that read a run's timeline, and its profile if it has one. */
#ifndef FURROW_BIN_TIMELINE_H
#define FURROW_BIN_TIMELINE_H

#include "arguments.h"
#include "finish/run.h"
#include "profile/profile.h"

struct timeline {
    struct run run;
    const struct profile *profile; /* NULL if there is none that can be read */
    struct profile storage;
};

bool timeline_open(struct timeline *timeline, const char *path, enum run_need need,
                   struct error *error);
void timeline_close(struct timeline *timeline);

bool take_duration(const struct argument *argument, uint64_t *ns);

#endif
