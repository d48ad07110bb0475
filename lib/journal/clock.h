/* The clock whose ticks the journal stores. */
#ifndef FURROW_JOURNAL_CLOCK_H
#define FURROW_JOURNAL_CLOCK_H

#include <stdint.h>
#include <time.h>

#define NS_PER_SECOND 1000000000U

/* Quartz oscillators keep their rate to within this many parts in a million. */
#define WORST_DRIFT_PPM 200

enum clock_kind { CLOCK_KIND_MONOTONIC, CLOCK_KIND_CPU };

/* Ties ticks to CLOCK_MONOTONIC. */
struct clock_point {
    uint64_t ticks, ns;
};

static inline uint64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * NS_PER_SECOND + (uint64_t)now.tv_nsec;
}

/* CPU_CLOCK_SOURCE is the kernel's name for the counter that clock_cpu_ticks() reads. */
#if defined(__x86_64__)
#define CPU_CLOCK_SOURCE "tsc"
static inline uint64_t clock_cpu_ticks(void)
{
    return __builtin_ia32_rdtsc();
}
#elif defined(__aarch64__)
#define CPU_CLOCK_SOURCE "arch_sys_counter"
/* No barrier: it would cost more than the reading, and time that steps back is clamped. */
static inline uint64_t clock_cpu_ticks(void)
{
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}
#else
#error "Furrow runs on x86-64 and AArch64"
#endif

static inline uint64_t clock_ticks(enum clock_kind kind)
{
    return kind == CLOCK_KIND_CPU ? clock_cpu_ticks() : clock_ns(CLOCK_MONOTONIC);
}

#endif
