/* stdio calls that open, position, flush and close streams. */
#include "names.h"
#include "stream_call.h"

#include <fcntl.h>

/* The C library's list of open streams, which is part of its binary interface. */
extern FILE *all_streams __asm__("_IO_list_all");
void lock_all_streams(void) __asm__("_IO_list_lock");
void unlock_all_streams(void) __asm__("_IO_list_unlock");

static uint32_t flags_of_mode(const char *mode)
{
    size_t length = strcspn(mode, ",");
    uint32_t flags =
        *mode == 'r' ? FILE_READS
                     : FILE_WRITES | FILE_CREATES | (*mode == 'a' ? FILE_APPENDS : FILE_TRUNCATES);
    return flags | (memchr(mode, '+', length) ? FILE_READS | FILE_WRITES : 0) |
           (memchr(mode, 'x', length) ? FILE_EXCLUSIVE : 0) |
           (memchr(mode, 'e', length) ? FILE_CLOSES_ON_EXEC : 0);
}

/* `its_file` and `flags` are evaluated only if it has succeeded, and is recorded. */
#define END_OPENING(call, caller, stream, its_file, flags)                    \
    do {                                                                      \
        bool is_open = (call)->start && (stream);                             \
        (call)->file = is_open ? (its_file) : 0;                              \
        call_end_opening(call, caller, stream_number(stream), PARADIGM_STDIO, \
                         is_open ? (flags) : 0);                              \
    } while (0)

#define OPEN(symbol, name, file, flags, parameters, arguments) \
    WRAP(FILE *, symbol, name, ROLE_IO_METADATA, parameters)   \
    {                                                          \
        CALL_OF(symbol);                                       \
        enum io_caller caller = call_begin_by_name(&call);     \
        FILE *stream = REAL(symbol)(SPREAD arguments);         \
        END_OPENING(&call, caller, stream, file, flags);       \
        return stream;                                         \
    }

/* The stream is about to be closed. */
static void forget_stream(struct stream_call *call)
{
    int number = stream_number(call->stream);
    struct descriptor *it = descriptor_entry(number);
    call->io.file = WRAPPER_NO_DEFINITION;
    if (it && OBSERVE(it->state) == DESCRIPTOR_FOLLOWED && who_calls() > CALLER_PAUSED &&
        (call->io.start || call_enter(&call->io, 0))) {
        call->io.file = it->file;
        stream_lock(call, LOCKS);
        stream_settle(it, call->stream);
        stream_unlock(call);
    }
    if (it)
        descriptors_forget((unsigned)number, (unsigned)number);
}

#define CLOSE(symbol)                                             \
    WRAP(int, symbol, #symbol, ROLE_IO_METADATA, (FILE * stream)) \
    {                                                             \
        STREAM_CALL_OF(symbol, stream);                           \
        call.io.is_frequent = false;                              \
        forget_stream(&call);                                     \
        int result = REAL(symbol)(stream);                        \
        call_end(&call.io, IO_OTHER);                             \
        return result;                                            \
    }

#define REOPEN(symbol)                                                                   \
    WRAP(FILE *, symbol, "freopen", ROLE_IO_METADATA,                                    \
         (const char *path, const char *mode, FILE *old))                                \
    {                                                                                    \
        STREAM_CALL_OF(symbol, old);                                                     \
        enum io_caller caller = call_begin_by_name(&call.io);                            \
        forget_stream(&call);                                                            \
        FILE *stream = REAL(symbol)(path, mode, old);                                    \
        END_OPENING(&call.io, caller, stream,                                            \
                    path ? file_at(AT_FDCWD, path) : file_behind(stream_number(stream)), \
                    flags_of_mode(mode));                                                \
        return stream;                                                                   \
    }

/* Right after a seek, the C library knows the position without a system call. */
static void end_seek(struct stream_call *call, bool has_moved, off_t offset, int whence)
{
    off_t position = has_moved && call->io.start ? stream_position(call->stream) : -1;
    if (has_moved && call->descriptor)
        call->descriptor->buffer.pushed_back = 0;
    stream_end(call);
    call_end_seek(&call->io, position >= 0,
                  (struct record_seek){0, (uint32_t)whence, whence == SEEK_SET ? position : offset,
                                       (uint64_t)position});
}

#define SEEK(symbol, name, offset, whence, parameters, arguments) \
    WRAP(int, symbol, name, ROLE_IO_METADATA, parameters)         \
    {                                                             \
        STREAM_CALL_OF(symbol, stream);                           \
        stream_begin(&call, LOCKS);                               \
        int result = REAL(symbol)(SPREAD arguments);              \
        end_seek(&call, result == 0, offset, whence);             \
        return result;                                            \
    }
#define SEEK_BY(symbol, name)                                                     \
    SEEK(symbol, name, offset, whence, (FILE * stream, off_t offset, int whence), \
         (stream, offset, whence))

/* `bits` is nothing or 64. */
#define WITH_OFFSETS(bits)                                                                    \
    OPEN(fopen##bits, "fopen", file_at(AT_FDCWD, path), flags_of_mode(mode),                  \
         (const char *path, const char *mode), (path, mode))                                  \
    OPEN(tmpfile##bits, "tmpfile", file_named("(tmpfile)", ""),                               \
         FILE_READS | FILE_WRITES | FILE_CREATES | FILE_UNNAMED | FILE_TEMPORARY, (void), ()) \
    REOPEN(freopen##bits)                                                                     \
    SEEK_BY(fseeko##bits, "fseeko")                                                           \
    SEEK(fsetpos##bits, "fsetpos", 0, SEEK_SET, (FILE * stream, const void *place), (stream, place))

WITH_OFFSETS()
WITH_OFFSETS(64)
SEEK_BY(fseek, "fseek")
OPEN(popen, "popen", file_named("(popen) ", command), *mode == 'r' ? FILE_READS : FILE_WRITES,
     (const char *command, const char *mode), (command, mode))
CLOSE(fclose)
CLOSE(pclose)

WRAP(void, rewind, "rewind", ROLE_IO_METADATA, (FILE * stream))
{
    STREAM_CALL_OF(rewind, stream);
    stream_begin(&call, LOCKS);
    REAL(rewind)(stream);
    end_seek(&call, true, 0, SEEK_SET);
}

WRAP(FILE *, fdopen, "fdopen", ROLE_IO_METADATA, (int number, const char *mode))
{
    CALL_OF(fdopen);
    call_begin(&call, number, PARADIGM_STDIO);
    FILE *stream = REAL(fdopen)(number, mode);
    call_end(&call, IO_OTHER);
    return stream;
}

/* Before they are all flushed. One that is busy is left to the thread that is using it. */
static void settle_all_streams(void)
{
    lock_all_streams();
    for (FILE *stream = all_streams; stream; stream = stream->_chain) {
        struct descriptor *it = descriptor_entry(stream_number(stream));
        if (it && OBSERVE(it->state) == DESCRIPTOR_FOLLOWED && ftrylockfile(stream) == 0) {
            stream_settle(it, stream);
            /* The flush moves the pointer back to there. */
            if (it->buffer.stream == stream)
                it->buffer.marks[IO_WRITE] = stream->_IO_write_base;
            funlockfile(stream);
        }
    }
    unlock_all_streams();
}

static bool has_nothing_to_flush(struct stream_call *call)
{
    struct descriptor *it = stream_descriptor(call->stream, false);
    return it && call->stream->_IO_write_ptr == call->stream->_IO_write_base &&
           calls_in_full >= CALLS_IN_FULL &&
           furrow_wrapper_io_count(call->io.function->region, call->io.caller, 0,
                                   &(struct io_deed){it->file, IO_FLUSH, 0});
}

static void begin_flush(struct stream_call *call, enum manner manner)
{
    if (call->stream) {
        calls_in_full += calls_in_full < CALLS_IN_FULL;
        if (!has_nothing_to_flush(call))
            stream_begin(call, manner);
    } else if (call_begin_by_name(&call->io) > CALLER_LIBRARY) {
        call->io.file = file_named("(all streams)", "");
        settle_all_streams();
    }
}

static void end_flush(struct stream_call *call)
{
    stream_end(call);
    if (call->stream)
        call_end_transfer(&call->io, IO_FLUSH, 0, 0);
    else
        call_end(&call->io, IO_FLUSH);
}

#define FLUSH(symbol, manner)                                       \
    RECORDED_APART(int, symbol, #symbol, (FILE * stream), (stream)) \
    {                                                               \
        STREAM_CALL_OF(symbol, stream);                             \
        call.io.caller = caller;                                    \
        begin_flush(&call, manner);                                 \
        int result = REAL(symbol)(stream);                          \
        end_flush(&call);                                           \
        return result;                                              \
    }

FLUSH(fflush, LOCKS)
FLUSH(fflush_unlocked, 0)

/* It closes nothing, but flushes all. The runtime calls it too, as the last thing before it
 * finishes, so this is where the streams that the program has left open are settled. */
WRAP(int, fcloseall, NULL, ROLE_IO_METADATA, (void))
{
    if (is_on && who_calls() > CALLER_PAUSED)
        settle_all_streams();
    return REAL(fcloseall)();
}
