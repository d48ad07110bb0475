#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

/* A signal handler may open a file on a stack of 8 KiB, so only a long name gets all the room. */
#define USUAL_NAME_BYTES 512

struct name {
    char *text;
    size_t length, room;
};

struct naming {
    void (*write)(struct name *name, const struct naming *naming);
    int number;
    const char *first, *second;
};

/* What does not fit is cut off. */
static void append(struct name *name, const char *text, size_t length)
{
    length = MIN(length, name->room - name->length);
    memcpy(name->text + name->length, text, length);
    name->length += length;
}

static uint32_t define_within(const struct naming *naming, size_t room)
{
    int saved_errno = errno;
    uint32_t words[(offsetof(struct journal_file, name) + room) / sizeof(uint32_t)];
    words[0] = IO_FILE;
    struct name name = {(char *)words + offsetof(struct journal_file, name), 0, room};
    naming->write(&name, naming);
    errno = saved_errno;
    return name.length == room && room < LIMIT_TEXT_BYTES
               ? define_within(naming, LIMIT_TEXT_BYTES)
               : furrow_wrapper_io_file((const struct journal_file *)words, name.length);
}

static void write_joined(struct name *name, const struct naming *naming)
{
    append(name, naming->first, strlen(naming->first));
    append(name, naming->second, strlen(naming->second));
}

uint32_t file_named(const char *prefix, const char *rest)
{
    return define_within(&(struct naming){write_joined, 0, prefix, rest}, USUAL_NAME_BYTES);
}

/* Without snprintf(), which is not for signal handlers. */
static void start_with_descriptor(struct name *name, int number)
{
    static const char directory[] = "/proc/self/fd/";
    char link[sizeof directory + 10];
    char *start = link + sizeof link - 1;
    *start = '\0';
    do
        *--start = (char)('0' + number % 10);
    while (number /= 10);
    start = memcpy(start - (sizeof directory - 1), directory, sizeof directory - 1);
    ssize_t length = readlink(start, name->text, name->room);
    name->length = (size_t)MAX(length, 0);
    if (length <= 0)
        append(name, start, strlen(start));
}

static void write_behind(struct name *name, const struct naming *naming)
{
    start_with_descriptor(name, naming->number);
}

uint32_t file_behind(int number)
{
    return define_within(&(struct naming){write_behind, number, NULL, NULL}, USUAL_NAME_BYTES);
}

/* The C library's getcwd() allocates memory if the path is long. */
static void start_with_directory(struct name *name, int directory)
{
    if (directory == AT_FDCWD) {
        long size = syscall(SYS_getcwd, name->text, name->room);
        bool wants_room = size < 0 && errno == ERANGE && name->room < LIMIT_TEXT_BYTES;
        name->length = wants_room ? name->room : (size_t)MAX(size, 1) - 1;
    } else {
        start_with_descriptor(name, directory);
    }
    if (name->length == 1)
        name->length = 0;
}

/* ".." is resolved only at the start: later it may follow a symbolic link. */
static void append_path(struct name *name, const char *path)
{
    for (bool is_start = true; *path; path += strspn(path, "/")) {
        size_t length = strcspn(path, "/");
        if (is_start && length == 2 && memcmp(path, "..", 2) == 0) {
            const char *slash = memrchr(name->text, '/', name->length);
            name->length = slash ? (size_t)(slash - name->text) : 0;
        } else if (length > 1 || (length == 1 && *path != '.')) {
            append(name, "/", 1);
            append(name, path, length);
            is_start = false;
        }
        path += length;
    }
    if (!name->length)
        append(name, "/", 1);
}

static void write_path(struct name *name, const struct naming *naming)
{
    if (*naming->first != '/')
        start_with_directory(name, naming->number);
    if (name->length < name->room)
        append_path(name, naming->first);
}

uint32_t file_at(int directory, const char *path)
{
    return define_within(&(struct naming){write_path, directory, path, NULL}, USUAL_NAME_BYTES);
}

bool is_kernel_file(int number)
{
    struct statfs system;
    return fstatfs(number, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}
