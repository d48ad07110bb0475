/* Functions that are not recorded: those that the filter excludes, and those that throttling has
 * muted. Their hooks remove their own call sites. Now and then a muted function's sites are put
 * back and a few of its calls are timed, in case it has become long. */
#ifndef FURROW_RUNTIME_MUTING_H
#define FURROW_RUNTIME_MUTING_H

#include "runtime/definitions.h"
#include "runtime/tree.h"

/* An edge with this parent leads from a hook's site to its function, whose definition is in
 * `least_drop`. If `frame_size` is set, the site cannot be removed. */
#define PARENT_OF_FUNCTIONS (PARENT_OF_LINKS - 1)

/* Call under a shield. NULL if there is no room for it. */
struct definition *define_function(const struct call *call);

/* True if the call is not to be recorded. */
bool muting_swallows_enter(struct thread *thread, const struct call *call);

/* For a leave that matches no open frame. */
void muting_swallow_leave(struct thread *thread, const struct call *call);

/* Call these under a shield. */
void muting_mute(struct definition *function, bool keeps_its_record);
void muting_protect(struct definition *function);
void muting_protect_address(uintptr_t function);

/* Changes when a function is muted. */
unsigned muting_count(void);

/* For the thread that wakes muted functions: `function` has its sites back. */
void muting_start_probe(struct definition *function);

static inline bool is_silenced(const struct definition *definition)
{
    return OBSERVE(definition->state) >= STATE_PROBED;
}

/* The early return of a hook whose site is still there. */
static inline bool muting_has_nothing_to_do(const struct thread *thread, const struct call *call)
{
    const struct edge *edge = tree_edge(thread, site_of(call), PARENT_OF_FUNCTIONS);
    return edge->frame_size &&
           OBSERVE(((const struct definition *)edge->least_drop)->state) >= STATE_MUTED;
}

#endif
