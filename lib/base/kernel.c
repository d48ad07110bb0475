#include "base/kernel.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/statvfs.h>
#include <unistd.h>

size_t read_small_file(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor >= 0) {
        length = read(descriptor, text, size - 1);
        close(descriptor);
    }
    length = length < 0 ? 0 : length;
    text[length] = '\0';
    return (size_t)length;
}

bool read_at(int descriptor, void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pread(descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (count == 0)
            errno = ENODATA;
        if (count <= 0)
            return false;
        done += (size_t)count;
    }
    return true;
}

uint64_t free_space(const char *path)
{
    struct statvfs space;
    if (statvfs(path, &space) != 0 || space.f_blocks == 0)
        return UINT64_MAX;
    return (uint64_t)space.f_bavail * space.f_frsize;
}
