/* Says how many calls a tracer has to record. Exits go to the C library's empty hook. */
#include <stdatomic.h>
#include <stdio.h>

static atomic_long calls;

void __cyg_profile_func_enter(void *function, void *call_site)
{
    (void)function;
    (void)call_site;
    calls++;
}

__attribute__((destructor)) static void print_calls(void)
{
    printf("calls %ld\n", (long)calls);
}
