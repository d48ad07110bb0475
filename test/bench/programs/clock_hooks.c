/* The floor: the least that hooks which tell the time can do. */

static inline void read_counter(void)
{
#if defined(__x86_64__)
    __asm__ volatile("rdtsc" ::: "rax", "rdx");
#elif defined(__aarch64__)
    __asm__ volatile("mrs x9, cntvct_el0" ::: "x9");
#else
#error "The benchmark knows no time stamp counter on this processor"
#endif
}

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)function;
    (void)call_site;
    read_counter();
}

void __cyg_profile_func_exit(void *function, void *call_site)
    __attribute__((alias("__cyg_profile_func_enter")));
