#include <cstdio>

__device__ __noinline__ int on_device(int value)
{
    return value + 1;
}

__global__ void kernel(int *value)
{
    *value = on_device(*value);
}

__attribute__((noinline)) void on_host(bool launches)
{
    if (launches)
        kernel<<<1, 1>>>(nullptr);
    std::puts("host");
}

int main(int argc, char **)
{
    on_host(argc > 1);
}
