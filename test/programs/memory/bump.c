/* An allocator that aligns to 8 bytes only, and whose functions call each other. */
#include <stdint.h>
#include <string.h>

static _Alignas(4096) char pool[64 << 20];
static size_t used;

void *malloc(size_t size)
{
    size = size ? (size + 7) / 8 * 8 : 8;
    return pool + __atomic_fetch_add(&used, size, __ATOMIC_RELAXED);
}

void free(void *block)
{
    (void)block;
}

void *calloc(size_t count, size_t size)
{
    return malloc(count * size);
}

void *realloc(void *block, size_t size)
{
    void *moved = malloc(size);
    if (block)
        memmove(moved, block, size);
    free(block);
    return moved;
}

void *memalign(size_t alignment, size_t size)
{
    uintptr_t start = (uintptr_t)malloc(size + alignment);
    return (void *)((start + alignment - 1) / alignment * alignment);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return memalign(alignment, size);
}

void *valloc(size_t size)
{
    return memalign(4096, size);
}

int posix_memalign(void **block, size_t alignment, size_t size)
{
    *block = memalign(alignment, size);
    return 0;
}
