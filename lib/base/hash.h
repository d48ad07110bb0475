#ifndef FURROW_BASE_HASH_H
#define FURROW_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HASH_MULTIPLIER 0x9e3779b97f4a7c15U

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    __uint128_t product = (__uint128_t)(hash ^ word) * HASH_MULTIPLIER;
    return (uint64_t)product ^ (uint64_t)(product >> 64);
}

/* The last 8 bytes, or all if there are fewer. Overlapping loads spare a loop. */
static inline uint64_t last_word(const unsigned char *bytes, size_t size)
{
    uint64_t word = 0;
    uint32_t halves[2];
    if (size >= sizeof word) {
        memcpy(&word, bytes + size - sizeof word, sizeof word);
    } else if (size >= sizeof *halves) {
        memcpy(&halves[0], bytes, sizeof *halves);
        memcpy(&halves[1], bytes + size - sizeof *halves, sizeof *halves);
        word = halves[0] | (uint64_t)halves[1] << 32;
    } else if (size) {
        word = bytes[0] | (uint64_t)bytes[size / 2] << 8 | (uint64_t)bytes[size - 1] << 16;
    }
    return word;
}

/* The journal's checksums depend on it. */
static inline uint64_t hash_bytes(const void *bytes, size_t size)
{
    const unsigned char *start = bytes;
    uint64_t hash = HASH_MULTIPLIER + (size << 56);
    for (size_t end = sizeof hash; end < size; end += sizeof hash)
        hash = hash_mix(hash, last_word(start, end));
    return hash_mix(hash, last_word(start, size));
}

static inline uint64_t hash_text(const char *text)
{
    return hash_bytes(text, strlen(text));
}

#endif
