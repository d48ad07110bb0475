/* dup() and its kin, and fcntl(), which also sets flags and locks. */
#include "call.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/file.h>

/* NULL unless the original is followed. */
static struct descriptor *begin_duplicate(struct io_call *call, int original)
{
    if (!is_on || who_calls() <= CALLER_PAUSED)
        return NULL;
    return call_begin(call, original, PARADIGM_POSIX);
}

/* The copy of one that is not followed is looked at when it is used: as standard output, a pipe
 * is followed. */
static void end_duplicate(struct io_call *call, const struct descriptor *original, int copy,
                          bool closes_on_exec)
{
    if (copy >= 0 && !original) {
        descriptors_forget((unsigned)copy, (unsigned)copy);
    } else if (copy >= 0 && copy != original->number) {
        uint32_t flags =
            (original->flags & ~FILE_CLOSES_ON_EXEC) | (closes_on_exec ? FILE_CLOSES_ON_EXEC : 0);
        struct descriptor *it = descriptor_follow(copy, call->file, flags);
        if (it && call->handle != NO_HANDLE) {
            it->handles[PARADIGM_POSIX] = handle_define(it, PARADIGM_POSIX, false);
            record_on_handle(RECORD_IO_DUPLICATE, it->handles[PARADIGM_POSIX], flags, call->handle);
        }
    }
    call_end(call, IO_OTHER);
}

#define DUPLICATE(symbol, flags, parameters, arguments)                 \
    WRAP(int, symbol, #symbol, ROLE_IO_METADATA, parameters)            \
    {                                                                   \
        CALL_OF(symbol);                                                \
        const struct descriptor *it = begin_duplicate(&call, original); \
        int copy = REAL(symbol)(SPREAD arguments);                      \
        end_duplicate(&call, it, copy, (flags) & O_CLOEXEC);            \
        return copy;                                                    \
    }

DUPLICATE(dup, 0, (int original), (original))
DUPLICATE(dup2, 0, (int original, int wanted), (original, wanted))
DUPLICATE(dup3, flags, (int original, int wanted, int flags), (original, wanted, flags))

static void end_locking(struct io_call *call, int result, bool is_release, bool is_shared)
{
    if (call->start && (result == 0 || !is_release))
        record_on_handle(is_release    ? RECORD_IO_UNLOCK
                         : result == 0 ? RECORD_IO_LOCK
                                       : RECORD_IO_LOCK_REFUSED,
                         call->handle, is_shared, 0);
    call_end(call, IO_OTHER);
}

WRAP(int, flock, "flock", ROLE_IO_METADATA, (int number, int operation))
{
    CALL_OF(flock);
    call_begin(&call, number, PARADIGM_POSIX);
    int result = REAL(flock)(number, operation);
    end_locking(&call, result, operation & LOCK_UN, operation & LOCK_SH);
    return result;
}

typedef int control_function(int number, int command, ...);

static int set_flags(struct io_call *call, control_function *real, int number, void *argument)
{
    const uint32_t settable =
        FILE_APPENDS | FILE_DIRECT | FILE_KEEPS_ACCESS_TIME | FILE_NONBLOCKING;
    struct descriptor *it = call_begin(call, number, PARADIGM_POSIX);
    int result = real(number, F_SETFL, argument);
    if (it && result == 0) {
        it->flags = (uint16_t)((it->flags & ~settable) |
                               (file_flags_of((int)(intptr_t)argument) & settable));
        record_on_handle(RECORD_IO_SET_FLAGS, call->handle, it->flags, 0);
    }
    call_end(call, IO_OTHER);
    return result;
}

static int set_lock(struct io_call *call, control_function *real, int number, int command,
                    const struct flock *lock)
{
    const struct descriptor *it = call_begin(call, number, PARADIGM_POSIX);
    int result = real(number, command, lock);
    /* After any other failure, the lock may not be there to read. */
    if (it && (result == 0 || errno == EAGAIN || errno == EACCES))
        end_locking(call, result, lock->l_type == F_UNLCK, lock->l_type == F_RDLCK);
    call_end(call, IO_OTHER);
    return result;
}

static int control(struct io_call *call, control_function *real, int number, int command,
                   void *argument)
{
    if (command == F_SETFL)
        return set_flags(call, real, number, argument);
    if (command == F_SETLK || command == F_SETLKW || command == F_OFD_SETLK ||
        command == F_OFD_SETLKW)
        return set_lock(call, real, number, command, argument);
    if (command != F_DUPFD && command != F_DUPFD_CLOEXEC)
        return real(number, command, argument);
    const struct descriptor *it = begin_duplicate(call, number);
    int copy = real(number, command, argument);
    end_duplicate(call, it, copy, command == F_DUPFD_CLOEXEC);
    return copy;
}

/* The C library too takes the argument for a pointer, whether there is one or not. */
#define CONTROL(symbol)                                                          \
    WRAP(int, symbol, "fcntl", ROLE_IO_METADATA, (int number, int command, ...)) \
    {                                                                            \
        va_list list;                                                            \
        va_start(list, command);                                                 \
        void *argument = va_arg(list, void *);                                   \
        va_end(list);                                                            \
        CALL_OF(symbol);                                                         \
        return control(&call, REAL(symbol), number, command, argument);          \
    }

CONTROL(fcntl)
CONTROL(fcntl64)
