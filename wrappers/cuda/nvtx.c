/* NVTX loads this module at its first call, as NVTX_INJECTION64_PATH tells it to; no GPU and no
 * CUPTI is involved. A pushed range is a region of its thread. A started range may end anywhere
 * and in any order, so it gets a lane to itself while it is open. */
#define NVTX_NO_IMPL
#include "base/memory.h"
#include "define.h"

#include <nvtx3/nvToolsExt.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#define MOST_OPEN_RANGES 256U
#define TEXT_SIZE (LIMIT_TEXT_BYTES + 8)

/* Handles of domains and of registered strings point at their text. */
static const char *text_of(const void *handle)
{
    return handle;
}

/* UTF-8, whatever the locale is. */
static const char *narrow(char text[TEXT_SIZE], const wchar_t *wide)
{
    char *next = text;
    for (; wide && *wide && next < text + LIMIT_TEXT_BYTES; wide++) {
        uint32_t code = (uint32_t)*wide < 0x110000 ? (uint32_t)*wide : 0xfffd;
        int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        *next++ = (char)((more ? 0xff80U >> more : 0) | code >> 6 * more);
        while (more--)
            *next++ = (char)(0x80 | (code >> 6 * more & 0x3f));
    }
    *next = '\0';
    return text;
}

static const char *message_of(char text[TEXT_SIZE], const nvtxEventAttributes_t *event)
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII:
        return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE:
        return narrow(text, event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
        return text_of(event->message.registered);
    default:
        return NULL;
    }
}

static const char *or_unnamed(const char *name)
{
    return name && *name ? name : "(unnamed)";
}

static const char *name_of(char text[TEXT_SIZE], nvtxDomainHandle_t domain,
                           const nvtxEventAttributes_t *event)
{
    if (!domain)
        return message_of(text, event);
    char message[TEXT_SIZE];
    snprintf(text, TEXT_SIZE, "%.2000s: %.2000s", text_of(domain),
             or_unnamed(message_of(message, event)));
    return text;
}

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

/* Equal texts share one copy, for ever: equal names are one domain, and a handle never dangles. */
static void *keep(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;
    char *copy = strdup(or_unnamed(text));
    pthread_mutex_lock(&lock);
    char **node = copy ? (char **)tsearch(copy, &texts, compare_texts) : NULL;
    char *kept = node ? *node : NULL;
    pthread_mutex_unlock(&lock);
    if (kept != copy)
        free(copy);
    return kept;
}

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

static int push(nvtxDomainHandle_t domain, const char *name)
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

static int pop_in(nvtxDomainHandle_t domain)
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
} ranges = {PTHREAD_MUTEX_INITIALIZER, {{0}}};

static nvtxRangeId_t start(const char *name)
{
    static uint64_t started;
    struct journal_work work = {.wrapped = define_region(or_unnamed(name), ROLE_NVTX_RANGE)};
    nvtxRangeId_t id = 0;
    if (!furrow_wrapper_here(&(struct journal_origin){0}))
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

static void end(nvtxRangeId_t id)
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
    ranges = (struct ranges){PTHREAD_MUTEX_INITIALIZER, {{0}}};
}

static void mark_ascii(const char *text)
{
    furrow_mark(or_unnamed(text));
}

static void mark_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    mark_ascii(narrow(text, wide));
}

static void mark_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char text[TEXT_SIZE];
    mark_ascii(name_of(text, domain, event));
}

static void mark_event(const nvtxEventAttributes_t *event)
{
    mark_in(NULL, event);
}

static int push_ascii(const char *text)
{
    return push(NULL, text);
}

static int push_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    return push(NULL, narrow(text, wide));
}

static int push_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char text[TEXT_SIZE];
    return push(domain, name_of(text, domain, event));
}

static int push_event(const nvtxEventAttributes_t *event)
{
    return push_in(NULL, event);
}

static int pop(void)
{
    return pop_in(NULL);
}

static nvtxRangeId_t start_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    return start(narrow(text, wide));
}

static nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const nvtxEventAttributes_t *event)
{
    char text[TEXT_SIZE];
    return start(name_of(text, domain, event));
}

static nvtxRangeId_t start_event(const nvtxEventAttributes_t *event)
{
    return start_in(NULL, event);
}

static void end_in(nvtxDomainHandle_t domain, nvtxRangeId_t id)
{
    (void)domain;
    end(id);
}

static void *keep_wide(const wchar_t *wide)
{
    char text[TEXT_SIZE];
    return keep(narrow(text, wide));
}

static void *register_ascii(nvtxDomainHandle_t domain, const char *text)
{
    (void)domain;
    return keep(text);
}

static void *register_wide(nvtxDomainHandle_t domain, const wchar_t *wide)
{
    (void)domain;
    return keep_wide(wide);
}

#define HANDLER(module, id, function)                                                       \
    {                                                                                       \
        NVTX_CB_MODULE_##module, NVTX_CBID_##module##_##id, (NvtxFunctionPointer)(function) \
    }

static const struct handler {
    NvtxCallbackModule module;
    unsigned id;
    NvtxFunctionPointer function;
} handlers[] = {
    HANDLER(CORE, MarkA, mark_ascii),
    HANDLER(CORE, MarkW, mark_wide),
    HANDLER(CORE, MarkEx, mark_event),
    HANDLER(CORE, RangePushA, push_ascii),
    HANDLER(CORE, RangePushW, push_wide),
    HANDLER(CORE, RangePushEx, push_event),
    HANDLER(CORE, RangePop, pop),
    HANDLER(CORE, RangeStartA, start),
    HANDLER(CORE, RangeStartW, start_wide),
    HANDLER(CORE, RangeStartEx, start_event),
    HANDLER(CORE, RangeEnd, end),
    HANDLER(CORE2, DomainMarkEx, mark_in),
    HANDLER(CORE2, DomainRangePushEx, push_in),
    HANDLER(CORE2, DomainRangePop, pop_in),
    HANDLER(CORE2, DomainRangeStartEx, start_in),
    HANDLER(CORE2, DomainRangeEnd, end_in),
    HANDLER(CORE2, DomainCreateA, keep),
    HANDLER(CORE2, DomainCreateW, keep_wide),
    HANDLER(CORE2, DomainRegisterStringA, register_ascii),
    HANDLER(CORE2, DomainRegisterStringW, register_wide),
};

static bool is_set_up;

static void set_up(void)
{
    is_set_up = pthread_key_create(&stack_key, free) == 0 &&
                pthread_atfork(NULL, NULL, forget_parents_ranges) == 0;
}

/* Called once by each library that includes NVTX. */
__attribute__((visibility("default"))) int
InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    if (!callbacks || !is_set_up || !furrow_wrapper_is_recording())
        return 0;
    for (const struct handler *it = handlers; it < handlers + COUNT_OF(handlers); it++) {
        NvtxFunctionTable table;
        unsigned size;
        if (callbacks->GetModuleFunctionTable(it->module, &table, &size) && it->id < size &&
            table[it->id])
            *table[it->id] = it->function;
    }
    return 1;
}
