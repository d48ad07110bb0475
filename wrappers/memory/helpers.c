/* Functions that allocate on their caller's behalf. They go through whichever malloc the program
 * has, and only tell it who the real caller is. */
#include "watch.h"

#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* `size` bytes and then `zeros`. */
static void *copy_for(struct heap_caller caller, const void *bytes, size_t size, size_t zeros)
{
    watch.outer = caller;
    char *copy = malloc(size + zeros);
    watch.outer.pc = 0;
    if (copy)
        memset(mempcpy(copy, bytes, size), 0, zeros);
    return copy;
}

EXPORT char *strdup(const char *text)
{
    return copy_for(HEAP_CALLER, text, strlen(text), 1);
}

EXPORT char *strndup(const char *text, size_t most)
{
    return copy_for(HEAP_CALLER, text, strnlen(text, most), 1);
}

EXPORT wchar_t *wcsdup(const wchar_t *text)
{
    return copy_for(HEAP_CALLER, text, wcslen(text) * sizeof *text, sizeof *text);
}

EXPORT void *reallocarray(void *block, size_t count, size_t size)
{
    if (ckd_mul(&size, count, size)) {
        errno = ENOMEM;
        return NULL;
    }
    watch.outer = HEAP_CALLER;
    void *resized = realloc(block, size);
    watch.outer.pc = 0;
    return resized;
}

/* These two are C23's. */
EXPORT void free_sized(void *block, size_t)
{
    free(block);
}

EXPORT void free_aligned_sized(void *block, size_t, size_t)
{
    free(block);
}
