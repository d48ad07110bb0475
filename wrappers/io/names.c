#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

struct name {
    struct journal_file file;
    size_t length;
};

/* What does not fit is cut off. */
static void append(struct name *name, const char *text, size_t length)
{
    length = MIN(length, sizeof name->file.name - name->length);
    memcpy(name->file.name + name->length, text, length);
    name->length += length;
}

static uint32_t define_file(struct name *name)
{
    name->file.kind = IO_FILE;
    return furrow_wrapper_io_file(&name->file, name->length);
}

uint32_t file_named(const char *prefix, const char *rest)
{
    struct name name;
    name.length = 0;
    append(&name, prefix, strlen(prefix));
    append(&name, rest, strlen(rest));
    return define_file(&name);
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
    ssize_t length = readlink(start, name->file.name, sizeof name->file.name);
    name->length = (size_t)MAX(length, 0);
    if (length <= 0)
        append(name, start, strlen(start));
}

uint32_t file_behind(int number)
{
    int saved_errno = errno;
    struct name name;
    start_with_descriptor(&name, number);
    errno = saved_errno;
    return define_file(&name);
}

/* The C library's getcwd() allocates memory if the path is long. */
static void start_with_directory(struct name *name, int directory)
{
    if (directory == AT_FDCWD) {
        long size = syscall(SYS_getcwd, name->file.name, sizeof name->file.name);
        name->length = (size_t)MAX(size, 1) - 1;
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
            const char *slash = memrchr(name->file.name, '/', name->length);
            name->length = slash ? (size_t)(slash - name->file.name) : 0;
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

uint32_t file_at(int directory, const char *path)
{
    int saved_errno = errno;
    struct name name;
    name.length = 0;
    if (*path != '/')
        start_with_directory(&name, directory);
    append_path(&name, path);
    errno = saved_errno;
    return define_file(&name);
}

bool is_kernel_file(int number)
{
    struct statfs system;
    return fstatfs(number, &system) == 0 &&
           (system.f_type == PROC_SUPER_MAGIC || system.f_type == SYSFS_MAGIC);
}
