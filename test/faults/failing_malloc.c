/* Preloaded to fail allocation number FAIL_AT. Without that, it prints how many there were. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);

static long allocations, doomed = -1;

__attribute__((constructor)) static void start(void)
{
    const char *number = getenv("FAIL_AT");
    allocations = 0;
    doomed = number ? strtol(number, NULL, 10) : -1;
}

__attribute__((destructor)) static void end(void)
{
    if (doomed < 0)
        printf("%ld\n", allocations);
}

static int fails(void)
{
    if (__atomic_fetch_add(&allocations, 1, __ATOMIC_RELAXED) != doomed)
        return 0;
    errno = ENOMEM;
    return 1;
}

void *malloc(size_t size)
{
    return fails() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
    return fails() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *block, size_t size)
{
    return fails() ? NULL : __libc_realloc(block, size);
}
