/* Calls that are not recorded, but close or reuse descriptors. Without them, what a socket carries
 * could be counted for the file that had its number before. */
#include "descriptors.h"

#include <dirent.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

#define WATCH(type, symbol, parameters) WRAP(type, symbol, NULL, ROLE_IO_METADATA, parameters)

static void forget(long number)
{
    if (number >= 0 && number <= INT_MAX)
        descriptors_forget((unsigned)number, (unsigned)number);
}

#define MAKES_ONE(symbol, parameters, arguments)     \
    WATCH(int, symbol, parameters)                   \
    {                                                \
        int number = REAL(symbol)(SPREAD arguments); \
        forget(number);                              \
        return number;                               \
    }

#define MAKES_TWO(symbol, parameters, arguments)     \
    WATCH(int, symbol, parameters)                   \
    {                                                \
        int result = REAL(symbol)(SPREAD arguments); \
        for (int i = 0; result == 0 && i < 2; i++)   \
            forget(ends[i]);                         \
        return result;                               \
    }

MAKES_ONE(socket, (int domain, int type, int protocol), (domain, type, protocol))
MAKES_ONE(accept, (int listener, void *address, void *size), (listener, address, size))
MAKES_ONE(accept4, (int listener, void *address, void *size, int flags),
          (listener, address, size, flags))
MAKES_ONE(eventfd, (unsigned count, int flags), (count, flags))
MAKES_ONE(timerfd_create, (int clock, int flags), (clock, flags))
MAKES_ONE(signalfd, (int old, const void *signals, int flags), (old, signals, flags))
MAKES_TWO(pipe, (int *ends), (ends))
MAKES_TWO(pipe2, (int *ends, int flags), (ends, flags))
MAKES_TWO(socketpair, (int domain, int type, int protocol, int *ends),
          (domain, type, protocol, ends))

/* The C library's accepts NULL, though its header says otherwise. */
WATCH(int, closedir, (DIR * directory))
{
    if (is_on && directory)
        forget(dirfd(directory));
    return REAL(closedir)(directory);
}

static inline void forget_range(unsigned first, unsigned last, unsigned flags)
{
    /* With a flag, they are closed only at exec, or only for this thread. */
    if (!flags)
        descriptors_forget(first, last);
}

#if __GLIBC_PREREQ(2, 34)
WATCH(int, close_range, (unsigned first, unsigned last, int flags))
{
    forget_range(first, last, (unsigned)flags);
    return REAL(close_range)(first, last, flags);
}

WATCH(void, closefrom, (int first))
{
    descriptors_forget(first < 0 ? 0 : (unsigned)first, UINT_MAX);
    REAL(closefrom)(first);
}
#endif

static void forget_closed_by(long call, const long *arguments)
{
    bool replaces = call == SYS_dup3;
#ifdef SYS_dup2
    replaces |= call == SYS_dup2;
#endif
#ifdef SYS_close_range
    if (call == SYS_close_range)
        forget_range((unsigned)arguments[0], (unsigned)arguments[1], (unsigned)arguments[2]);
#endif
    if (call == SYS_close || replaces)
        forget((int)arguments[replaces]);
}

/* The C library too passes on six arguments, however many there are. */
WATCH(long, syscall, (long call, ...))
{
    long words[6];
    va_list list;
    va_start(list, call);
    for (int i = 0; i < 6; i++)
        words[i] = va_arg(list, long);
    va_end(list);
    forget_closed_by(call, words);
    return REAL(syscall)(call, words[0], words[1], words[2], words[3], words[4], words[5]);
}
