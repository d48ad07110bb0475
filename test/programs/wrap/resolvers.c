/* The loader calls resolvers while it relocates, before the C library is ready. */
#include "../runtime/scenario.h"

#ifdef __x86_64__
__attribute__((target_clones("avx2", "default")))
#endif
int cloned(int value)
{
    KEEP(value);
    return 3 * value;
}

static int chosen(void)
{
    return 1;
}

__attribute__((used)) static int (*resolve(void))(void)
{
    int (*volatile choice)(void) = chosen; /* or clang would resolve it itself */
    return choice;
}

int indirect(void) __attribute__((ifunc("resolve")));

int (*volatile pointer)(void) = indirect;

int main(void)
{
    return cloned(pointer()) + indirect() != 4;
}
