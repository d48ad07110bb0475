/* For qsort() and bsearch(). */
#ifndef FURROW_BASE_ORDER_H
#define FURROW_BASE_ORDER_H

#include <stdint.h>

static inline int compare_u32(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

#endif
