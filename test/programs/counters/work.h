/* sde:::lab::work counts what the calling thread passes to add_work(). */
#ifndef WORK_H
#define WORK_H

#include <sde_lib.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

#define UNTRACED __attribute__((no_instrument_function))

static _Thread_local long long work;
static long long shared_work;

UNTRACED static long long read_work(void *unused)
{
    (void)unused;
    return work;
}

UNTRACED static inline void add_work(long long amount)
{
    work += amount;
    __atomic_fetch_add(&shared_work, amount, __ATOMIC_SEQ_CST);
}

UNTRACED __attribute__((constructor)) static void register_work(void)
{
    papi_handle_t lab = papi_sde_init("lab");
    int mode = PAPI_SDE_RO | PAPI_SDE_DELTA;
    papi_sde_register_counter_cb(lab, "work", mode, PAPI_SDE_long_long, read_work, NULL);
    papi_sde_register_counter(lab, "shared_work", mode, PAPI_SDE_long_long, &shared_work);
}

/* Causes one page fault for each page. */
UNTRACED static inline void touch_pages(size_t count)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages =
        mmap(NULL, count * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pages, count * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < count; i++)
        ((volatile char *)pages)[i * page] = 1;
    munmap(pages, count * page);
}

#endif
