/* What an optimiser would inline, split, merge and turn into jumps. */
#include "../runtime/scenario.h"

#include <furrow.h>

static int inlined(int value)
{
    return value + 1;
}

NOINLINE static void twin_a(void)
{
    puts("twin");
}

NOINLINE static void twin_b(void)
{
    puts("twin");
}

NOINLINE int callee(int value)
{
    KEEP(value);
    return inlined(value);
}

NOINLINE int ends_in_a_call(int value)
{
    return callee(value * 2);
}

int main(int argc, char **argv)
{
    KEEP(argv);
    furrow_region_begin("twins");
    twin_a();
    twin_b();
    furrow_region_end("twins");
    return ends_in_a_call(argc) != 3;
}
