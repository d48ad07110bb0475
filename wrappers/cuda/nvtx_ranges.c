#include "nvtx_ranges.h"

#include "define.h"

#include <pthread.h>
#include <stdlib.h>

#define MOST_OPEN_RANGES 256U

struct pushed {
    nvtxDomainHandle_t domain;
    furrow_handle region;
    int level; /* within its domain */
};

struct stack {
    size_t count, capacity;
    size_t unkept; /* pushes on top of these, for which there was no memory */
    struct pushed items[];
};

static pthread_key_t stack_key;

/* NULL only if there is no memory for the thread's first. */
static struct stack *stack_with_room(void)
{
    struct stack *stack = pthread_getspecific(stack_key);
    if (stack && (stack->count < stack->capacity || stack->unkept))
        return stack;
    size_t count = stack ? stack->count : 0, capacity = 2 * count + 16;
    struct stack *larger = realloc(stack, sizeof *stack + capacity * sizeof *stack->items);
    if (!larger)
        return stack;
    *larger = (struct stack){count, capacity, 0};
    pthread_setspecific(stack_key, larger);
    return larger;
}

static struct pushed *innermost(struct stack *stack, nvtxDomainHandle_t domain)
{
    for (size_t i = stack ? stack->count : 0; i-- > 0;)
        if (stack->items[i].domain == domain)
            return &stack->items[i];
    return NULL;
}

int range_push(nvtxDomainHandle_t domain, const char *name)
{
    struct stack *stack = stack_with_room();
    if (!stack || stack->unkept || stack->count == stack->capacity) {
        if (stack)
            stack->unkept++;
        furrow_wrapper_count_loss(LOSS_NO_MEMORY);
        return NVTX_NO_PUSH_POP_TRACKING;
    }
    const struct pushed *outer = innermost(stack, domain);
    struct pushed range = {domain, furrow_region_handle(or_unnamed(name)),
                           outer ? outer->level + 1 : 0};
    stack->items[stack->count++] = range;
    furrow_handle_begin(range.region);
    return range.level;
}

int range_pop(nvtxDomainHandle_t domain)
{
    struct stack *stack = pthread_getspecific(stack_key);
    if (stack && stack->unkept) {
        stack->unkept--;
        return NVTX_NO_PUSH_POP_TRACKING;
    }
    struct pushed *place = innermost(stack, domain);
    if (!place)
        return -1;
    struct pushed range = *place;
    memmove(place, place + 1, (size_t)(stack->items + --stack->count - place) * sizeof *place);
    furrow_handle_end(range.region);
    return range.level;
}

static struct ranges {
    pthread_mutex_t lock;
    struct range {
        struct furrow_lane *lane;
        nvtxRangeId_t id; /* 0 while the lane is free; else it leaves the index as remainder */
    } slots[MOST_OPEN_RANGES];
} ranges = {PTHREAD_MUTEX_INITIALIZER, {{}}};

nvtxRangeId_t range_start(const char *name)
{
    static uint64_t started;
    struct journal_work work = {.wrapped = define_region(or_unnamed(name), ROLE_NVTX_RANGE)};
    nvtxRangeId_t id = 0;
    if (!furrow_wrapper_here(&(struct journal_origin){}))
        return id;
    pthread_mutex_lock(&ranges.lock);
    size_t index = 0;
    while (index < MOST_OPEN_RANGES && ranges.slots[index].id)
        index++;
    if (index < MOST_OPEN_RANGES) {
        struct range *range = &ranges.slots[index];
        range->lane = range->lane ? range->lane : furrow_wrapper_lane(LANE_OF_HOST, "NVTX ranges");
        range->id = id = ++started * MOST_OPEN_RANGES + index;
        furrow_wrapper_lane_begin(range->lane, define_work(&work, sizeof work),
                                  furrow_wrapper_now());
    } else {
        furrow_wrapper_count_loss(LOSS_GPU_RECORDS);
    }
    pthread_mutex_unlock(&ranges.lock);
    return id;
}

void range_end(nvtxRangeId_t id)
{
    struct range *range = &ranges.slots[id % MOST_OPEN_RANGES];
    pthread_mutex_lock(&ranges.lock);
    if (id && range->id == id) {
        furrow_wrapper_lane_end(range->lane, furrow_wrapper_now(), 0);
        range->id = 0;
    }
    pthread_mutex_unlock(&ranges.lock);
}

static void forget_parents_ranges(void)
{
    ranges = (struct ranges){PTHREAD_MUTEX_INITIALIZER, {{}}};
}

bool ranges_set_up(void)
{
    return pthread_key_create(&stack_key, free) == 0 &&
           pthread_atfork(NULL, NULL, forget_parents_ranges) == 0;
}
