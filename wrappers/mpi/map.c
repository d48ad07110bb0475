#include "map.h"

#include <stdlib.h>

#define FIRST_SLOTS 64

__attribute__((noinline)) static bool grow(struct map *map)
{
    size_t size = map->slots ? 2 * (map->mask + 1) : FIRST_SLOTS;
    struct map larger = {calloc(size, sizeof *larger.slots), size - 1, map->count};
    if (!larger.slots)
        return false;
    for (size_t i = 0; map->slots && i <= map->mask; i++)
        if (map->slots[i].value)
            *map_slot(&larger, map->slots[i].key) = map->slots[i];
    free(map->slots);
    *map = larger;
    return true;
}

bool map_put(struct map *map, uint64_t key, void *value)
{
    if (4 * map->count >= map->mask && !grow(map))
        return false;
    struct map_slot *slot = map_slot(map, key);
    map->count += !slot->value;
    *slot = (struct map_slot){key, value};
    return true;
}

/* Later slots move up into the gap, so that lookups stay short however many keys come and go. */
void *map_take(struct map *map, uint64_t key)
{
    struct map_slot *slot = map->slots ? map_slot(map, key) : NULL;
    if (!slot || !slot->value)
        return NULL;
    void *value = slot->value;
    size_t gap = (size_t)(slot - map->slots);
    for (size_t i = (gap + 1) & map->mask; map->slots[i].value; i = (i + 1) & map->mask) {
        if (((i - map_home(map, map->slots[i].key)) & map->mask) >= ((i - gap) & map->mask)) {
            map->slots[gap] = map->slots[i];
            gap = i;
        }
    }
    map->slots[gap].value = NULL;
    map->count--;
    return value;
}
