/* Ends the calls that a longjmp or an exception skips, at the moment when it does. Without this
 * they end at the thread's next event, and those that were inlined only with their caller. */
#ifndef FURROW_RUNTIME_LANDING_H
#define FURROW_RUNTIME_LANDING_H

#include <stdint.h>

/* Control is about to resume at `sp`. Of the functions inlined there, it resumes in the innermost
 * one for which `may_land_in` holds. */
void land_at(uintptr_t sp, bool (*may_land_in)(uintptr_t function));

#endif
