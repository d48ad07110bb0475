#include "runtime/live.h"

#include "runtime/directory.h"
#include "runtime/process.h"
#include "runtime/system.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Slabs keep the number of mappings low: the program needs its share of vm.max_map_count. */
#define SLAB_UNIT (64U << 10)
#define LARGEST_SHARED_SLAB (4U << 20)
#define SMALLEST_EXTENT 128U /* so that no two threads share a cache line */

struct free_slot {
    struct journal_thread slot;
    struct free_slot *next;
};

/* Not part of `process`, as a forked child needs them. */
static struct extent *slabs;
static size_t slab_count, slab_capacity;

/* Elsewhere a store to the mapping can wait for a server, or raise SIGBUS on a full disk because
 * every change needs new blocks. */
static bool is_safe_to_map(const char *directory)
{
    struct statfs system;
    return statfs(directory, &system) == 0 &&
           (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
            system.f_type == TMPFS_MAGIC || system.f_type == OVERLAYFS_SUPER_MAGIC);
}

/* Writing reserves the blocks on every file system, with or without fallocate. */
static bool write_zeros(int file, uint64_t offset, size_t size)
{
    static char zeros[SLAB_UNIT];
    for (size_t done = 0; done < size;) {
        if (write_at(file, zeros, sizeof zeros, offset + done))
            done += sizeof zeros;
        else if ((errno != ENOSPC && errno != EDQUOT) || !directory_release_reserve(sizeof zeros))
            return false;
    }
    return true;
}

static bool make_room_for_slab(void)
{
    if (slab_count < slab_capacity)
        return true;
    size_t capacity = 2 * slab_capacity + 128;
    struct extent *larger = pages_take(capacity * sizeof *slabs);
    if (!larger)
        return false;
    /* The old list stays: another thread may fork at any moment. */
    for (size_t i = 0; i < slab_count; i++)
        larger[i] = slabs[i];
    PUBLISH(slabs, larger);
    slab_capacity = capacity;
    return true;
}

static bool add_slab(struct extent *slab, size_t size)
{
    struct live *live = &process.live;
    size = roundup(size, SLAB_UNIT);
    int file = open(live->path, O_RDWR | O_CLOEXEC);
    if (file < 0)
        return false;
    void *address = MAP_FAILED;
    if (make_room_for_slab() && write_zeros(file, live->file_size, size))
        address =
            mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, (off_t)live->file_size);
    close(file);
    if (address == MAP_FAILED)
        return false;
    slabs[slab_count] = *slab = (struct extent){address, live->file_size, size};
    PUBLISH(slab_count, slab_count + 1);
    live->file_size += size;
    return true;
}

static struct extent *free_list(size_t size)
{
    return &process.live.free_lists[63 - __builtin_clzll(size)];
}

bool live_take(struct extent *extent, size_t size)
{
    struct live *live = &process.live;
    size = (size_t)2 << (63 - __builtin_clzll(MAX(size, SMALLEST_EXTENT) - 1));
    struct extent *list = free_list(size);
    if (list->address) {
        *extent = *list;
        memcpy(list, extent->address, sizeof *list);
        return true;
    }
    size_t slab_size = MIN(MAX(live->file_size / 4, SLAB_UNIT), LARGEST_SHARED_SLAB);
    if (size >= slab_size)
        return add_slab(extent, size);
    if (live->unused.size < size && !add_slab(&live->unused, slab_size))
        return false;
    *extent = (struct extent){live->unused.address, live->unused.offset, size};
    live->unused.address = (char *)live->unused.address + size;
    live->unused.offset += size;
    live->unused.size -= size;
    return true;
}

void live_give_back(const struct extent *extent)
{
    if (!extent->address)
        return;
    if (extent->size >= SLAB_UNIT)
        madvise(extent->address, extent->size, MADV_DONTNEED);
    memcpy(extent->address, free_list(extent->size), sizeof *extent);
    *free_list(extent->size) = *extent;
}

bool live_grow(struct extent *extent, size_t used, size_t size, uint64_t *published_offset)
{
    struct extent larger;
    if (!live_take(&larger, size))
        return false;
    if (used)
        memcpy(larger.address, extent->address, used);
    PUBLISH(*published_offset, larger.offset);
    live_give_back(extent);
    *extent = larger;
    return true;
}

struct journal_thread *live_take_slot(void)
{
    struct free_slot *reused = process.live.free_slots;
    if (reused) {
        process.live.free_slots = reused->next;
        return &reused->slot;
    }
    struct extent extent;
    if (!live_take(&extent, sizeof(struct free_slot)))
        return NULL;
    struct journal_thread *slot = extent.address;
    *slot = (struct journal_thread){.next_offset = process.header->first_thread_offset};
    PUBLISH(process.header->first_thread_offset, extent.offset);
    return slot;
}

void live_give_back_slot(struct journal_thread *slot)
{
    struct free_slot *unused = (struct free_slot *)slot;
    PUBLISH(slot->state, THREAD_UNUSED);
    unused->next = process.live.free_slots;
    process.live.free_slots = unused;
}

/* The lock is the proof of life. A mapping holds it, so it survives the closing of descriptors,
 * stays out of forked children, and ends with the address space. */
static bool create_locked_file(void)
{
    int file = open(process.live.path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                    strstr(process.live.path, journal_directory) ? 0666 : 0600);
    if (file < 0) {
        process.live.path[0] = '\0';
        return false;
    }
    void *holder =
        flock(file, LOCK_EX) == 0 ? mmap(NULL, 1, PROT_NONE, MAP_SHARED, file, 0) : MAP_FAILED;
    close(file);
    return holder != MAP_FAILED && madvise(holder, 1, MADV_DONTFORK) == 0;
}

static bool try_create(struct journal_identity *identity)
{
    struct extent header;
    if (!create_locked_file() || !live_take(&header, sizeof *process.header)) {
        live_discard();
        return false;
    }
    identity->checksum = identity_checksum(identity);
    process.header = header.address;
    process.header->identity = *identity;
    return true;
}

static bool try_create_locally(struct journal_identity *identity, const char *directory)
{
    memset(identity->local_path, 0, sizeof identity->local_path);
    return directory && directory[0] == '/' && is_safe_to_map(directory) &&
           format_into(identity->local_path, sizeof identity->local_path,
                       "%s/furrow-%u-%" PRIu64 ".live", directory, identity->pid,
                       identity->start_unix_ns) &&
           format_into(process.live.path, PATH_MAX, "%s", identity->local_path) &&
           try_create(identity);
}

bool live_create(struct journal_identity *identity)
{
    memset(identity->local_path, 0, sizeof identity->local_path);
    if (is_safe_to_map(journal_directory) &&
        format_into(process.live.path, PATH_MAX, JOURNAL_LIVE_NAME, journal_directory,
                    identity->number) &&
        try_create(identity))
        return true;
    return try_create_locally(identity, getenv("TMPDIR")) || try_create_locally(identity, "/tmp") ||
           try_create_locally(identity, "/dev/shm");
}

void live_discard(void)
{
    int cause = errno;
    if (process.live.path[0])
        unlink(process.live.path);
    memset(&process.live, 0, sizeof process.live);
    process.header = NULL;
    errno = cause;
}

void live_move(const char *directory, const struct journal_identity *identity)
{
    static char from[PATH_MAX];
    static char to[PATH_MAX];
    format_into(from, sizeof from, JOURNAL_LIVE_NAME, journal_directory,
                process.header->identity.number);
    format_into(to, sizeof to, JOURNAL_LIVE_NAME, directory, identity->number);
    rename(from, to);
    if (!identity->local_path[0])
        memcpy(process.live.path, to, sizeof to);
    process.header->identity = *identity;
}

/* Not unmapped: after a fork in a signal handler, the child may return into a hook. */
void live_forget_inherited(void)
{
    for (size_t i = 0; i < slab_count; i++)
        (void)!mmap(slabs[i].address, slabs[i].size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0);
    slab_count = 0;
}
