/* Makes threads comparable that muted different functions, by muting the same ones in all. */
#ifndef FURROW_PROFILE_FOLD_H
#define FURROW_PROFILE_FOLD_H

#include "profile/profile.h"

/* A copy of `thread` in which the regions marked in `folded` look as muted ones do: leaves that
 * keep their calls, while their time, their counters and their children go to their callers.
 * Nodes keep their indexes, so a path may occur more than once; call_tree_merge() sums those.
 * The copy borrows the name. Free it with profile_free_paths(). */
struct profile_thread profile_fold(const struct profile_thread *thread, const bool *folded);

#endif
