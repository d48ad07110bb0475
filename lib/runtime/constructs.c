/* Regions that are named after a place in the program, and finding an open region by its role. */
#include "runtime/wrapper_threads.h"

#include "runtime/hooks.h"
#include "runtime/modules.h"

__attribute__((noinline)) static const struct definition *
learn(struct thread *thread, const struct call *call, const void *hint)
{
    struct shield shield;
    shield_raise(&shield);
    struct journal_construct construct = {
        {locate_address(call->pc), ((const struct definition *)call->subject)->id}, 0};
    struct journal_function other = hint ? locate_address((uintptr_t)hint) : construct.site.caller;
    if (hint && other.module == construct.site.caller.module)
        construct.hint = other.offset;
    const struct definition *definition =
        define(DEFINITION_CONSTRUCT, &construct, sizeof construct);
    if (definition)
        tree_cache_edge(thread, &(struct edge){.site = site_of(call),
                                               .least_drop = (uintptr_t)definition,
                                               .parent = PARENT_OF_FUNCTIONS});
    shield_lower(&shield);
    return definition;
}

/* The edges from a site to a function serve here too, as no function is such a subject. */
furrow_handle furrow_wrapper_construct(furrow_handle kind, const void *place, const void *hint)
{
    uintptr_t epoch;
    struct thread *thread = kind && place ? gate_claim(&epoch) : NULL;
    if (!thread)
        return kind;
    struct call call = {.subject = (uintptr_t)kind, .pc = (uintptr_t)place};
    const struct edge *edge = tree_edge(thread, site_of(&call), PARENT_OF_FUNCTIONS);
    furrow_handle construct = LIKELY(edge->site) ? (furrow_handle)edge->least_drop
                                                 : (furrow_handle)learn(thread, &call, hint);
    gate_release(thread, epoch);
    return construct;
}

void furrow_wrapper_leave_role(enum region_role role, uint64_t ticks)
{
    if (!thread_exists())
        return;
    const struct frame *frame = current_thread->top;
    while (frame->subject && frame_role(frame) != role && !frame_is_task(frame))
        frame--;
    if (frame_role(frame) == role)
        furrow_wrapper_leave((furrow_handle)frame->subject, ticks);
}

enum region_role furrow_wrapper_role_here(void)
{
    return thread_exists() ? frame_role(current_thread->top) : ROLE_FUNCTION;
}

THREAD_LOCAL bool thread_serves_mpi;

void furrow_wrapper_serve_mpi(void)
{
    thread_serves_mpi = true;
}

bool furrow_wrapper_is_in_mpi(void)
{
    return thread_serves_mpi || role_is_mpi(furrow_wrapper_role_here());
}

bool furrow_wrapper_is_in_library(void)
{
    enum region_role role = furrow_wrapper_role_here();
    return furrow_wrapper_is_in_mpi() || role_is_cuda(role) || role_is_openmp_wait(role) ||
           current_thread->membership.is_forking;
}
