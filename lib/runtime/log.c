#include "runtime/log.h"

#include "base/kernel.h"
#include "journal/events.h"
#include "runtime/directory.h"
#include "runtime/identity.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <unistd.h>

#define SMALLEST_STEP_AHEAD (1U << 20)
#define LARGEST_STEP_AHEAD (16U << 20)
#define LONGEST_SPACE_CHECK_GAP (64U << 20)

/* High, so that the program's own files get the numbers they would get without Furrow. */
static bool open_log(int flags)
{
    struct log *log = &process.log;
    int low = open(log->path, O_WRONLY | O_CLOEXEC | flags, 0666);
    if (low < 0)
        return false;
    struct rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    log->descriptor = fcntl(low, F_DUPFD_CLOEXEC, (int)MIN(files.rlim_cur, 1024) * 15 / 16);
    close(low);
    return log->descriptor >= 0;
}

/* The program may have closed the descriptor, and even opened a file of its own there. */
static bool log_is_open(void)
{
    struct log *log = &process.log;
    if (is_same_file(log->descriptor, &log->file))
        return true;
    if (!open_log(0))
        return false;
    if (is_same_file(log->descriptor, &log->file))
        return true;
    close(log->descriptor);
    errno = ESTALE;
    return false;
}

bool log_create(uint32_t number)
{
    struct log *log = &process.log;
    return format_into(log->path, sizeof log->path, JOURNAL_LOG_NAME, journal_directory, number) &&
           open_log(O_CREAT | O_EXCL) && fstat(log->descriptor, &log->file) == 0;
}

void log_discard(void)
{
    close(process.log.descriptor);
    unlink(process.log.path);
}

static void lower_limit(uint64_t limit, enum timeline_bound bound)
{
    struct journal_status *status = &process.header->status;
    if (limit < status->trace_limit) {
        status->trace_limit = limit;
        status->bound = bound;
    }
}

/* Half of the free space must hold the trace and, until that is whole, a log a third its size. */
static void check_free_space(void)
{
    uint64_t size = process.header->status.log_size;
    uint64_t share = free_space(journal_directory) / 2 / process.header->identity.ranks;
    lower_limit((share + size / 2) / 4 * 3, BOUND_FREE_SPACE);
    process.log.next_space_check = size + MIN(share / 8, LONGEST_SPACE_CHECK_GAP);
}

bool log_begin(const struct journal_identity *identity)
{
    struct journal_status *status = &process.header->status;
    status->log_size = sizeof *identity;
    status->trace_limit = settings.trace_limit;
    status->bound = BOUND_TRACE_LIMIT;
    lower_limit(settings.trace_job_limit / identity->ranks, BOUND_JOB_LIMIT);
    if (settings.trace_last)
        lower_limit(settings.trace_last, BOUND_TRACE_LAST);
    check_free_space();
    return write_at(process.log.descriptor, identity, sizeof *identity, 0);
}

bool log_move(const char *directory, const struct journal_identity *identity)
{
    static char path[PATH_MAX];
    struct log *log = &process.log;
    if (!format_into(path, sizeof path, JOURNAL_LOG_NAME, directory, identity->number) ||
        !log_is_open())
        return false;
    if (strcmp(path, log->path) != 0 && access(path, F_OK) == 0) {
        errno = EEXIST;
        return false;
    }
    if (rename(log->path, path) != 0)
        return false;
    memcpy(log->path, path, sizeof path);
    lower_limit(settings.trace_job_limit / identity->ranks, BOUND_JOB_LIMIT);
    log->next_space_check = 0;
    return write_at(log->descriptor, identity, sizeof *identity, 0);
}

struct clock_point log_note_clock(void)
{
    static bool is_noting;
    struct journal_status *status = &process.header->status;
    struct clock_point now = clock_point_now(process.clock_kind);
    if (!__atomic_test_and_set(&is_noting, __ATOMIC_ACQUIRE)) {
        status->latest[!status->latest_index] = now;
        PUBLISH(status->latest_index, !status->latest_index);
        __atomic_clear(&is_noting, __ATOMIC_RELEASE);
    }
    return now;
}

bool log_has_stopped(void)
{
    return OBSERVE(process.header->status.stop_ticks) != 0;
}

static void stop_timeline(enum timeline_bound bound)
{
    struct journal_status *status = &process.header->status;
    status->bound = bound;
    status->write_errno = bound == BOUND_WRITE_ERROR ? errno : 0;
    PUBLISH(status->stop_ticks, clock_ticks(process.clock_kind));
}

/* A block that is overwritten gets its head last; in between, its checksum shows it torn. */
static bool write_block(const struct journal_block *block, uint64_t offset, const void *bytes,
                        size_t size)
{
    return log_is_open() && write_at(process.log.descriptor, bytes, size, offset + sizeof *block) &&
           write_at(process.log.descriptor, block, sizeof *block, offset);
}

/* Writing to blocks that are allocated already takes half the time on a local disk. */
static void allocate_ahead(uint64_t end)
{
    struct log *log = &process.log;
    uint64_t step = MIN(end / 4, LARGEST_STEP_AHEAD);
    if (end <= log->allocated || step < SMALLEST_STEP_AHEAD ||
        process.header->identity.local_path[0] || !log_is_open())
        return;
    /* The file keeps its size, so `ulimit -f` has no say. */
    fallocate(log->descriptor, FALLOC_FL_KEEP_SIZE, (off_t)process.header->status.log_size,
              (off_t)step);
    log->allocated = process.header->status.log_size + step;
}

static bool append_block(const struct journal_block *block, const void *bytes, size_t size)
{
    struct journal_status *status = &process.header->status;
    allocate_ahead(status->log_size + sizeof *block + block->size);
    if (!write_block(block, status->log_size, bytes, size))
        return false;
    PUBLISH(status->log_size, status->log_size + sizeof *block + block->size);
    return true;
}

static bool grow_ring(struct ring *ring, const struct journal_block *block, const uint32_t *words)
{
    if (ring->count == ring->capacity) {
        size_t capacity = 2 * ring->capacity + 512;
        uint64_t *offsets =
            pages_grow(ring->offsets, ring->capacity * sizeof *offsets, capacity * sizeof *offsets);
        if (!offsets)
            return false;
        ring->offsets = offsets;
        ring->capacity = capacity;
    }
    ring->offsets[ring->count] = process.header->status.log_size;
    if (!append_block(block, words, block->size))
        return false;
    ring->count++;
    return true;
}

/* A ring overwrites only once it holds the whole limit by itself, with one block to spare, as the
 * oldest is torn while it is replaced. The buffer has room for the rounded size. */
static bool put_in_ring(struct journal_block *block, const uint32_t *words, uint64_t cost)
{
    unsigned size_class = 32 - (unsigned)__builtin_clz(block->size - 1);
    struct ring *ring = &process.log.rings[size_class];
    block->size = 1U << size_class;
    bool is_short = ring->cost < process.header->status.trace_limit + cost;
    if (is_short && ring->oldest == 0 && grow_ring(ring, block, words)) {
        ring->cost += cost;
        return true;
    }
    return ring->count &&
           write_block(block, ring->offsets[ring->oldest++ % ring->count], words, block->size);
}

static bool store_events(const struct journal_thread *thread, const uint32_t *words, uint32_t count,
                         uint64_t cost)
{
    struct event first = {};
    decode_event(words, words + count, &first);
    size_t size = count * sizeof *words;
    struct journal_block block = {.kind = BLOCK_EVENTS,
                                  .size = (uint32_t)size,
                                  .thread = thread->number,
                                  .words = count,
                                  .sequence = thread->sequence,
                                  .first_ticks = first.ticks,
                                  .checksum = journal_checksum(0, words, size)};
    if (settings.trace_last)
        return put_in_ring(&block, words, cost);
    process.log.cost += cost;
    return append_block(&block, words, size);
}

/* Only roughly: finishing cuts the timeline to the byte and to the tick. */
static void stop_at_limits(uint64_t elapsed_ns)
{
    struct journal_status *status = &process.header->status;
    if (status->log_size >= process.log.next_space_check)
        check_free_space();
    if (log_has_stopped())
        return;
    if (process.log.cost >= status->trace_limit ||
        (settings.trace_duration && elapsed_ns - settings.trace_delay >= settings.trace_duration))
        stop_timeline(status->bound);
}

static bool keep_events(const struct journal_thread *thread, const uint32_t *words, uint32_t count,
                        uint64_t cost)
{
    uint64_t elapsed_ns = log_note_clock().ns - process.header->identity.start.ns;
    if (elapsed_ns < settings.trace_delay)
        return true;
    if (!store_events(thread, words, count, cost))
        return false;
    stop_at_limits(elapsed_ns);
    return true;
}

bool log_events(const struct journal_thread *thread, const uint32_t *words, uint32_t count,
                uint64_t cost)
{
    pthread_mutex_lock(&process.log.lock);
    PUBLISH(process.log.is_busy, true);
    bool kept = !log_has_stopped() && keep_events(thread, words, count, cost);
    PUBLISH(process.log.is_busy, false);
    if (!kept && !log_has_stopped())
        stop_timeline(BOUND_WRITE_ERROR);
    pthread_mutex_unlock(&process.log.lock);
    return kept;
}

static bool append_tree(const struct journal_thread *thread, const struct journal_node *nodes)
{
    size_t size = thread->node_count * sizeof *nodes;
    struct journal_block block = {
        .kind = BLOCK_THREAD,
        .size = (uint32_t)(sizeof *thread + size),
        .thread = thread->number,
        .checksum = journal_checksum(journal_checksum(0, thread, sizeof *thread), nodes, size)};
    uint64_t nodes_offset = process.header->status.log_size + sizeof block + sizeof *thread;
    return log_is_open() && write_at(process.log.descriptor, nodes, size, nodes_offset) &&
           append_block(&block, thread, sizeof *thread);
}

bool log_thread(const struct journal_thread *thread, const uint32_t *words, uint32_t count,
                uint64_t cost, const struct journal_node *nodes)
{
    pthread_mutex_lock(&process.log.lock);
    bool kept = (!count || keep_events(thread, words, count, cost)) && append_tree(thread, nodes);
    pthread_mutex_unlock(&process.log.lock);
    return kept;
}
