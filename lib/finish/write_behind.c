/* libotf2 offers no way to do its writing for it, so the linker sends its fwrite() and fclose()
 * here (--wrap). That reaches only the static archive; the shared library just writes by itself. */
#include "finish/write_behind.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>

size_t __real_fwrite(const void *bytes, size_t size, size_t count, FILE *file);
int __real_fclose(FILE *file);

struct pending {
    pthread_t thread;
    FILE *file;
    const void *bytes;
    size_t size;
    int failure; /* an errno that nobody has been told yet */
    bool is_running;
};

static thread_local const void *allowed_chunk;
static thread_local struct pending pending;

void write_behind_allow(const void *chunk)
{
    allowed_chunk = chunk;
}

static void *write_chunk(void *argument)
{
    struct pending *job = argument;
    job->failure = __real_fwrite(job->bytes, 1, job->size, job->file) == job->size ? 0 : errno;
    return NULL;
}

void write_behind_wait(void)
{
    if (pending.is_running)
        pthread_join(pending.thread, NULL);
    pending.is_running = false;
}

/* A failure shows at the file's next write, or when it is closed, whatever comes between. */
static bool finish_pending(const FILE *file)
{
    write_behind_wait();
    if (!pending.failure || pending.file != file)
        return true;
    errno = pending.failure;
    pending.failure = 0;
    return false;
}

size_t __wrap_fwrite(const void *bytes, size_t size, size_t count, FILE *file)
{
    if (!finish_pending(file))
        return 0;
    if (bytes == allowed_chunk && !pending.failure) {
        pending = (struct pending){.file = file, .bytes = bytes, .size = size * count};
        pending.is_running = pthread_create(&pending.thread, NULL, write_chunk, &pending) == 0;
        if (pending.is_running)
            return count;
    }
    return __real_fwrite(bytes, size, count, file);
}

int __wrap_fclose(FILE *file)
{
    int failure = finish_pending(file) ? 0 : errno;
    int result = __real_fclose(file);
    if (failure)
        errno = failure;
    return failure ? EOF : result;
}
