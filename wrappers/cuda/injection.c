/* The driver loads this module while it starts, as CUDA_INJECTION64_PATH tells it to. */
#include "buffers.h"
#include "calls.h"
#include "notes.h"
#include "records.h"
#include "runtime/wrapper.h"

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <unistd.h>

#define FLUSH_PERIOD_NS (NS_PER_SECOND / 4)
#define REPORTS_FATAL_ERRORS (CUPTI_API_VERSION >= 20) /* CUDA 12.2 */

static pid_t owner; /* a forked child has neither CUPTI's threads nor a usable driver */
static pthread_t flusher;
static bool has_flusher;
static sem_t time_to_stop;

static void explain_failure(CUptiResult result)
{
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        note_missing_work("another tool, such as a profiler or a debugger, holds CUPTI");
    else
        note_missing_work(
            "CUPTI did not start (%s). It needs a device, and a driver for CUDA %d or later",
            result_name(result), CUDA_VERSION / 1000);
}

#if REPORTS_FATAL_ERRORS
/* CUPTI detaches itself after this, and calls nobody back again. */
static void on_fatal_error(const CUpti_StateData *data)
{
    const char *message = data->notification.message;
    buffers_abandon();
    calls_abandon();
    note_missing_work("CUPTI stopped during the run (%s%s%s)",
                      result_name(data->notification.result), message ? ": " : "",
                      message ? message : "");
}
#endif

static void CUPTIAPI on_callback(void *, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                 const void *data)
{
    int saved_errno = errno;
    if (domain == CUPTI_CB_DOMAIN_RESOURCE)
        records_note_context(((const CUpti_ResourceData *)data)->context);
#if REPORTS_FATAL_ERRORS
    else if (domain == CUPTI_CB_DOMAIN_STATE)
        on_fatal_error(data);
#endif
    else if (calls_record(domain, id, data) && owner == getpid())
        buffers_flush(false);
    errno = saved_errno;
}

/* CUPTI's own periodic flush gives up full buffers only. */
static void flush_periodically(void)
{
    for (;;) {
        uint64_t ns = clock_ns(CLOCK_MONOTONIC) + FLUSH_PERIOD_NS;
        struct timespec until = {(time_t)(ns / NS_PER_SECOND), (long)(ns % NS_PER_SECOND)};
        if (sem_clockwait(&time_to_stop, CLOCK_MONOTONIC, &until) == 0)
            return;
        buffers_flush(false);
    }
}

static void *run_flusher(void *unused)
{
    furrow_wrapper_do_own(flush_periodically);
    return unused;
}

/* By the time of a destructor, the driver may be gone. */
static void flush_at_exit(void)
{
    if (owner != getpid())
        return;
    sem_post(&time_to_stop);
    if (has_flusher)
        pthread_join(flusher, NULL);
    buffers_flush(true);
    if (!records_have_shown_a_device())
        note_missing_work("the CUDA driver found no device");
}

static CUptiResult listen_to_calls(CUpti_SubscriberHandle subscriber)
{
#if REPORTS_FATAL_ERRORS
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR);
#endif
    CUptiResult result = cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                             CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    result = result ? result : cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_RUNTIME_API);
    return result ? result : cuptiEnableDomain(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API);
}

/* Subscribing comes first: it is how CUPTI tells that another tool is there. Records come
 * last, so that none is enabled after a failure. */
static void start(void)
{
    CUpti_SubscriberHandle subscriber = NULL;
    CUptiResult result = cuptiSubscribe(&subscriber, on_callback, NULL);
    bool has_subscribed = result == CUPTI_SUCCESS;
    result = result ? result : buffers_register();
    result = result ? result : listen_to_calls(subscriber);
    result = result ? result : records_enable();
    if (result != CUPTI_SUCCESS) {
        if (has_subscribed)
            cuptiUnsubscribe(subscriber);
        explain_failure(result);
        return;
    }
    owner = getpid();
    sem_init(&time_to_stop, 0, 0);
    has_flusher = pthread_create(&flusher, NULL, run_flusher, NULL) == 0;
    atexit(flush_at_exit);
}

/* Neither the flusher nor CUPTI's threads are the program's. */
static void start_as_furrow(void)
{
    furrow_wrapper_do_own(start);
}

/* Always reports success, so that the program goes on whatever becomes of the recording. */
__attribute__((visibility("default"))) int InitializeInjection(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int saved_errno = errno;
    if (furrow_wrapper_is_recording())
        pthread_once(&once, start_as_furrow);
    errno = saved_errno;
    return 1;
}
