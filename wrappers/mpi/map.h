/* From handles and keys to pointers. Starts zeroed. */
#ifndef FURROW_MPI_MAP_H
#define FURROW_MPI_MAP_H

#include "base/hash.h"

struct map_slot {
    uint64_t key;
    void *value; /* NULL in an empty slot */
};

struct map {
    struct map_slot *slots;
    size_t mask, count;
};

static inline size_t map_home(const struct map *map, uint64_t key)
{
    return key * HASH_MULTIPLIER >> 32 & map->mask;
}

/* Its slot, or the empty one where it would go. The map must have slots. */
static inline __attribute__((always_inline)) struct map_slot *map_slot(const struct map *map,
                                                                       uint64_t key)
{
    size_t i = map_home(map, key);
    while (map->slots[i].key != key && map->slots[i].value)
        i = (i + 1) & map->mask;
    return &map->slots[i];
}

static inline void *map_get(const struct map *map, uint64_t key)
{
    return map->slots ? map_slot(map, key)->value : NULL;
}

/* Adds or replaces. False if there is no memory. */
bool map_put(struct map *map, uint64_t key, void *value);

/* Removes the key. Returns its value, or NULL. */
void *map_take(struct map *map, uint64_t key);

#endif
