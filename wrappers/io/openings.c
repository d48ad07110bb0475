/* POSIX calls that open and close files. */
#include "call.h"
#include "names.h"

#include <fcntl.h>
#include <stdarg.h>

static void end_opening(struct io_call *call, enum io_caller caller, int number, int directory,
                        const char *path, int flags)
{
    bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (call->start && number >= 0)
        call->file = is_unnamed ? file_behind(number) : file_at(directory, path);
    call_end_opening(call, caller, number, PARADIGM_POSIX, file_flags_of(flags));
}

/* `before` is a statement. */
#define OPEN(symbol, name, directory, flags, before, parameters, arguments) \
    WRAP(int, symbol, name, ROLE_IO_METADATA, parameters)                   \
    {                                                                       \
        before;                                                             \
        CALL_OF(symbol);                                                    \
        enum io_caller caller = call_begin_by_name(&call);                  \
        int number = REAL(symbol)(SPREAD arguments);                        \
        if (caller != CALLER_FURROW)                                        \
            end_opening(&call, caller, number, directory, path, flags);     \
        return number;                                                      \
    }

#define TAKE_MODE                                                      \
    va_list list;                                                      \
    va_start(list, flags);                                             \
    mode_t mode = __OPEN_NEEDS_MODE(flags) ? va_arg(list, mode_t) : 0; \
    va_end(list)

#define CREATE_FLAGS (O_CREAT | O_WRONLY | O_TRUNC)
#define TEMPORARY_FLAGS (O_CREAT | O_RDWR | O_EXCL)

/* `bits` is nothing or 64. */
#define OPENERS(bits)                                                                        \
    OPEN(open##bits, "open", AT_FDCWD, flags, TAKE_MODE, (const char *path, int flags, ...), \
         (path, flags, mode))                                                                \
    OPEN(openat##bits, "openat", directory, flags, TAKE_MODE,                                \
         (int directory, const char *path, int flags, ...), (directory, path, flags, mode))  \
    OPEN(__open##bits##_2, "open", AT_FDCWD, flags, , (const char *path, int flags),         \
         (path, flags))                                                                      \
    OPEN(__openat##bits##_2, "openat", directory, flags, ,                                   \
         (int directory, const char *path, int flags), (directory, path, flags))             \
    OPEN(creat##bits, "creat", AT_FDCWD, CREATE_FLAGS, , (const char *path, mode_t mode),    \
         (path, mode))                                                                       \
    OPEN(mkstemp##bits, "mkstemp", AT_FDCWD, TEMPORARY_FLAGS, , (char *path), (path))        \
    OPEN(mkstemps##bits, "mkstemps", AT_FDCWD, TEMPORARY_FLAGS, , (char *path, int suffix),  \
         (path, suffix))                                                                     \
    OPEN(mkostemp##bits, "mkostemp", AT_FDCWD, (flags & ~O_ACCMODE) | TEMPORARY_FLAGS, ,     \
         (char *path, int flags), (path, flags))                                             \
    OPEN(mkostemps##bits, "mkostemps", AT_FDCWD, (flags & ~O_ACCMODE) | TEMPORARY_FLAGS, ,   \
         (char *path, int suffix, int flags), (path, suffix, flags))

OPENERS()
OPENERS(64)

WRAP(int, close, "close", ROLE_IO_METADATA, (int number))
{
    CALL_OF(close);
    call_begin_closing(&call, number);
    int result = REAL(close)(number);
    call_end(&call, IO_OTHER);
    return result;
}
