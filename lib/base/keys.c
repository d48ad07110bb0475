#include "base/keys.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

struct key {
    size_t start;
    uint32_t size, hash;
};

/* A slot holds a key's number plus one, so that zero is free and stands for KEY_ABSENT. */
static uint32_t *slot_of(const struct keys *keys, const void *key, size_t size, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        uint32_t *slot = &keys->slots[i & (keys->slot_count - 1)];
        if (!*slot)
            return slot;
        const struct key *entry = &keys->entries[*slot - 1];
        if (entry->hash == hash && entry->size == size &&
            memcmp(keys->bytes + entry->start, key, size) == 0)
            return slot;
    }
}

static void grow_slots(struct keys *keys)
{
    free(keys->slots);
    keys->slot_count = keys->slot_count ? 2 * keys->slot_count : 16;
    keys->slots = allocate(keys->slot_count, sizeof *keys->slots);
    for (uint32_t i = 0; i < keys->count; i++) {
        const struct key *entry = &keys->entries[i];
        *slot_of(keys, keys->bytes + entry->start, entry->size, entry->hash) = i + 1;
    }
}

static size_t store_bytes(struct keys *keys, const void *key, size_t size)
{
    size_t start = keys->bytes_used;
    keys->bytes_used += size + 1;
    if (keys->bytes_used > keys->bytes_size) {
        keys->bytes_size = 2 * keys->bytes_used;
        keys->bytes = must(realloc(keys->bytes, keys->bytes_size));
    }
    memcpy(keys->bytes + start, key, size);
    keys->bytes[start + size] = '\0';
    return start;
}

uint32_t keys_add(struct keys *keys, const void *key, size_t size)
{
    if (2 * (size_t)keys->count >= keys->slot_count)
        grow_slots(keys);
    uint32_t hash = (uint32_t)hash_bytes(key, size);
    uint32_t *slot = slot_of(keys, key, size, hash);
    if (!*slot) {
        struct key entry = {store_bytes(keys, key, size), (uint32_t)size, hash};
        *APPEND(keys->entries, keys->count) = entry;
        *slot = keys->count;
    }
    return *slot - 1;
}

uint32_t keys_find(const struct keys *keys, const void *key, size_t size)
{
    if (!keys->count)
        return KEY_ABSENT;
    return *slot_of(keys, key, size, (uint32_t)hash_bytes(key, size)) - 1;
}

uint32_t keys_add_text(struct keys *keys, const char *text)
{
    return keys_add(keys, text, strlen(text));
}

uint32_t keys_find_text(const struct keys *keys, const char *text)
{
    return keys_find(keys, text, strlen(text));
}

const char *keys_get(const struct keys *keys, uint32_t number)
{
    return keys->bytes + keys->entries[number].start;
}

size_t keys_size(const struct keys *keys, uint32_t number)
{
    return keys->entries[number].size;
}

void keys_free(struct keys *keys)
{
    free(keys->entries);
    free(keys->slots);
    free(keys->bytes);
    *keys = (struct keys){};
}

char *keys_join(const struct keys *keys, const char *separator, uint32_t count)
{
    char *joined;
    size_t size;
    FILE *out = must(open_memstream(&joined, &size));
    for (uint32_t i = 0; i < count && i < keys->count; i++)
        fprintf(out, "%s%s", i ? separator : "", keys_get(keys, i));
    fclose(out);
    return must(joined);
}
