#include "journal/snapshot.h"

#include "base/kernel.h"
#include "base/memory.h"
#include "journal/events.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { RACE_ATTEMPTS = 1000 };

static bool read_identity(int descriptor, const char *path, struct journal_identity *identity,
                          struct error *error)
{
    if (!read_at(descriptor, identity, sizeof *identity, 0))
        return errno == ENODATA ? fail(error, "%s is cut short", path)
                                : fail(error, "cannot read %s: %m", path);
    if (memcmp(identity->magic, JOURNAL_MAGIC, sizeof identity->magic) != 0)
        return fail(error, "%s is not a Furrow journal", path);
    if (identity->version > JOURNAL_VERSION)
        return fail(error, "%s has journal version %u; this Furrow reads up to %u", path,
                    identity->version, JOURNAL_VERSION);
    bool ends_its_texts = !identity->host[sizeof identity->host - 1] &&
                          !identity->local_path[sizeof identity->local_path - 1] &&
                          !identity->command[sizeof identity->command - 1];
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    ends_its_texts &= identity->checksum == identity_checksum(identity);
#endif
    return ends_its_texts || fail(error, "%s is damaged", path);
}

int log_open(const char *journal_directory, uint32_t number, struct journal_identity *identity,
             struct error *error)
{
    char *path = format_text(JOURNAL_LOG_NAME, journal_directory, number);
    int log = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (log < 0) {
        fail(error, "cannot read %s: %m", path);
    } else if (!read_identity(log, path, identity, error) ||
               (identity->number != number &&
                !fail(error, "%s belongs to process %u", path, identity->number))) {
        close(log);
        log = -1;
    }
    free(path);
    return log;
}

bool log_identify(const char *journal_directory, uint32_t number, struct journal_identity *identity,
                  struct error *error)
{
    int log = log_open(journal_directory, number, identity, error);
    return log >= 0 && close(log) == 0;
}

static int open_if_same_process(const char *path, const struct journal_identity *identity,
                                struct journal_header *header)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return -1;
    if (read_at(descriptor, header, sizeof *header, 0) &&
        memcmp(&header->identity, identity, sizeof *identity) == 0)
        return descriptor;
    close(descriptor);
    return -1;
}

/* The writer's lock lasts as long as its address space: through close(), but not through exec. */
static enum writer_state probe_lock(int descriptor)
{
    if (flock(descriptor, LOCK_SH | LOCK_NB) == 0)
        return WRITER_GONE;
    return errno == EWOULDBLOCK ? WRITER_ALIVE : WRITER_UNKNOWN;
}

int live_open(const char *journal_directory, const struct journal_identity *identity,
              enum writer_state *writer)
{
    struct journal_identity here = {};
    journal_identify_host(&here);
    bool same_boot =
        here.boot_id[0] && memcmp(here.boot_id, identity->boot_id, sizeof here.boot_id) == 0;
    bool mirrored = identity->local_path[0];

    struct journal_header header;
    int descriptor = mirrored ? open_if_same_process(identity->local_path, identity, &header) : -1;
    bool is_the_mapped_file = descriptor >= 0 || !mirrored;
    if (descriptor < 0) {
        char *path = format_text(JOURNAL_LIVE_NAME, journal_directory, identity->number);
        descriptor = open_if_same_process(path, identity, &header);
        free(path);
    }

    if (descriptor >= 0 && same_boot && is_the_mapped_file)
        *writer = probe_lock(descriptor);
    else if (descriptor >= 0 && header.status.writer_gone)
        *writer = WRITER_GONE;
    else /* A host's name may be shared, but not together with its local disk. */
        *writer = !same_boot && is_the_mapped_file && strcmp(here.host, identity->host) == 0
                      ? WRITER_GONE
                      : WRITER_UNKNOWN;
    return descriptor;
}

void live_remove_local(const struct journal_identity *identity)
{
    struct journal_header header;
    int descriptor = open_if_same_process(identity->local_path, identity, &header);
    if (descriptor >= 0) {
        unlink(identity->local_path);
        close(descriptor);
    }
}

/* Copies part of the file to the end of the snapshot, and turns `offset` into its place there.
 * Parts do not overlap, so a snapshot that outgrows the file shows damage. */
static bool copy_part(struct snapshot *snapshot, int descriptor, uint64_t *offset, uint64_t size)
{
    struct stat file;
    if (fstat(descriptor, &file) != 0 || size > (uint64_t)file.st_size ||
        snapshot->size + size > (uint64_t)file.st_size)
        return false;
    size_t end = snapshot->size + padded_to_8(size);
    if (end > snapshot->capacity) {
        snapshot->capacity = end + snapshot->size;
        snapshot->bytes = must(realloc(snapshot->bytes, snapshot->capacity));
    }
    memset(snapshot->bytes + snapshot->size + size, 0, padded_to_8(size) - size);
    if (!read_at(descriptor, snapshot->bytes + snapshot->size, size, *offset))
        return false;
    *offset = snapshot->size;
    snapshot->size = end;
    return true;
}

/* A running writer may move on to its next buffer or move its tree: then `raced` is set. */
static bool try_copy_thread(struct snapshot *snapshot, int descriptor, uint64_t offset,
                            struct journal_thread *copy, bool *raced)
{
    struct journal_thread before;
    struct journal_thread after;
    if (!read_at(descriptor, &before, sizeof before, offset))
        return false;
    *copy = before;
    *raced = false;
    if (before.state == THREAD_UNUSED)
        return true;
    uint32_t words = before.state == THREAD_TRACING ? before.used_words : before.kept_words;
    copy->used_words = copy->kept_words = words;
    if (words > BUFFER_WORDS || before.node_count < NODE_FIRST_CALL ||
        !copy_part(snapshot, descriptor, &copy->buffer_offset, words * sizeof(uint32_t)) ||
        !read_at(descriptor, &after, sizeof after, offset))
        return false;
    *raced = after.sequence != before.sequence || after.buffer_offset != before.buffer_offset;
    if (*raced)
        return true;
    if (!copy_part(snapshot, descriptor, &copy->nodes_offset,
                   before.node_count * sizeof(struct journal_node)) ||
        !read_at(descriptor, &after, sizeof after, offset))
        return false;
    *raced = after.nodes_offset != before.nodes_offset || after.number != before.number ||
             after.state != before.state;
    copy->last_ticks = after.last_ticks;
    return true;
}

static bool copy_thread(struct snapshot *snapshot, int descriptor, uint64_t offset,
                        uint64_t *next_offset)
{
    struct journal_thread copy;
    size_t start = snapshot->size;
    bool raced = true;
    for (int attempt = 0; raced; attempt++) {
        snapshot->size = start;
        if (attempt == RACE_ATTEMPTS ||
            !try_copy_thread(snapshot, descriptor, offset, &copy, &raced))
            return false;
    }
    *next_offset = copy.next_offset;
    if (copy.state == THREAD_UNUSED)
        return true;
    if (!copy_part(snapshot, descriptor, &offset, sizeof copy))
        return false;
    copy.next_offset = snapshot_header(snapshot)->first_thread_offset;
    snapshot_header(snapshot)->first_thread_offset = offset;
    memcpy(snapshot->bytes + offset, &copy, sizeof copy);
    return true;
}

static bool copy_threads(struct snapshot *snapshot, int descriptor)
{
    uint64_t offset = snapshot_header(snapshot)->first_thread_offset;
    snapshot_header(snapshot)->first_thread_offset = 0;
    /* Brent's test: a damaged list may run in a circle. */
    uint64_t landmark = 0;
    for (uint64_t step = 1; offset; step++) {
        if (offset == landmark)
            return false;
        if ((step & (step - 1)) == 0)
            landmark = offset;
        if (!copy_thread(snapshot, descriptor, offset, &offset))
            return false;
    }
    return true;
}

/* Comes after the threads, so that it covers every definition and block they refer to. */
static bool copy_status_and_definitions(struct snapshot *snapshot, int descriptor)
{
    size_t start = snapshot->size;
    struct journal_header before;
    struct journal_header after;
    for (int attempt = 0; attempt < RACE_ATTEMPTS; attempt++) {
        snapshot->size = start;
        if (!read_at(descriptor, &before, sizeof before, 0))
            return false;
        uint64_t offset = before.definitions_offset;
        if (!copy_part(snapshot, descriptor, &offset, before.definitions_size) ||
            !read_at(descriptor, &after, sizeof after, 0))
            return false;
        if (after.definitions_offset == before.definitions_offset) {
            struct journal_header *header = snapshot_header(snapshot);
            header->status = before.status;
            header->definitions_offset = offset;
            header->definitions_size = before.definitions_size;
            return true;
        }
    }
    return false;
}

bool snapshot_take(struct snapshot *snapshot, int descriptor, enum writer_state writer)
{
    uint64_t start = 0;
    snapshot->size = 0;
    if (!copy_part(snapshot, descriptor, &start, sizeof(struct journal_header)) ||
        !copy_threads(snapshot, descriptor) || !copy_status_and_definitions(snapshot, descriptor))
        return false;
    struct journal_header *header = snapshot_header(snapshot);
    if (header->status.ending == JOURNAL_UNENDED && writer == WRITER_ALIVE)
        header->status.end_ticks = clock_ticks(header->identity.clock_kind);
    header->status.writer_gone = writer == WRITER_GONE;
    return true;
}
