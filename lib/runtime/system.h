/* What the runtime needs from the system, done so that the traced program cannot tell.
 * Nothing in the runtime calls malloc: the program's own may be what is being traced. */
#ifndef FURROW_RUNTIME_SYSTEM_H
#define FURROW_RUNTIME_SYSTEM_H

#include "base/compiler.h"

#include <signal.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/stat.h>

/* Keeps the compiler from moving stores past the point where a signal handler may look. */
#define SIGNAL_FENCE() __atomic_signal_fence(__ATOMIC_SEQ_CST)

/* Every lock and system call is under a shield. It keeps errno, and holds back cancellation and
 * signals, whose handlers might never return. Shields nest. */
struct shield {
    sigset_t mask;
    int saved_errno, cancel_state;
    bool is_outermost;
};

extern THREAD_LOCAL unsigned shield_depth;

void shield_raise(struct shield *shield);
void shield_lower(const struct shield *shield);

/* The signals that the kernel raises for a faulting instruction. */
bool is_fault_signal(int signal);

/* clone() under the name that sanitizers, which take it for a fork, leave alone. */
int __clone(int (*function)(void *), void *stack, int flags, void *argument, ...); // NOLINT

/* Zeroed pages, or NULL. Growing leaves the old pages alone on failure. */
void *pages_take(size_t size);
void *pages_grow(void *pages, size_t old_size, size_t new_size);
void pages_give_back(void *pages, size_t size);

/* All of it or false, and without SIGXFSZ. Call under a shield. */
bool write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);

/* Of the 8 bytes there. Keeps errno, and is async-signal-safe. */
bool is_readable(const void *address);

bool is_same_file(int descriptor, const struct stat *file);

/* False if it does not fit. */
bool format_into(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* One line on stderr, as long as that is still the file it was at stderr_remember(). */
void stderr_remember(void);
bool stderr_is_unchanged(void);
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
