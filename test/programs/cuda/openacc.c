#include <stdio.h>

#define SIZE 100000

static double values[SIZE];

__attribute__((noinline)) static void scale(void)
{
#pragma acc parallel loop present(values)
    for (int i = 0; i < SIZE; i++)
        values[i] = 2 * values[i] + 1;
}

int main(void)
{
#pragma acc data copy(values)
    {
        for (int step = 0; step < 3; step++)
            scale();
#pragma acc update self(values)
#pragma acc wait
    }
    printf("%g\n", values[0]);
    return 0;
}
