// What the checks and the benchmark share.
#ifndef FURROW_TEST_SPIN_H
#define FURROW_TEST_SPIN_H

#include <cstdio>
#include <cstdlib>

#define CHECK(call) check(call, #call)

__attribute__((no_instrument_function)) static void check(cudaError_t error, const char *call)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(error));
        exit(1);
    }
}

// Takes a known time, by the device's own clock.
__global__ void spin(unsigned long long ns)
{
    unsigned long long start, now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(start));
    do
        asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    while (now - start < ns);
}

#endif
