/* Numbers distinct byte strings 0, 1, 2... in order of arrival: the index side of a hash map.
 * Starts zeroed. Allocates through base/memory.h. */
#ifndef FURROW_BASE_KEYS_H
#define FURROW_BASE_KEYS_H

#include <stddef.h>
#include <stdint.h>

#define KEY_ABSENT UINT32_MAX

struct keys {
    uint32_t count;
    struct key *entries;
    uint32_t *slots;
    size_t slot_count;
    char *bytes;
    size_t bytes_used, bytes_size;
};

/* A new key gets the number that `count` had before the call. */
uint32_t keys_add(struct keys *keys, const void *key, size_t size);
uint32_t keys_find(const struct keys *keys, const void *key, size_t size);

/* The same for a string, without its NUL. */
uint32_t keys_add_text(struct keys *keys, const char *text);
uint32_t keys_find_text(const struct keys *keys, const char *text);

/* NUL-terminated, unaligned, and borrowed until the next keys_add(). */
const char *keys_get(const struct keys *keys, uint32_t number);

size_t keys_size(const struct keys *keys, uint32_t number);

/* The first `count` keys, as texts, for the caller to free. */
char *keys_join(const struct keys *keys, const char *separator, uint32_t count);

void keys_free(struct keys *keys);

#endif
