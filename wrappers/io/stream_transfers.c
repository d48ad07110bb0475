/* stdio calls that move data. */
#include "stream_call.h"

#include <ctype.h>

#include <stdarg.h>
#include <sys/param.h>

/* Only a guess, as the stream is not locked yet. */
INLINE bool fits_buffer(const FILE *stream, enum io_operation operation, size_t size)
{
    const char *end = operation == IO_READ                       ? stream->_IO_read_end
                      : stream->_flags & STREAM_IS_LINE_BUFFERED ? stream->_IO_buf_end
                                                                 : stream->_IO_write_end;
    return (uintptr_t)end - (uintptr_t)stream_pointer(stream, operation) >= size;
}

/* `size` is the least that it is going to move. A call that may block is entered beforehand, so
 * that it is on the stack if the process is killed there. */
INLINE void begin_transfer(struct stream_call *call, enum io_operation operation,
                           enum manner manner, size_t size)
{
    FILE *stream = call->stream;
    struct descriptor *it = call->descriptor = stream_descriptor(stream, true);
    if (!it)
        return;
    call->may_stay = calls_in_full >= CALLS_IN_FULL && fits_buffer(stream, operation, size);
    if (!call->may_stay) {
        calls_in_full += calls_in_full < CALLS_IN_FULL;
        call_enter_on(&call->io, it, PARADIGM_STDIO, 0);
    }
    stream_lock(call, manner);
    if (UNLIKELY(stream_unseen(&it->buffer, stream, !operation)))
        stream_catch_up(it, stream, !operation);
    call->unseen = stream_unseen(&it->buffer, stream, operation);
    call->before = stream_pointer(stream, operation);
    bool is_timed = !(manner & BY_BYTE) || stream->_flags & STREAM_IS_LINE_BUFFERED;
    call->start = call->may_stay && is_timed ? furrow_wrapper_now() : 0;
}

/* In the timeline, it also carries the bytes of the calls before it that stayed in the buffer. */
__attribute__((noinline)) static void end_in_full(struct stream_call *call,
                                                  const struct io_deed *deed, uint64_t unmoved)
{
    struct descriptor *it = call->descriptor;
    if (call->may_stay)
        call_enter_on(&call->io, it, PARADIGM_STDIO, call->start);
    if (!call->io.start || call->io.handle == NO_HANDLE)
        return;
    uint64_t moved = deed->bytes + it->buffer.unrecorded[deed->operation];
    it->buffer.unrecorded[deed->operation] = 0;
    stream_unlock(call);
    furrow_wrapper_io_leave(call->io.function->region, call->io.start, deed,
                            &(struct record_transfer){call->io.handle, moved + unmoved, moved});
    call->io.start = 0;
}

INLINE void end_transfer(struct stream_call *call, enum io_operation operation, uint64_t asked,
                         uint64_t moved)
{
    struct descriptor *it = call->descriptor;
    if (!it)
        return;
    struct io_deed deed = {it->file, operation, moved + call->unseen};
    if (operation == IO_READ)
        deed.bytes = less_pushed_back(&it->buffer, deed.bytes);
    stream_mark(&it->buffer, call->stream);
    if (call->may_stay && stream_pointer(call->stream, operation) == call->before + moved &&
        furrow_wrapper_io_count(call->io.function->region, call->io.caller, call->start, &deed))
        it->buffer.unrecorded[operation] += deed.bytes;
    else
        end_in_full(call, &deed, MAX(asked, moved) - moved);
}

/* `size` is what it asks for, or 1 if it does not say. `moved` may use `result`. */
#define TRANSFER(type, symbol, name, operation, manner, stream, size, moved, parameters, \
                 arguments)                                                              \
    RECORDED_APART(type, symbol, name, parameters, arguments)                            \
    {                                                                                    \
        STREAM_CALL_OF(symbol, stream);                                                  \
        call.io.caller = caller;                                                         \
        size_t asked = size;                                                             \
        begin_transfer(&call, operation, manner, asked);                                 \
        type result = REAL(symbol)(SPREAD arguments);                                    \
        end_transfer(&call, operation, asked, call.descriptor ? (uint64_t)(moved) : 0);  \
        return result;                                                                   \
    }

#define BLOCK(symbol, name, operation, manner, parameters, arguments)                          \
    TRANSFER(size_t, symbol, name, operation, manner, stream, (size * count), (size * result), \
             (void *bytes, SPREAD parameters, size_t count, FILE *stream),                     \
             (bytes, SPREAD arguments, count, stream))
#define GET_LINE(symbol, name, manner, parameters, arguments)                               \
    TRANSFER(char *, symbol, name, IO_READ, manner, stream, 1, result ? strlen(result) : 0, \
             (char *line, SPREAD parameters, FILE *stream), (line, SPREAD arguments, stream))
#define GET_BYTE(symbol, name, manner)                                                 \
    TRANSFER(int, symbol, name, IO_READ, (manner) | BY_BYTE, stream, 1, result != EOF, \
             (FILE * stream), (stream))
#define PUT_BYTE(symbol, name, manner)                                                  \
    TRANSFER(int, symbol, name, IO_WRITE, (manner) | BY_BYTE, stream, 1, result != EOF, \
             (int byte, FILE *stream), (byte, stream))

/* `how` is nothing or _unlocked. */
#define EITHER_WAY(how, manner)                                                               \
    BLOCK(fread##how, "fread" #how, IO_READ, manner, (size_t size), (size))                   \
    BLOCK(fwrite##how, "fwrite" #how, IO_WRITE, manner, (size_t size), (size))                \
    BLOCK(__fread##how##_chk, "fread" #how, IO_READ, manner, (size_t room, size_t size),      \
          (room, size))                                                                       \
    GET_LINE(fgets##how, "fgets" #how, manner, (int size), (size))                            \
    GET_LINE(__fgets##how##_chk, "fgets" #how, manner, (size_t room, int size), (room, size)) \
    GET_BYTE(fgetc##how, "fgetc" #how, manner)                                                \
    GET_BYTE(getc##how, "getc" #how, manner)                                                  \
    PUT_BYTE(fputc##how, "fputc" #how, manner)                                                \
    PUT_BYTE(putc##how, "putc" #how, manner)                                                  \
    TRANSFER(int, putchar##how, "putchar" #how, IO_WRITE, (manner) | BY_BYTE, stdout, 1,      \
             result != EOF, (int byte), (byte))                                               \
    TRANSFER(int, fputs##how, "fputs" #how, IO_WRITE, manner, stream, strlen(text),           \
             result < 0 ? 0 : asked, (const char *text, FILE *stream), (text, stream))        \
    WRAP(int, getchar##how, "getchar" #how, ROLE_IO_TRANSFER, (void))                         \
    {                                                                                         \
        return is_on ? get_standard_byte(&function_getchar##how, __builtin_return_address(0), \
                                         manner)                                              \
                     : REAL(getchar##how)();                                                  \
    }

static int get_standard_byte(struct function *function, const void *caller, enum manner manner)
{
    struct stream_call call __attribute__((cleanup(stream_drop)));
    stream_describe(&call, function, caller, stdin);
    begin_transfer(&call, IO_READ, manner | BY_BYTE, 1);
    int result = ((int (*)(void))real_of(function))();
    end_transfer(&call, IO_READ, 1, result != EOF);
    return result;
}

EITHER_WAY(, LOCKS)
EITHER_WAY(_unlocked, 0)

/* Programs that were built before version 2.28 of the C library call these. */
GET_BYTE(_IO_getc, "getc", LOCKS)
PUT_BYTE(_IO_putc, "putc", LOCKS)

/* The inline functions call these when the buffer is used up. */
GET_BYTE(__uflow, "getc_unlocked", 0)
TRANSFER(int, __overflow, "putc_unlocked", IO_WRITE, BY_BYTE, stream, byte != EOF,
         result == EOF ? 0 : asked, (FILE * stream, int byte), (stream, byte))

TRANSFER(int, puts, "puts", IO_WRITE, LOCKS, stdout, strlen(text) + 1, result < 0 ? 0 : asked,
         (const char *text), (text))
TRANSFER(int, putw, "putw", IO_WRITE, LOCKS, stream, sizeof word, result ? 0 : asked,
         (int word, FILE *stream), (word, stream))
TRANSFER(int, getw, "getw", IO_READ, LOCKS, stream, sizeof(int),
         result == EOF && stream->_flags & (_IO_EOF_SEEN | _IO_ERR_SEEN) ? 0 : asked,
         (FILE * stream), (stream))

#define GET_DELIMITED(symbol, name, parameters, arguments)                     \
    TRANSFER(ssize_t, symbol, name, IO_READ, LOCKS, stream, 1, MAX(result, 0), \
             (char **line, SPREAD parameters, FILE *stream), (line, SPREAD arguments, stream))

GET_DELIMITED(getline, "getline", (size_t *room), (room))
GET_DELIMITED(getdelim, "getdelim", (size_t *room, int end), (room, end))
GET_DELIMITED(__getdelim, "getline", (size_t *room, int end), (room, end)) /* inlined */

/* The most words that scanning could pass: SIZE_MAX if a conversion goes on over blanks, and 0 if
 * all are short, as numbers are. */
static size_t most_long_words(const char *format)
{
    bool has_word = false;
    for (const char *next = format; (next = strchr(next, '%')); next += *next != '\0') {
        size_t modifiers = strspn(++next, "0123456789*$'mhlLjztqI");
        next += modifiers;
        if (*next == '[' || (*next == 'c' && modifiers))
            return SIZE_MAX;
        has_word |= *next == 's';
    }
    return has_word ? strlen(format) : 0;
}

static bool may_pass_whole_buffer(const FILE *stream, const char *format)
{
    if (stream->_IO_buf_end - stream->_IO_buf_base <= 1)
        return true;
    size_t words = most_long_words(format);
    const char *next = stream->_IO_read_ptr;
    for (; words && words != SIZE_MAX && next + 1 < stream->_IO_read_end; next++)
        words -= !isspace((unsigned char)next[0]) && isspace((unsigned char)next[1]);
    return words;
}

/* scanf() does not say how much it has read. The pointers do, unless it has gone through a whole
 * buffer; that is worth the system calls of asking for the position. */
static void begin_scan(struct stream_call *call, const char *format)
{
    begin_transfer(call, IO_READ, LOCKS, 1);
    if (!call->descriptor)
        return;
    call->read_end = call->stream->_IO_read_end;
    call->position =
        may_pass_whole_buffer(call->stream, format) ? stream_position(call->stream) : -1;
}

/* A pipe may fill the buffer to the same end again, but a conversion takes at least a byte. */
static uint64_t bytes_scanned(const struct stream_call *call, int conversions)
{
    FILE *stream = call->stream;
    const char *before = call->before, *after = stream->_IO_read_ptr, *end = call->read_end;
    off_t position = call->position < 0 ? -1 : stream_position(stream);
    bool is_same_buffer =
        stream->_IO_read_end == end && after - before >= MAX(conversions, 0) && before != end;
    off_t moved = position >= 0    ? position - call->position
                  : is_same_buffer ? after - before
                                   : (end - before) + (after - stream->_IO_read_base);
    return (uint64_t)MAX(moved, 0);
}

static void begin_formatted(struct stream_call *call, enum io_operation operation,
                            const char *format)
{
    if (operation == IO_READ)
        begin_scan(call, format);
    else
        begin_transfer(call, IO_WRITE, LOCKS, 1);
}

static void end_formatted(struct stream_call *call, enum io_operation operation, int result)
{
    end_transfer(call, operation, 0,
                 operation == IO_READ ? bytes_scanned(call, result) : (uint64_t)MAX(result, 0));
}

#define FORMAT(operation, symbol, list_symbol, stream, arguments) \
    STREAM_CALL_OF(symbol, stream);                               \
    if (is_on)                                                    \
        begin_formatted(&call, operation, format);                \
    int result = REAL(list_symbol)(SPREAD arguments, list);       \
    if (call.descriptor)                                          \
    end_formatted(&call, operation, result)

#define FORMATTED(operation, symbol, list_symbol, name, stream, parameters, arguments)    \
    WRAP(int, list_symbol, "v" name, ROLE_IO_TRANSFER, (SPREAD parameters, va_list list)) \
    {                                                                                     \
        FORMAT(operation, list_symbol, list_symbol, stream, arguments);                   \
        return result;                                                                    \
    }                                                                                     \
    WRAP(int, symbol, name, ROLE_IO_TRANSFER, (SPREAD parameters, ...))                   \
    {                                                                                     \
        va_list list;                                                                     \
        va_start(list, format);                                                           \
        FORMAT(operation, symbol, list_symbol, stream, arguments);                        \
        va_end(list);                                                                     \
        return result;                                                                    \
    }

FORMATTED(IO_WRITE, printf, vprintf, "printf", stdout, (const char *format), (format))
FORMATTED(IO_WRITE, fprintf, vfprintf, "fprintf", stream, (FILE * stream, const char *format),
          (stream, format))
FORMATTED(IO_WRITE, __printf_chk, __vprintf_chk, "printf", stdout, (int flag, const char *format),
          (flag, format))
FORMATTED(IO_WRITE, __fprintf_chk, __vfprintf_chk, "fprintf", stream,
          (FILE * stream, int flag, const char *format), (stream, flag, format))

#define SCANNERS(standard)                                                                      \
    FORMATTED(IO_READ, standard##scanf, standard##vscanf, "scanf", stdin, (const char *format), \
              (format))                                                                         \
    FORMATTED(IO_READ, standard##fscanf, standard##vfscanf, "fscanf", stream,                   \
              (FILE * stream, const char *format), (stream, format))

SCANNERS()
SCANNERS(__isoc99_)
#if __GLIBC_PREREQ(2, 38)
SCANNERS(__isoc23_)
#endif

/* It is not recorded: C++ looks at each byte of its standard input by reading it and then this. */
WRAP(int, ungetc, NULL, ROLE_IO_TRANSFER, (int byte, FILE *stream))
{
    STREAM_CALL_OF(ungetc, stream);
    call.descriptor = is_on ? stream_descriptor(stream, false) : NULL;
    if (call.descriptor) {
        stream_lock(&call, LOCKS);
        stream_catch_up(call.descriptor, stream, IO_READ);
    }
    int result = REAL(ungetc)(byte, stream);
    if (call.descriptor)
        call.descriptor->buffer.pushed_back += result != EOF;
    stream_end(&call);
    return result;
}
