#include "../runtime/scenario.h"

NOINLINE static long work(long value)
{
    KEEP(value);
    return value;
}

int main(void)
{
    long sum = 0;
#pragma omp parallel for num_threads(2) schedule(static) reduction(+ : sum)
    for (long i = 0; i < 10; i++)
        sum += work(i);
    return sum != 45;
}
