/* A worker's part in a parallel region goes under a copy of the path that forked it. The copy has
 * no calls and no time of its own. */
#ifndef FURROW_FINISH_GRAFT_H
#define FURROW_FINISH_GRAFT_H

#include "finish/conversion.h"

/* For one thread of the profile. The rest starts zeroed. */
struct graft {
    const struct conversion *conversion;
    struct profile_thread *thread;
    struct keys *paths;
    struct keys origins;
    uint32_t *copies; /* by origin */
    uint32_t copy_count;
};

/* The parent for an outermost node of the journal: PROFILE_NO_NODE unless it is a worker's. */
uint32_t graft_origin(struct graft *graft, const struct journal_node *node);

void graft_free(struct graft *graft);

#endif
