/* Takes the calls of hooks out of the running code, and puts them back. */
#ifndef FURROW_RUNTIME_PATCH_H
#define FURROW_RUNTIME_PATCH_H

#include "runtime/definitions.h"
#include "runtime/thread.h"

/* False if this site can never be removed. Call under a shield. */
bool patch_remove_call(const struct call *call, struct definition *function);

/* Gives every muted function its sites back, and starts its probe.
 * Uses nothing of the C library but bare system calls. */
void patch_restore_muted(void);

/* Around dlclose(): code that may be unmapped at any moment must not be touched. */
void patch_hold(void);
void patch_release(void);

#endif
