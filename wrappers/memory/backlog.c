#include "backlog.h"

#include "runtime/wrapper.h"

#include <unistd.h>

#define MOST_CALLS (1U << 19)

/* A forked child that allocates this much is at work. */
#define CHILD_BYTES (1U << 20)
#define CHILD_BLOCK_WEIGHT 128U

static struct listed_call {
    const void *address; /* written last */
    size_t size;
    uintptr_t pc; /* 0 for a free */
} calls[MOST_CALLS];
static size_t count, weight;
static bool is_child;

/* Its number plus 1, or 0. Before the C library has started, the runtime cannot be asked. */
static size_t add(const void *address, size_t size, uintptr_t pc)
{
    if (!address || !environ || furrow_wrapper_is_own_call())
        return 0;
    size_t number = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED);
    if (number >= MOST_CALLS)
        return 0;
    calls[number].size = size;
    calls[number].pc = pc;
    PUBLISH(calls[number].address, address);
    return number + 1;
}

void backlog_allocated(const void *address, size_t size, uintptr_t pc)
{
    if (add(address, size, pc))
        __atomic_add_fetch(&weight, size + CHILD_BLOCK_WEIGHT, __ATOMIC_RELAXED);
}

void backlog_begin_child(void)
{
    for (size_t i = 0; i < count && i < MOST_CALLS; i++)
        if (calls[i].address)
            calls[i].address = NULL;
    count = weight = 0;
    is_child = true;
}

bool backlog_child_is_at_work(size_t size)
{
    if (!is_child || furrow_wrapper_is_own_call())
        return false;
    return OBSERVE(weight) + size >= CHILD_BYTES || OBSERVE(count) >= MOST_CALLS / 2
               ? furrow_wrapper_is_recording()
               : furrow_wrapper_has_started();
}

struct heap_block backlog_freeing(const void *address)
{
    return (struct heap_block){.size = OBSERVE(weight) ? add(address, 0, 0) : 0};
}

void backlog_not_freed(struct heap_block block)
{
    if (block.size)
        PUBLISH(calls[block.size - 1].address, NULL);
}

/* A list that lacks its end would show blocks as never freed. */
void backlog_replay(void)
{
    if (OBSERVE(count) > MOST_CALLS) {
        furrow_wrapper_say("the heap's figures begin after the constructors of the program's "
                           "libraries, which made too many calls to keep");
        return;
    }
    for (size_t i = 0; i < OBSERVE(count) && i < MOST_CALLS; i++) {
        const void *address = OBSERVE(calls[i].address);
        if (address && calls[i].pc)
            furrow_wrapper_allocated(address, calls[i].size, (struct heap_caller){calls[i].pc, 0});
        else if (address)
            furrow_wrapper_freed(furrow_wrapper_freeing(address));
    }
}
