/* One call on a stream. The C library reads and writes its descriptor out of any wrapper's sight,
 * so bytes are counted as they enter or leave the buffer. Those that pass through no wrapper, as
 * with the inline putc_unlocked(), show in how far the buffer's pointers have moved since. */
#ifndef FURROW_WRAPPERS_IO_STREAM_CALL_H
#define FURROW_WRAPPERS_IO_STREAM_CALL_H

#include "call.h"

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#define HAS_ONE_THREAD __libc_single_threaded
#else
#define HAS_ONE_THREAD false
#endif

/* Flags of a FILE that are part of the C library's binary interface, but not of its headers. */
#define STREAM_IS_LINE_BUFFERED 0x200
#define STREAM_HAS_DESCRIPTOR 0x2000

/* After this many calls, a thread's timeline has only those that go beyond the buffer. */
#define CALLS_IN_FULL 10000U

enum manner {
    LOCKS = 1,   /* as all but the _unlocked functions do */
    BY_BYTE = 2, /* in the buffer it takes less time than reading the clock would */
};

struct stream_call {
    struct io_call io;
    FILE *stream;
    struct descriptor *descriptor; /* NULL unless the stream is followed */
    bool is_locked;
    bool may_stay;        /* in the buffer; it has then not been entered */
    uint64_t start;       /* of one that may stay; 0 if it is not timed */
    const char *before;   /* the pointer that it moves */
    uint64_t unseen;      /* bytes that have passed that pointer since the last call */
    const char *read_end; /* these two: before a scanf() */
    off_t position;
};

/* As CALL_OF(). */
#define STREAM_CALL_OF(symbol, its_stream)                         \
    struct stream_call call __attribute__((cleanup(stream_drop))); \
    stream_describe(&call, &function_##symbol, __builtin_return_address(0), its_stream)

extern THREAD_LOCAL unsigned calls_in_full __attribute__((visibility("hidden")));

INLINE void stream_describe(struct stream_call *call, struct function *function, const void *caller,
                            FILE *stream)
{
    call->io = (struct io_call){.function = function, .caller = caller, .is_frequent = true};
    call->stream = stream;
    call->descriptor = NULL;
    call->is_locked = false;
}

INLINE void stream_unlock(struct stream_call *call)
{
    if (call->is_locked)
        funlockfile(call->stream);
    call->is_locked = false;
}

INLINE void stream_drop(struct stream_call *call)
{
    stream_unlock(call);
    call_drop(&call->io);
}

/* Negative for a stream in memory. */
INLINE int stream_number(const FILE *stream)
{
    return stream && stream->_flags & STREAM_HAS_DESCRIPTOR ? stream->_fileno : -1;
}

INLINE struct descriptor *stream_descriptor(const FILE *stream, bool is_transfer)
{
    int number = stream_number(stream);
    return number < 0 ? NULL : descriptor_find(number, is_transfer);
}

INLINE void stream_lock(struct stream_call *call, enum manner manner)
{
    if (manner & LOCKS && !(call->stream->_flags & _IO_USER_LOCK) && !HAS_ONE_THREAD) {
        flockfile(call->stream);
        call->is_locked = true;
    }
}

INLINE const char *stream_pointer(const FILE *stream, enum io_operation operation)
{
    return operation == IO_READ ? stream->_IO_read_ptr : stream->_IO_write_ptr;
}

INLINE void stream_mark(struct buffer *buffer, const FILE *stream)
{
    buffer->stream = stream;
    buffer->marks[IO_READ] = stream->_IO_read_ptr;
    buffer->marks[IO_WRITE] = stream->_IO_write_ptr;
}

/* Of bytes that have been read, those that were not read before. */
INLINE uint64_t less_pushed_back(struct buffer *buffer, uint64_t bytes)
{
    uint64_t again = bytes < buffer->pushed_back ? bytes : buffer->pushed_back;
    buffer->pushed_back -= again;
    return bytes - again;
}

INLINE uint64_t stream_unseen(const struct buffer *buffer, const FILE *stream,
                              enum io_operation operation)
{
    const char *mark = buffer->marks[operation];
    const char *base = operation == IO_READ ? stream->_IO_read_base : stream->_IO_write_base;
    const char *pointer = stream_pointer(stream, operation);
    return UNLIKELY(pointer > mark) && mark >= base && buffer->stream == stream
               ? (uint64_t)(pointer - mark)
               : 0;
}

/* Counts the bytes that no wrapper has seen, for the open call. The stream is locked. */
void stream_catch_up(struct descriptor *it, const FILE *stream, enum io_operation operation);

/* Catches up, and brings the timeline up to date. */
void stream_settle(struct descriptor *it, const FILE *stream);

/* For a call that moves no data: enters it, locks and settles. */
void stream_begin(struct stream_call *call, enum manner manner);

/* Before the io_call is ended. */
void stream_end(struct stream_call *call);

/* Negative if the stream has none. */
off_t stream_position(FILE *stream);

#endif
