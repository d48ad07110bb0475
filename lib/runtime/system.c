#include "runtime/system.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

THREAD_LOCAL unsigned shield_depth;

static const int fault_signals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS, 0};
static struct stat first_stderr;

bool is_fault_signal(int signal)
{
    for (const int *fault = fault_signals; *fault; fault++)
        if (*fault == signal)
            return true;
    return false;
}

void shield_raise(struct shield *shield)
{
    shield->saved_errno = errno;
    shield->is_outermost = shield_depth == 0;
    if (shield->is_outermost) {
        sigset_t held;
        sigfillset(&held);
        /* A blocked fault, such as a stack overflow in here, would kill without any handler. */
        for (const int *fault = fault_signals; *fault; fault++)
            sigdelset(&held, *fault);
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &shield->cancel_state);
        pthread_sigmask(SIG_BLOCK, &held, &shield->mask);
    }
    shield_depth++;
}

void shield_lower(const struct shield *shield)
{
    errno = shield->saved_errno;
    shield_depth--;
    if (shield->is_outermost) {
        pthread_setcancelstate(shield->cancel_state, NULL);
        pthread_sigmask(SIG_SETMASK, &shield->mask, NULL);
    }
}

void *pages_take(size_t size)
{
    void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_grow(void *pages, size_t old_size, size_t new_size)
{
    void *grown = pages_take(new_size);
    if (grown && pages) {
        memcpy(grown, pages, old_size);
        pages_give_back(pages, old_size);
    }
    return grown;
}

void pages_give_back(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size);
}

/* A failed write also raises a signal, which the shield has only put off. */
static void take_back_signal_of_failed_write(void)
{
    int cause = errno;
    if (cause != EPIPE && cause != EFBIG)
        return;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, cause == EPIPE ? SIGPIPE : SIGXFSZ);
    sigtimedwait(&raised, NULL, &(struct timespec){});
    errno = cause;
}

bool write_at(int descriptor, const void *bytes, size_t size, uint64_t offset)
{
    for (size_t done = 0; done < size;) {
        ssize_t count =
            pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (count <= 0) {
            take_back_signal_of_failed_write();
            return false;
        }
        done += (size_t)count;
    }
    return true;
}

/* This call has no valid operation, but first reads its argument and reports a fault. */
bool is_readable(const void *address)
{
    int saved_errno = errno;
    bool faults =
        syscall(SYS_rt_sigprocmask, -1, address, NULL, sizeof(uint64_t)) != 0 && errno == EFAULT;
    errno = saved_errno;
    return !faults;
}

bool is_same_file(int descriptor, const struct stat *file)
{
    struct stat now;
    return fstat(descriptor, &now) == 0 && now.st_dev == file->st_dev && now.st_ino == file->st_ino;
}

bool format_into(char *text, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(text, size, format, arguments);
    va_end(arguments);
    if (length >= 0 && (size_t)length < size)
        return true;
    errno = ENAMETOOLONG;
    return false;
}

void stderr_remember(void)
{
    fstat(STDERR_FILENO, &first_stderr);
}

/* A program that closed its stderr may have a data file there by now. */
bool stderr_is_unchanged(void)
{
    return is_same_file(STDERR_FILENO, &first_stderr);
}

void say(const char *format, ...)
{
    struct shield shield;
    shield_raise(&shield);
    char line[1024] = "furrow: ";
    size_t start = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    errno = shield.saved_errno;
    vsnprintf(line + start, sizeof line - start, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    for (size_t i = start; i < length; i++)
        if ((unsigned char)line[i] < ' ')
            line[i] = '?';
    line[length++] = '\n';
    if (stderr_is_unchanged() && write(STDERR_FILENO, line, length) < 0)
        take_back_signal_of_failed_write();
    shield_lower(&shield);
}
