#include "descriptors.h"

#include "base/memory.h"
#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

struct descriptor *descriptor_pages[DESCRIPTOR_PAGES];
THREAD_LOCAL bool may_be_vfork_child;

enum io_caller who_calls(void)
{
    enum io_caller caller = furrow_wrapper_io_caller();
    may_be_vfork_child = caller == CALLER_VFORK_CHILD;
    return caller;
}

uint32_t file_flags_of(int flags)
{
    static const struct {
        int posix;
        enum file_flags own;
    } pairs[] = {
        {O_CREAT, FILE_CREATES},
        {O_EXCL, FILE_EXCLUSIVE},
        {O_APPEND, FILE_APPENDS},
        {O_TRUNC, FILE_TRUNCATES},
        {O_CLOEXEC, FILE_CLOSES_ON_EXEC},
        {O_NONBLOCK, FILE_NONBLOCKING},
        {O_SYNC, FILE_SYNCS},
        {O_DSYNC, FILE_SYNCS_DATA},
        {O_DIRECT, FILE_DIRECT},
        {O_NOATIME, FILE_KEEPS_ACCESS_TIME},
        {O_NOFOLLOW, FILE_FOLLOWS_NO_LINK},
        {O_TMPFILE, FILE_UNNAMED},
    };
    int access = flags & O_ACCMODE;
    uint32_t own = (access == O_WRONLY ? 0 : FILE_READS) | (access == O_RDONLY ? 0 : FILE_WRITES);
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        own |= (flags & pairs[i].posix) == pairs[i].posix ? pairs[i].own : 0;
    return own;
}

static void add_page(struct descriptor **page)
{
    int saved_errno = errno;
    size_t size = DESCRIPTORS_A_PAGE * sizeof **page;
    struct descriptor *none = NULL;
    void *fresh = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (fresh != MAP_FAILED) {
        madvise(fresh, size, MADV_WIPEONFORK);
        if (!__atomic_compare_exchange_n(page, &none, fresh, false, __ATOMIC_RELEASE,
                                         __ATOMIC_RELAXED))
            munmap(fresh, size);
    }
    errno = saved_errno;
}

/* NULL if there is no room for it. */
static struct descriptor *make_entry(int number)
{
    unsigned page = (unsigned)number / DESCRIPTORS_A_PAGE;
    if (page < DESCRIPTOR_PAGES && !descriptor_entry(number))
        add_page(&descriptor_pages[page]);
    return descriptor_entry(number);
}

void record_on_handle(enum io_record type, uint32_t handle, uint32_t detail, uint32_t other)
{
    struct record_handle record = {handle, detail, other};
    if (handle != NO_HANDLE)
        furrow_wrapper_record(furrow_wrapper_now(), (enum record_type)type, &record, sizeof record);
}

void buffer_record(struct descriptor *it, enum io_operation operation)
{
    uint64_t bytes = it->buffer.unrecorded[operation];
    uint32_t handle = bytes ? handle_of(it, PARADIGM_STDIO) : NO_HANDLE;
    it->buffer.unrecorded[operation] = 0;
    struct record_transfer record = {handle, bytes, bytes};
    if (handle != NO_HANDLE)
        furrow_wrapper_record(furrow_wrapper_now(),
                              (enum record_type)(RECORD_IO_BUFFERED_READS + operation), &record,
                              sizeof record);
}

void descriptor_forget(int number)
{
    struct descriptor *it = descriptor_entry(number);
    if (!it || __atomic_exchange_n(&it->state, DESCRIPTOR_UNKNOWN, __ATOMIC_ACQ_REL) !=
                   DESCRIPTOR_FOLLOWED)
        return;
    buffer_record(it, IO_READ);
    buffer_record(it, IO_WRITE);
    record_on_handle(RECORD_IO_DESTROY, it->handles[PARADIGM_STDIO], 0, 0);
    record_on_handle(RECORD_IO_DESTROY, it->handles[PARADIGM_POSIX], 0, 0);
}

void descriptors_forget(unsigned first, unsigned last)
{
    if (!is_on || who_calls() <= CALLER_VFORK_CHILD)
        return;
    last = MIN(last, DESCRIPTOR_PAGES * DESCRIPTORS_A_PAGE - 1);
    for (unsigned number = first; number <= last; number++) {
        if (descriptor_entry((int)number))
            descriptor_forget((int)number);
        else
            number |= DESCRIPTORS_A_PAGE - 1;
    }
}

void descriptor_ignore(int number)
{
    descriptor_forget(number);
    struct descriptor *it = make_entry(number);
    if (it)
        PUBLISH(it->state, DESCRIPTOR_IGNORED);
}

static struct descriptor *fill(int number, uint32_t file, uint32_t flags, bool was_found)
{
    struct descriptor *it = file == WRAPPER_NO_DEFINITION ? NULL : make_entry(number);
    if (it) {
        *it = (struct descriptor){file, .flags = (uint16_t)flags, .was_found = was_found,
                                  .number = number};
        PUBLISH(it->state, DESCRIPTOR_FOLLOWED);
    }
    return it;
}

struct descriptor *descriptor_follow(int number, uint32_t file, uint32_t flags)
{
    descriptor_forget(number);
    return fill(number, file, flags, false);
}

/* Terminals, pipes and sockets are no files, unless they are the program's standard streams. */
static struct descriptor *take_as_found(int number, const struct stat *about, enum io_caller caller)
{
    static const char *const standard_names[] = {"(stdin)", "(stdout)", "(stderr)"};
    bool is_file = S_ISREG(about->st_mode) || S_ISBLK(about->st_mode);
    if (!is_file && number > STDERR_FILENO) {
        descriptor_ignore(number);
        return NULL;
    }
    /* Such as the shared memory that MPI sets up. */
    if (caller == CALLER_LIBRARY && number > STDERR_FILENO)
        return NULL;
    uint32_t file = is_file ? file_behind(number) : file_named(standard_names[number], "");
    return fill(number, file, file_flags_of(fcntl(number, F_GETFL)), true);
}

/* Between fork and exec, a child moves descriptors, looks into /proc and reports errors. */
static bool is_work_of_its_own(int number)
{
    struct stat about;
    if (number <= STDERR_FILENO || fstat(number, &about) != 0)
        return false;
    if (S_ISREG(about.st_mode))
        return !is_kernel_file(number);
    descriptor_ignore(number);
    return false;
}

static struct descriptor *discover(int number, bool is_transfer)
{
    enum io_caller caller = who_calls();
    const struct descriptor *known = descriptor_entry(number);
    struct stat about;
    if (caller > CALLER_VFORK_CHILD && known && OBSERVE(known->state) != DESCRIPTOR_UNKNOWN)
        return known->state == DESCRIPTOR_FOLLOWED ? descriptor_entry(number) : NULL;
    bool is_recorded = caller == CALLER_NEW_CHILD ? is_transfer && is_work_of_its_own(number) &&
                                                        furrow_wrapper_is_recording()
                                                  : caller > CALLER_PAUSED;
    return is_recorded && fstat(number, &about) == 0 ? take_as_found(number, &about, caller) : NULL;
}

struct descriptor *descriptor_discover(int number, bool is_transfer)
{
    int saved_errno = errno;
    struct descriptor *it = discover(number, is_transfer);
    errno = saved_errno;
    return it;
}

uint32_t handle_define(const struct descriptor *it, enum io_paradigm paradigm, bool is_unique)
{
    static uint32_t serial;
    struct journal_handle handle = {IO_HANDLE, it->file, paradigm, (uint32_t)it->number,
                                    .found_as = it->was_found ? it->flags : 0};
    if (is_unique || it->was_found)
        handle.serial = __atomic_add_fetch(&serial, 1, __ATOMIC_RELAXED);
    uint32_t id = furrow_wrapper_define(DEFINITION_IO, &handle, sizeof handle);
    return id == WRAPPER_NO_DEFINITION ? NO_HANDLE : id;
}

uint32_t handle_create(struct descriptor *it, enum io_paradigm paradigm, bool is_unique)
{
    uint32_t handle = handle_define(it, paradigm, is_unique);
    uint32_t earlier = NO_HANDLE;
    if (!__atomic_compare_exchange_n(&it->handles[paradigm], &earlier, handle, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return earlier;
    if (!it->was_found)
        record_on_handle(RECORD_IO_CREATE, handle, it->flags, 0);
    return handle;
}
