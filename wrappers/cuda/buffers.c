#include "buffers.h"

#include "devices.h"
#include "records.h"
#include "runtime/wrapper.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* Small, as CUPTI holds back a buffer for as long as any of its work is unfinished. */
#define BUFFER_BYTES (512U << 10)
#define MOST_BUFFERS 512U
#define MOST_WAITING (1U << 15)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* never held while flushing CUPTI */
static struct piece waiting[MOST_WAITING];
static size_t waiting_count;
static bool has_ended, is_abandoned;
static unsigned buffers_lent;

static int by_start(const void *left, const void *right)
{
    const struct piece *a = left, *b = right;
    if (a->start != b->start)
        return a->start > b->start ? 1 : -1;
    return (a->end > b->end) - (a->end < b->end);
}

static void release_all_but(size_t kept)
{
    size_t count = waiting_count - kept;
    if (!count)
        return;
    qsort(waiting, waiting_count, sizeof *waiting, by_start);
    for (size_t i = 0; i < count; i++)
        devices_put(&waiting[i]);
    devices_publish();
    memmove(waiting, waiting + count, kept * sizeof *waiting);
    waiting_count = kept;
}

/* All buffers are of the global queue. */
static void count_dropped(void)
{
    size_t dropped = 0;
    if (cuptiActivityGetNumDroppedRecords(NULL, 0, &dropped) != CUPTI_SUCCESS)
        return;
    while (dropped--)
        furrow_wrapper_count_loss(LOSS_GPU_RECORDS);
}

/* Without a buffer, CUPTI drops records and counts them. malloc() aligns as records need. */
static void CUPTIAPI lend(uint8_t **buffer, size_t *size, size_t *most_records)
{
    *buffer = OBSERVE(buffers_lent) < MOST_BUFFERS ? malloc(BUFFER_BYTES) : NULL;
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
    __atomic_add_fetch(&buffers_lent, *buffer != NULL, __ATOMIC_RELAXED);
}

/* Nothing can be read beyond a record that CUPTI left incomplete. It counts as one loss. */
static void read_buffer(uint8_t *buffer, size_t used)
{
    CUpti_Activity *record = NULL;
    CUptiResult result;
    while ((result = cuptiActivityGetNextRecord(buffer, used, &record)) == CUPTI_SUCCESS) {
        waiting_count += records_read(record, &waiting[waiting_count]);
        if (waiting_count == MOST_WAITING)
            release_all_but(MOST_WAITING / 2);
    }
    if (result != CUPTI_ERROR_MAX_LIMIT_REACHED)
        furrow_wrapper_count_loss(LOSS_GPU_RECORDS);
}

static void CUPTIAPI take_back(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    if (used)
        read_buffer(buffer, used);
    if (has_ended)
        release_all_but(0);
    pthread_mutex_unlock(&lock);
    __atomic_sub_fetch(&buffers_lent, buffer != NULL, __ATOMIC_RELAXED);
    free(buffer);
    count_dropped();
    errno = saved_errno;
}

CUptiResult buffers_register(void)
{
    return cuptiActivityRegisterCallbacks(lend, take_back);
}

void buffers_abandon(void)
{
    PUBLISH(is_abandoned, true);
}

void buffers_flush(bool is_last)
{
    if (!OBSERVE(is_abandoned)) {
        cuptiActivityFlushAll(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
        count_dropped();
    }
    pthread_mutex_lock(&lock);
    release_all_but(0);
    has_ended |= is_last;
    pthread_mutex_unlock(&lock);
}
