/* OpenMP's tasks, which nest on the stack of the thread that runs them. */
#include "runtime/hooks.h"
#include "runtime/wrapper_threads.h"

/* A task's word holds the id of its region, its creator and its generation. */
enum { TASK_REGION_BITS = 24, TASK_CREATOR_BITS = 12, TASK_GENERATION_BITS = 28 };

/* Tells a task's frame from those of its neighbours on the stack. */
static uint32_t mark_of(uint64_t word)
{
    return (uint32_t)(word >> TASK_REGION_BITS);
}

static struct record_task task_of(uint64_t word)
{
    word >>= TASK_REGION_BITS;
    return (struct record_task){word % (1U << TASK_CREATOR_BITS),
                                (uint32_t)(word >> TASK_CREATOR_BITS)};
}

uint64_t furrow_wrapper_task_create(furrow_handle region)
{
    const struct definition *definition = (const struct definition *)region;
    uintptr_t epoch;
    struct thread *thread =
        region && !(definition->id >> TASK_REGION_BITS) ? gate_claim(&epoch) : NULL;
    if (!thread)
        return 0;
    struct membership *own = &thread->membership;
    own->tasks_created = own->tasks_created % ((1U << TASK_GENERATION_BITS) - 1) + 1;
    uint64_t word =
        ((uint64_t)own->tasks_created << TASK_CREATOR_BITS | own->index % (1U << TASK_CREATOR_BITS))
            << TASK_REGION_BITS |
        definition->id;
    struct record_task task = task_of(word);
    timeline_record(thread, (enum record_type)RECORD_TASK_CREATED, clock_now(), &task, sizeof task);
    gate_release(thread, epoch);
    return word;
}

void furrow_wrapper_task_begin(uint64_t word)
{
    struct record_task task = task_of(word);
    uint64_t now = clock_now();
    furrow_wrapper_record(now, (enum record_type)RECORD_TASK, &task, sizeof task);
    furrow_wrapper_enter((furrow_handle)definition_numbered(word % (1U << TASK_REGION_BITS)), NULL,
                         now);
    if (furrow_wrapper_role_here() == ROLE_OMP_TASK)
        current_thread->top->size = mark_of(word);
}

/* The innermost frame from here down that is a task's or a parallel region's, or the root's. */
static const struct frame *task_frame(const struct frame *frame)
{
    while (frame->subject && !frame_is_task(frame))
        frame--;
    return frame;
}

static bool is_frame_of(const struct frame *frame, uint64_t word)
{
    return frame_role(frame) == ROLE_OMP_TASK ? word && frame->size == mark_of(word) : !word;
}

void furrow_wrapper_task_return(uint64_t to)
{
    uintptr_t epoch;
    struct thread *thread = thread_exists() ? gate_claim(&epoch) : NULL;
    if (!thread)
        return;
    const struct frame *outermost = NULL;
    for (const struct frame *frame = task_frame(thread->top);
         frame_role(frame) == ROLE_OMP_TASK && !is_frame_of(frame, to);
         frame = task_frame(frame - 1))
        outermost = frame;
    if (outermost)
        stack_close_down_to(thread, outermost - 1, furrow_wrapper_team_time());
    gate_release(thread, epoch);
}

void furrow_wrapper_task_switch(uint64_t from, uint64_t to)
{
    furrow_wrapper_task_return(from);
    const struct frame *running = thread_exists() ? task_frame(current_thread->top) : NULL;
    if (running && frame_role(running) == ROLE_OMP_TASK &&
        is_frame_of(task_frame(running - 1), to)) {
        furrow_wrapper_record(clock_now(), (enum record_type)RECORD_TASK_SUSPENDED, NULL, 0);
        furrow_wrapper_task_return(to);
    } else if (to) {
        furrow_wrapper_task_begin(to);
    }
}
