/* Sorted arrays whose elements begin with a 64-bit address. */
#ifndef FURROW_SYMBOLS_SEARCH_H
#define FURROW_SYMBOLS_SEARCH_H

#include <stddef.h>
#include <stdint.h>

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline int compare_addresses(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* The last element at or below `address`, or NULL. */
static inline void *search_at_or_below(void *array, size_t count, size_t size, uint64_t address)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (compare_addresses((char *)array + middle * size, &address) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low ? (char *)array + (low - 1) * size : NULL;
}

#endif
