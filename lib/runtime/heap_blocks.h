/* The size and the account of every live block, by its address.
 *
 * An entry's place follows from the address, so the table needs no lock, no search and no growing,
 * and neighbours in the heap are neighbours here. A header in front of each block would be faster
 * still, but would change the program's addresses and be overwritten by its faults. */
#ifndef FURROW_RUNTIME_HEAP_BLOCKS_H
#define FURROW_RUNTIME_HEAP_BLOCKS_H

#include "runtime/hooks.h"
#include "runtime/wrapper_heap.h"

#define SPARSE_FAN (1U << 16)

/* Two blocks of at least such a size cannot start in one aligned stretch of it. */
#define LARGE_BLOCK 256U
#define HUGE_BLOCK 4096U

#define TAG_LIMIT (1U << 24)

/* An array of 2^48 zeroed elements, in three levels. Starts zeroed, and never shrinks. */
struct sparse {
    void *middles[SPARSE_FAN];
};

struct large_entry {
    uint64_t size;
    uint64_t place_and_tag; /* one word: the owner of a small neighbour may be reading it */
};

struct blocks {
    struct sparse small; /* of uint32_t: tag * LARGE_BLOCK + size */
    struct sparse large, huge;
};

/* NULL if there is no memory for it. */
void *sparse_make(struct sparse *array, uint64_t index, size_t element_size);

/* NULL if it has not been made. */
static inline void *sparse_find(const struct sparse *array, uint64_t index, size_t element_size)
{
    void **middle = OBSERVE(array->middles[index / SPARSE_FAN / SPARSE_FAN % SPARSE_FAN]);
    char *leaf = middle ? OBSERVE(middle[index / SPARSE_FAN % SPARSE_FAN]) : NULL;
    return leaf ? leaf + index % SPARSE_FAN * element_size : NULL;
}

static inline void *sparse_get(struct sparse *array, uint64_t index, size_t element_size)
{
    void *element = sparse_find(array, index, element_size);
    return LIKELY(element) ? element : sparse_make(array, index, element_size);
}

/* Most allocators align to 16 bytes. The blocks of one that does not go to other leaves. */
static inline uint64_t small_index(uintptr_t address)
{
    return (uint64_t)address / 16 ^ (uint64_t)address % 16 << 44;
}

static inline struct heap_block take_small(uint32_t *entry)
{
    struct heap_block block = {*entry % LARGE_BLOCK, *entry / LARGE_BLOCK};
    *entry = 0;
    return block;
}

static inline struct heap_block take_large(struct large_entry *entry)
{
    struct heap_block block = {entry->size, (uint32_t)(entry->place_and_tag >> 32)};
    PUBLISH(entry->place_and_tag, 0);
    return block;
}

/* NULL unless it has a block that starts there. */
static inline struct large_entry *find_large(struct sparse *tier, uintptr_t address, size_t least)
{
    struct large_entry *entry = sparse_find(tier, address / least, sizeof *entry);
    uint64_t word = entry ? OBSERVE(entry->place_and_tag) : 0;
    return word && (uint32_t)word == (uint32_t)address ? entry : NULL;
}

/* The densest tier comes first, as the others may be a miss in every cache. */
ALWAYS_INLINE struct heap_block blocks_take(struct blocks *blocks, uintptr_t address)
{
    struct large_entry *large = find_large(&blocks->huge, address, HUGE_BLOCK);
    if (large)
        return take_large(large);
    uint32_t *small = sparse_find(&blocks->small, small_index(address), sizeof *small);
    if (LIKELY(small && *small))
        return take_small(small);
    large = find_large(&blocks->large, address, LARGE_BLOCK);
    return large ? take_large(large) : (struct heap_block){};
}

/* False if there is no memory for it. `stale` becomes the block that had its entry, and so must
 * have been freed unseen. */
ALWAYS_INLINE bool blocks_put(struct blocks *blocks, uintptr_t address, struct heap_block block,
                              struct heap_block *stale)
{
    if (LIKELY(block.size < LARGE_BLOCK)) {
        uint32_t *small = sparse_get(&blocks->small, small_index(address), sizeof *small);
        if (UNLIKELY(!small))
            return false;
        *stale = take_small(small);
        *small = block.tag * LARGE_BLOCK + (uint32_t)block.size;
        return true;
    }
    struct large_entry *large =
        block.size < HUGE_BLOCK ? sparse_get(&blocks->large, address / LARGE_BLOCK, sizeof *large)
                                : sparse_get(&blocks->huge, address / HUGE_BLOCK, sizeof *large);
    if (UNLIKELY(!large))
        return false;
    *stale = take_large(large);
    large->size = block.size;
    PUBLISH(large->place_and_tag, (uint64_t)block.tag << 32 | (uint32_t)address);
    return true;
}

#endif
