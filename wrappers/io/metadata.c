/* Calls that seek, resize, rename or delete. */
#include "call.h"
#include "names.h"

#include <fcntl.h>

#define SEEK(symbol)                                                                        \
    WRAP(off_t, symbol, "lseek", ROLE_IO_METADATA, (int number, off_t offset, int whence))  \
    {                                                                                       \
        CALL_OF(symbol);                                                                    \
        call_begin(&call, number, PARADIGM_POSIX);                                          \
        off_t result = REAL(symbol)(number, offset, whence);                                \
        call_end_seek(&call, result != -1,                                                  \
                      (struct record_seek){0, (uint32_t)whence, offset, (uint64_t)result}); \
        return result;                                                                      \
    }

#define RESIZE(symbol, name, parameters, arguments)       \
    WRAP(int, symbol, name, ROLE_IO_METADATA, parameters) \
    {                                                     \
        CALL_OF(symbol);                                  \
        call_begin(&call, number, PARADIGM_POSIX);        \
        int result = REAL(symbol)(SPREAD arguments);      \
        call_end(&call, IO_OTHER);                        \
        return result;                                    \
    }

/* The file is that at `directory` and `path`, which is read only if the call has succeeded. */
static void end_by_name(struct io_call *call, int result, int directory, const char *path,
                        int deleter)
{
    if (!call->start)
        return;
    call->file = result == 0 ? file_at(directory, path) : file_of_failures();
    struct record_handle deletion = {.handle = call->file, .detail = (uint32_t)deleter};
    if (result == 0 && deleter != PARADIGM_COUNT && call->file != WRAPPER_NO_DEFINITION)
        furrow_wrapper_record(furrow_wrapper_now(), (enum record_type)RECORD_IO_DELETE, &deletion,
                              sizeof deletion);
    call_end(call, IO_OTHER);
}

/* `deleter` is the paradigm of a call that deletes. */
#define BY_NAME(symbol, name, directory, deleter, parameters, arguments) \
    WRAP(int, symbol, name, ROLE_IO_METADATA, parameters)                \
    {                                                                    \
        CALL_OF(symbol);                                                 \
        call_begin_by_name(&call);                                       \
        int result = REAL(symbol)(SPREAD arguments);                     \
        end_by_name(&call, result, directory, path, deleter);            \
        return result;                                                   \
    }
#define KEEPS PARADIGM_COUNT

/* `bits` is nothing or 64. */
#define WITH_OFFSETS(bits)                                                                   \
    SEEK(lseek##bits)                                                                        \
    RESIZE(ftruncate##bits, "ftruncate", (int number, off_t size), (number, size))           \
    RESIZE(fallocate##bits, "fallocate", (int number, int mode, off_t offset, off_t size),   \
           (number, mode, offset, size))                                                     \
    RESIZE(posix_fallocate##bits, "posix_fallocate", (int number, off_t offset, off_t size), \
           (number, offset, size))                                                           \
    BY_NAME(truncate##bits, "truncate", AT_FDCWD, KEEPS, (const char *path, off_t size),     \
            (path, size))

WITH_OFFSETS()
WITH_OFFSETS(64)

BY_NAME(unlink, "unlink", AT_FDCWD, PARADIGM_POSIX, (const char *path), (path))
BY_NAME(unlinkat, "unlinkat", directory, PARADIGM_POSIX,
        (int directory, const char *path, int flags), (directory, path, flags))
BY_NAME(remove, "remove", AT_FDCWD, PARADIGM_STDIO, (const char *path), (path))
BY_NAME(rename, "rename", AT_FDCWD, KEEPS, (const char *path, const char *to), (path, to))
BY_NAME(renameat, "renameat", directory, KEEPS,
        (int directory, const char *path, int to_directory, const char *to),
        (directory, path, to_directory, to))
BY_NAME(renameat2, "renameat2", directory, KEEPS,
        (int directory, const char *path, int to_directory, const char *to, unsigned flags),
        (directory, path, to_directory, to, flags))
