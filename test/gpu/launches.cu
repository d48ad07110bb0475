// Usage: launches COUNT KERNEL_NS. Prints the nanoseconds a launch, up to the end of the last.
#include <chrono>

#include "spin.h"

static double time_launches(long count, long kernel_ns)
{
    auto start = std::chrono::steady_clock::now();
    for (long i = 0; i < count; i++)
        spin<<<1, 32>>>(kernel_ns);
    CHECK(cudaDeviceSynchronize());
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start)
        .count();
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    long count = atol(argv[1]), kernel_ns = atol(argv[2]);
    time_launches(count / 10, kernel_ns);
    printf("%.1f\n", time_launches(count, kernel_ns) / count);
    return 0;
}
