#include "runtime/heap_blocks.h"

#include <sys/mman.h>

static void *level_at(void **place, size_t size)
{
    void *level = OBSERVE(*place);
    void *fresh = level ? NULL : pages_take(size);
    if (!fresh)
        return level;
    /* One entry for a huge block must not cost a huge page. */
    madvise(fresh, size, MADV_NOHUGEPAGE);
    if (__atomic_compare_exchange_n(place, &level, fresh, false, __ATOMIC_ACQ_REL,
                                    __ATOMIC_ACQUIRE))
        return fresh;
    pages_give_back(fresh, size);
    return level;
}

void *sparse_make(struct sparse *array, uint64_t index, size_t element_size)
{
    struct shield shield;
    shield_raise(&shield);
    void **middle = level_at(&array->middles[index / SPARSE_FAN / SPARSE_FAN % SPARSE_FAN],
                             SPARSE_FAN * sizeof *middle);
    if (middle)
        level_at(&middle[index / SPARSE_FAN % SPARSE_FAN], SPARSE_FAN * element_size);
    shield_lower(&shield);
    return sparse_find(array, index, element_size);
}
