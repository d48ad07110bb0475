#include "journal/format.h"

#include "base/hash.h"
#include "base/kernel.h"

#include <unistd.h>

/* Two of these make a step. One vector of that width would be kept in memory without AVX. */
typedef uint64_t lanes __attribute__((vector_size(16)));

uint64_t journal_checksum(uint64_t sum, const void *bytes, size_t size)
{
    const char *next = bytes;
    lanes plain_low = {}, plain_high = {}, weighted_low = {}, weighted_high = {};
    for (; size >= 2 * sizeof(lanes); size -= 2 * sizeof(lanes), next += 2 * sizeof(lanes)) {
        lanes low, high;
        memcpy(&low, next, sizeof low);
        memcpy(&high, next + sizeof low, sizeof high);
        weighted_low += plain_low += low;
        weighted_high += plain_high += high;
    }
    const lanes sums[] = {plain_low, plain_high, weighted_low, weighted_high};
    return hash_mix(hash_mix(sum, hash_bytes(sums, sizeof sums)), hash_bytes(next, size));
}

void journal_identify_host(struct journal_identity *identity)
{
    read_small_file("/proc/sys/kernel/random/boot_id", identity->boot_id, sizeof identity->boot_id);
    gethostname(identity->host, sizeof identity->host - 1);
}
