/* Runs furrow-helper, which does all work that needs a heap or a large library. In a process of
 * its own, no fault in that work can reach the program. Call under a shield. */
#ifndef FURROW_RUNTIME_HELPER_H
#define FURROW_RUNTIME_HELPER_H

#include "config/settings.h"

/* LIBDIR/furrow, which holds the helper and the modules. */
extern char helper_directory[PATH_MAX];

void helper_locate(void);

/* A symbol of a library that lies beside the helper. On failure it says why, and gives NULL. */
void *helper_load(const char *library, const char *symbol);

bool helper_read_settings(const char *path, struct settings *settings,
                          struct complaints *complaints);

/* Starts the process that copies a node-local N.live to the result directory. */
bool helper_start_mirror(uint32_t number);

/* Leaves a process behind that samples this one. */
void helper_start_monitor(uint32_t number);

/* Names all that the journal defines, for the other ranks to start from. */
bool helper_share_definitions(uint32_t number);

/* For the journal that this process wrote before an exec: finishes it, or deletes an empty one. */
void helper_succeed(uint32_t number);

/* Async-signal-safe. */
bool helper_finish(uint32_t number);

#endif
