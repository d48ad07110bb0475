/* Opens what a user names as a run: a result directory, finished or not, or a file in one, or
 * anyone's .otf2 anchor. An unfinished run is recovered into scratch space and left untouched. */
#ifndef FURROW_FINISH_RUN_H
#define FURROW_FINISH_RUN_H

#include "base/error.h"

enum run_need { RUN_PROFILE, RUN_TRACE };

struct run {
    char *profile_path;        /* NULL if there is none, as for another tool's trace */
    char *anchor_path;         /* NULL if there is none, as with `trace` off */
    int janitor, janitor_pipe; /* the process that clears the scratch space */
};

/* At least one path is set on success; with RUN_TRACE, anchor_path is. */
bool run_open(struct run *run, const char *path, enum run_need need, struct error *error);

/* Scratch space is also given back if the command ends early. */
void run_close(struct run *run);

#endif
