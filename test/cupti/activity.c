/* The functions of CUPTI that need a driver. They come first in the search for symbols. */
#include "activity.h"
#include "stand_in.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define RECORDS_A_BUFFER 4096U

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_CallbackFunc subscriber;
static CUpti_TimestampCallbackFunc read_clock;
static CUpti_BuffersCallbackRequestFunc request;
static CUpti_BuffersCallbackCompleteFunc complete;
static bool domains[CUPTI_CB_DOMAIN_SIZE], kinds[CUPTI_ACTIVITY_KIND_COUNT];
static bool has_all_waits = true, has_detached;
static size_t dropped, pending_count, pending_capacity, added;

static struct pending {
    union record record;
    size_t size;
    uint64_t end;
} *pending;

bool stand_in_is(const char *mode)
{
    const char *chosen = getenv("STAND_IN");
    return chosen && strcmp(chosen, mode) == 0;
}

uint64_t activity_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return read_clock ? read_clock() : (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void activity_call_back(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data)
{
    if (subscriber && domains[domain])
        subscriber(NULL, domain, id, data);
}

static void shuffle(void)
{
    for (size_t i = pending_count; i > 1; i--) {
        struct pending *other = &pending[(size_t)random() % i];
        struct pending last = pending[i - 1];
        pending[i - 1] = *other;
        *other = last;
    }
}

static void deliver(bool is_forced)
{
    bool is_disorderly = stand_in_is("disorder");
    uint64_t now = activity_ns();
    uint8_t *buffer = NULL;
    size_t size = 0, used = 0, most_records, kept = 0;
    if (is_disorderly)
        shuffle();
    for (struct pending *it = pending; it < pending + pending_count; it++) {
        if (!is_forced && (it->end > now || (is_disorderly && random() % 3 == 0))) {
            pending[kept++] = *it;
            continue;
        }
        if (it->end > now && it->record.head.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
            it->record.kernel.start = it->record.kernel.end = 0;
        if (used + it->size > size) {
            if (buffer)
                complete(NULL, 0, buffer, size, used);
            request(&buffer, &size, &most_records);
            used = 0;
        }
        if (!buffer || (uintptr_t)buffer % 8)
            abort();
        memcpy(buffer + used, &it->record, it->size);
        used += it->size;
    }
    if (buffer)
        complete(NULL, 0, buffer, size, used);
    pending_count = kept;
}

void activity_add(const union record *record, size_t size, uint64_t end)
{
    if (!kinds[record->head.kind])
        return;
    pthread_mutex_lock(&lock);
    if (pending_count == pending_capacity) {
        pending_capacity = 2 * pending_capacity + RECORDS_A_BUFFER;
        struct pending *larger = realloc(pending, pending_capacity * sizeof *pending);
        if (!larger)
            abort();
        pending = larger;
    }
    pending[pending_count++] = (struct pending){*record, size, end};
    if (++added % RECORDS_A_BUFFER == 0)
        deliver(false);
    pthread_mutex_unlock(&lock);
}

bool activity_has_all_waits(void)
{
    return has_all_waits;
}

void activity_fail(const char *message)
{
    pthread_mutex_lock(&lock);
    deliver(false);
    pthread_mutex_unlock(&lock);
    activity_call_back(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                       &(CUpti_StateData){.notification = {CUPTI_ERROR_HARDWARE, message}});
    subscriber = NULL;
    memset(kinds, 0, sizeof kinds);
    has_detached = true;
}

void gpu_leave_incomplete_record(void)
{
    kinds[CUPTI_ACTIVITY_KIND_INVALID] = true;
    activity_add(&(union record){}, sizeof(union record), UINT64_MAX);
}

void gpu_drop(size_t records)
{
    __atomic_add_fetch(&dropped, records, __ATOMIC_RELAXED);
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *handle, CUpti_CallbackFunc callback, void *data)
{
    if (subscriber || stand_in_is("taken"))
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    *handle = data;
    subscriber = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableDomain(uint32_t enable, CUpti_SubscriberHandle, CUpti_CallbackDomain domain)
{
    domains[domain] = enable;
    return subscriber ? CUPTI_SUCCESS : CUPTI_ERROR_INVALID_PARAMETER;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle handle,
                                CUpti_CallbackDomain domain, CUpti_CallbackId)
{
    return cuptiEnableDomain(enable, handle, domain);
}

CUptiResult cuptiActivityRegisterTimestampCallback(CUpti_TimestampCallbackFunc callback)
{
    read_clock = callback;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc on_request,
                                           CUpti_BuffersCallbackCompleteFunc on_complete)
{
    request = on_request;
    complete = on_complete;
    return CUPTI_SUCCESS;
}

/* Refuses what would work on a GPU, but spoil the measurement. */
CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind)
{
    if (!subscriber || !read_clock || !request || kind == CUPTI_ACTIVITY_KIND_KERNEL)
        return CUPTI_ERROR_INVALID_OPERATION;
    if (kind == CUPTI_ACTIVITY_KIND_MEMORY2 && stand_in_is("no_allocations"))
        return CUPTI_ERROR_NOT_COMPATIBLE;
    kinds[kind] = true;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityEnableAllSyncRecords(uint8_t enable)
{
    has_all_waits = enable;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag)
{
    if (has_detached && flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)
        abort();
    pthread_mutex_lock(&lock);
    deliver(flag & CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext, uint32_t, size_t *count)
{
    *count = __atomic_exchange_n(&dropped, 0, __ATOMIC_RELAXED);
    return CUPTI_SUCCESS;
}

/* A context is its id, which is its device's plus 1. */
CUptiResult cuptiGetContextId(CUcontext context, uint32_t *id)
{
    *id = (uint32_t)(uintptr_t)context;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *id)
{
    *id = (uint32_t)(uintptr_t)context - 1;
    return CUPTI_SUCCESS;
}
