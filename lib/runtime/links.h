/* Links: what unwinding has shown about one site below another, whatever the call path. */
#ifndef FURROW_RUNTIME_LINKS_H
#define FURROW_RUNTIME_LINKS_H

#include "runtime/tree.h"

/* Makes sure that the top frame is the true parent of the call, closing skipped ones at `ticks`.
 * The link's target is the call's definition. False if there is no room for that. */
bool find_link(struct thread *thread, const struct call *call, uint64_t ticks, struct edge *link);

#endif
