#include "early.h"

#include <errno.h>
#include <stdckdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ALIGNMENT alignof(max_align_t)

alignas(ALIGNMENT) char early_pool[EARLY_BYTES];

void *early_malloc(size_t size)
{
    static size_t used;
    size_t taken = roundup(MIN(size, EARLY_BYTES) + 1, ALIGNMENT);
    size_t end = __atomic_add_fetch(&used, taken, __ATOMIC_RELAXED);
    if (end <= EARLY_BYTES)
        return early_pool + end - taken;
    errno = ENOMEM;
    return NULL;
}

/* Nothing is used twice, so all of it is zero. */
void *early_calloc(size_t count, size_t size)
{
    return early_malloc(ckd_mul(&size, count, size) ? SIZE_MAX : size);
}

void early_free(void *)
{
}

void *early_realloc(void *block, size_t size)
{
    void *moved = malloc(size);
    if (moved && block)
        memmove(moved, block, MIN(size, (size_t)(early_pool + EARLY_BYTES - (char *)block)));
    return moved;
}
