#include "journal/format.h"

#include "base/hash.h"
#include "base/kernel.h"

#include <unistd.h>

typedef uint64_t lanes __attribute__((vector_size(32)));

uint64_t journal_checksum(uint64_t sum, const void *bytes, size_t size)
{
    const char *next = bytes;
    lanes plain = {0};
    lanes weighted = {0};
    for (; size >= sizeof plain; size -= sizeof plain, next += sizeof plain) {
        lanes words;
        memcpy(&words, next, sizeof words);
        plain += words;
        weighted += plain;
    }
    const lanes sums[] = {plain, weighted};
    return hash_mix(hash_mix(sum, hash_bytes(sums, sizeof sums)), hash_bytes(next, size));
}

void journal_identify_host(struct journal_identity *identity)
{
    read_small_file("/proc/sys/kernel/random/boot_id", identity->boot_id, sizeof identity->boot_id);
    gethostname(identity->host, sizeof identity->host - 1);
}
