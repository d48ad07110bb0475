/* A word for each address, without a lock: an address that finds no place near its own in one
 * table goes on to the next, which is four times as large. Nothing is ever moved. */
#include "runtime/wrapper_threads.h"

#include "base/hash.h"
#include "runtime/system.h"

#include <errno.h>

enum { FIRST_BITS = 10, TABLES = 10, NEIGHBOURS = 8 };

struct cell {
    const void *address;
    uint64_t word;
};

static struct cell *table_at(unsigned level, size_t size)
{
    static struct cell *tables[TABLES];
    struct cell *table = OBSERVE(tables[level]);
    if (table)
        return table;
    int saved_errno = errno;
    struct cell *fresh = pages_take(size * sizeof *fresh);
    if (!__atomic_compare_exchange_n(&tables[level], &table, fresh, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        pages_give_back(fresh, size * sizeof *fresh);
    errno = saved_errno;
    return OBSERVE(tables[level]);
}

uint64_t *furrow_wrapper_cell(const void *address)
{
    uint64_t hash = hash_mix(0, (uintptr_t)address);
    for (unsigned level = 0; level < TABLES; level++) {
        size_t size = (size_t)1 << (FIRST_BITS + 2 * level);
        struct cell *table = table_at(level, size);
        for (size_t i = 0; table && i < NEIGHBOURS; i++) {
            struct cell *cell = &table[(hash + i) & (size - 1)];
            const void *holder = OBSERVE(cell->address);
            if (!holder && __atomic_compare_exchange_n(&cell->address, &holder, address, false,
                                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
                holder = address;
            if (holder == address)
                return &cell->word;
        }
    }
    return NULL;
}
