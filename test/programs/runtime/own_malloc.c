/* An instrumented allocator that is not reentrant, and that counts its calls. */
#include "scenario.h"

#include <pthread.h>

static _Alignas(16) char heap[1 << 22];
static size_t used, allocations;
static int is_locked;

NOINLINE static void *carve(size_t size)
{
    char *block = heap + used;
    used += (size + 15) / 16 * 16;
    allocations++;
    return block;
}

UNSEEN void *malloc(size_t size)
{
    CHECK(!__atomic_exchange_n(&is_locked, 1, __ATOMIC_ACQUIRE));
    void *block = carve(size);
    __atomic_store_n(&is_locked, 0, __ATOMIC_RELEASE);
    return block;
}

UNSEEN void *calloc(size_t count, size_t size)
{
    void *(*volatile unmerged)(size_t) = malloc;
    return unmerged(count * size);
}

UNSEEN void *realloc(void *old, size_t size)
{
    return old ? memmove(malloc(size), old, size) : malloc(size);
}

UNSEEN void free(void *block)
{
    KEEP(block);
}

UNSEEN static void *allocate_once(void *unused)
{
    KEEP(unused);
    return malloc(1);
}

int main(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, allocate_once, NULL);
    pthread_join(thread, NULL);
    for (int i = 0; i < 100; i++)
        KEEP(malloc(8));
    fprintf(stderr, "%zu allocations\n", allocations);
    return 0;
}
