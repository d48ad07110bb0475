/* Memory for whatever dlsym() allocates while it is looking for the real allocator. */
#ifndef FURROW_MEMORY_EARLY_H
#define FURROW_MEMORY_EARLY_H

#include <stddef.h>
#include <stdint.h>

#define EARLY_BYTES (64U << 10)

extern __attribute__((visibility("hidden"))) char early_pool[EARLY_BYTES];

void *early_malloc(size_t size);
void *early_calloc(size_t count, size_t size);
void early_free(void *block);

/* The new block comes from malloc(). */
void *early_realloc(void *block, size_t size);

static inline bool is_early(const void *block)
{
    return (uintptr_t)block - (uintptr_t)early_pool < EARLY_BYTES;
}

#endif
