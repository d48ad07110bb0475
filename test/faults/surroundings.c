/* Preloaded to make this machine look like a less friendly one. SURROUNDINGS lists the ways. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static int is_set(const char *way)
{
    const char *ways = getenv("SURROUNDINGS");
    return ways && strstr(ways, way);
}

static int is_in_journal(const char *path)
{
    return strstr(path, "/journal") != NULL;
}

int statfs(const char *path, struct statfs *system)
{
    int result = (int)syscall(SYS_statfs, path, system);
    if (is_set("network") && is_in_journal(path))
        system->f_type = NFS_SUPER_MAGIC;
    return result;
}

void *mmap(void *address, size_t size, int protection, int flags, int file, off_t offset)
{
    char link[64];
    char path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", file);
    if (is_set("no-mmap") && readlink(link, path, sizeof path - 1) > 0 && is_in_journal(path)) {
        errno = ENODEV;
        return MAP_FAILED;
    }
    return (void *)syscall(SYS_mmap, address, size, protection, flags, file, offset);
}

int posix_fallocate(int file, off_t offset, off_t size)
{
    return is_set("no-fallocate") || syscall(SYS_fallocate, file, 0, offset, size) ? EOPNOTSUPP : 0;
}

int gethostname(char *name, size_t size)
{
    if (is_set("other-host"))
        return snprintf(name, size, "login") < 0;
    return ((int (*)(char *, size_t))dlsym(RTLD_NEXT, "gethostname"))(name, size);
}

/* Another host has another boot id, and none of this one's local files. */
int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    int mode = flags & O_CREAT ? va_arg(arguments, int) : 0;
    va_end(arguments);
    if (is_set("other-host") && strstr(path, "/boot_id"))
        path = "/proc/sys/kernel/random/uuid";
    if (is_set("other-host") && strstr(path, ".live") && !is_in_journal(path))
        path = "";
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
