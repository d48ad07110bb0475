/* POSIX calls that move data, or wait for it to reach the disk. */
#include "call.h"

#include <stdarg.h>
#include <sys/param.h>
#include <sys/uio.h>

/* `asked` may use `moved`. */
#define TRANSFER(type, symbol, name, operation, asked, parameters, arguments)   \
    RECORDED_APART(type, symbol, name, parameters, arguments)                   \
    {                                                                           \
        CALL_OF(symbol);                                                        \
        call.caller = caller;                                                   \
        call_enter_on(&call, descriptor_find(number, true), PARADIGM_POSIX, 0); \
        type moved = REAL(symbol)(SPREAD arguments);                            \
        call_end_transfer(&call, operation, asked, (uint64_t)MAX(moved, 0));    \
        return moved;                                                           \
    }

#define PLAIN(symbol, name, operation)                                                       \
    TRANSFER(ssize_t, symbol, name, operation, size, (int number, void *bytes, size_t size), \
             (number, bytes, size))
#define AT_OFFSET(symbol, name, operation)           \
    TRANSFER(ssize_t, symbol, name, operation, size, \
             (int number, void *bytes, size_t size, off_t offset), (number, bytes, size, offset))
#define CHECKED_AT_OFFSET(symbol)                                               \
    TRANSFER(ssize_t, symbol, "pread", IO_READ, size,                           \
             (int number, void *bytes, size_t size, off_t offset, size_t room), \
             (number, bytes, size, offset, room))

PLAIN(read, "read", IO_READ)
PLAIN(write, "write", IO_WRITE)
AT_OFFSET(pread, "pread", IO_READ)
AT_OFFSET(pread64, "pread", IO_READ)
AT_OFFSET(pwrite, "pwrite", IO_WRITE)
AT_OFFSET(pwrite64, "pwrite", IO_WRITE)
CHECKED_AT_OFFSET(__pread_chk)
CHECKED_AT_OFFSET(__pread64_chk)
TRANSFER(ssize_t, __read_chk, "read", IO_READ, size,
         (int number, void *bytes, size_t size, size_t room), (number, bytes, size, room))

/* The vector of a failed call may not be there to read. */
static uint64_t size_of(const struct iovec *vector, int count, ssize_t moved)
{
    uint64_t size = 0;
    for (int i = 0; moved >= 0 && i < count; i++)
        size += vector[i].iov_len;
    return size;
}

#define VECTOR(symbol, name, operation, parameters, arguments)                \
    TRANSFER(ssize_t, symbol, name, operation, size_of(vector, count, moved), \
             (int number, const struct iovec *vector, SPREAD parameters),     \
             (number, vector, SPREAD arguments))
#define VECTOR_AT_OFFSET(symbol, name, operation) \
    VECTOR(symbol, name, operation, (int count, off_t offset), (count, offset))
#define VECTOR_WITH_FLAGS(symbol, name, operation) \
    VECTOR(symbol, name, operation, (int count, off_t offset, int flags), (count, offset, flags))

VECTOR(readv, "readv", IO_READ, (int count), (count))
VECTOR(writev, "writev", IO_WRITE, (int count), (count))
VECTOR_AT_OFFSET(preadv, "preadv", IO_READ)
VECTOR_AT_OFFSET(preadv64, "preadv", IO_READ)
VECTOR_AT_OFFSET(pwritev, "pwritev", IO_WRITE)
VECTOR_AT_OFFSET(pwritev64, "pwritev", IO_WRITE)
VECTOR_WITH_FLAGS(preadv2, "preadv2", IO_READ)
VECTOR_WITH_FLAGS(preadv64v2, "preadv2", IO_READ)
VECTOR_WITH_FLAGS(pwritev2, "pwritev2", IO_WRITE)
VECTOR_WITH_FLAGS(pwritev64v2, "pwritev2", IO_WRITE)

TRANSFER(int, fsync, "fsync", IO_FLUSH, 0, (int number), (number))
TRANSFER(int, fdatasync, "fdatasync", IO_FLUSH, 0, (int number), (number))
TRANSFER(int, syncfs, "syncfs", IO_FLUSH, 0, (int number), (number))
TRANSFER(int, sync_file_range, "sync_file_range", IO_FLUSH, 0,
         (int number, off_t offset, off_t size, unsigned flags), (number, offset, size, flags))

#define PRINT(symbol, list_symbol, parameters, arguments)                                      \
    TRANSFER(int, list_symbol, "vdprintf", IO_WRITE, (uint64_t)MAX(moved, 0),                  \
             (SPREAD parameters, va_list list), (SPREAD arguments, list))                      \
    WRAP(int, symbol, "dprintf", ROLE_IO_TRANSFER, (SPREAD parameters, ...))                   \
    {                                                                                          \
        CALL_OF(symbol);                                                                       \
        call_enter_on(&call, is_on ? descriptor_find(number, true) : NULL, PARADIGM_POSIX, 0); \
        va_list list;                                                                          \
        va_start(list, format);                                                                \
        int moved = REAL(list_symbol)(SPREAD arguments, list);                                 \
        va_end(list);                                                                          \
        call_end_transfer(&call, IO_WRITE, (uint64_t)MAX(moved, 0), (uint64_t)MAX(moved, 0));  \
        return moved;                                                                          \
    }

PRINT(dprintf, vdprintf, (int number, const char *format), (number, format))
PRINT(__dprintf_chk, __vdprintf_chk, (int number, int flag, const char *format),
      (number, flag, format))

/* By IO_READ and IO_WRITE. */
struct copy {
    uint32_t files[2], handles[2];
};

static struct copy begin_copy(struct io_call *call, int from, int to)
{
    struct copy copy = {};
    struct descriptor *ends[] = {[IO_READ] = is_on ? descriptor_find(from, true) : NULL,
                                 [IO_WRITE] = is_on ? descriptor_find(to, true) : NULL};
    if ((!ends[IO_READ] && !ends[IO_WRITE]) || !call_enter(call, 0))
        return copy;
    for (enum io_operation end = IO_READ; end <= IO_WRITE; end++) {
        copy.files[end] = ends[end] ? ends[end]->file : 0;
        copy.handles[end] = ends[end] ? handle_of(ends[end], PARADIGM_POSIX) : NO_HANDLE;
    }
    return copy;
}

/* Between two files, the first half of the time is the read's and the second the write's. */
static void end_copy(struct io_call *call, const struct copy *copy, size_t asked, ssize_t result)
{
    if (!call->start)
        return;
    uint64_t moved = (uint64_t)MAX(result, 0);
    uint64_t end = MAX(furrow_wrapper_now(), call->start);
    uint64_t middle = call->start + (end - call->start) / 2;
    const uint64_t times[] = {call->start,
                              !copy->handles[IO_READ]    ? call->start
                              : !copy->handles[IO_WRITE] ? end
                                                         : middle,
                              end};
    for (enum io_operation side = IO_READ; side <= IO_WRITE; side++) {
        if (copy->handles[side] == NO_HANDLE)
            continue;
        furrow_wrapper_io_tally(&(struct io_deed){copy->files[side], side, moved}, 1,
                                times[side + 1] - times[side]);
        furrow_wrapper_io_record(times[side + 1], side,
                                 &(struct record_transfer){copy->handles[side], asked, moved});
    }
    furrow_wrapper_leave(call->function->region, end);
    call->start = 0;
}

#define COPY(symbol, name, parameters, arguments)             \
    WRAP(ssize_t, symbol, name, ROLE_IO_TRANSFER, parameters) \
    {                                                         \
        CALL_OF(symbol);                                      \
        struct copy copy = begin_copy(&call, from, to);       \
        ssize_t moved = REAL(symbol)(SPREAD arguments);       \
        end_copy(&call, &copy, size, moved);                  \
        return moved;                                         \
    }
#define SEND(symbol)                                                         \
    COPY(symbol, "sendfile", (int to, int from, off_t *offset, size_t size), \
         (to, from, offset, size))
#define COPY_RANGE(symbol)                                                                      \
    COPY(symbol, #symbol,                                                                       \
         (int from, off_t *from_offset, int to, off_t *to_offset, size_t size, unsigned flags), \
         (from, from_offset, to, to_offset, size, flags))

SEND(sendfile)
SEND(sendfile64)
COPY_RANGE(copy_file_range)
COPY_RANGE(splice)
