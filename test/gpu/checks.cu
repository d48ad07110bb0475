// Scenarios for a real GPU; `run` says what each must show. `probe` fails without a device.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>
#include <thread>
#include <unistd.h>

#include "spin.h"

constexpr size_t megabytes_64 = 64 << 20;

__global__ void spill(float *out, int seed)
{
    float table[256];
    for (int i = 0; i < 256; i++)
        table[i] = i * seed;
    for (int i = 0; i < 20000; i++)
        table[(i * seed + threadIdx.x) % 256] += i;
    *out = table[seed % 256];
}

static int multiprocessors()
{
    int count;
    CHECK(cudaDeviceGetAttribute(&count, cudaDevAttrMultiProcessorCount, 0));
    return count;
}

static cudaStream_t new_stream()
{
    cudaStream_t stream;
    CHECK(cudaStreamCreate(&stream));
    return stream;
}

// 100 kernels of 10 ms, beside 20 copies on another stream.
static void overlaps()
{
    void *host, *device;
    cudaStream_t computing = new_stream(), copying = new_stream();
    CHECK(cudaMallocHost(&host, megabytes_64));
    CHECK(cudaMalloc(&device, megabytes_64));
    nvtxRangePushA("phase");
    for (int i = 0; i < 100; i++)
        spin<<<multiprocessors(), 256, 0, computing>>>(10000000);
    for (int i = 0; i < 20; i++)
        CHECK(cudaMemcpyAsync(device, host, megabytes_64, cudaMemcpyHostToDevice, copying));
    nvtxRangePop();
    CHECK(cudaMemset(device, 0, megabytes_64));
}

static void graph()
{
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
    cudaStream_t stream = new_stream();
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    for (int i = 0; i < 10; i++)
        spin<<<1, 32, 0, stream>>>(1000);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiate(&runnable, graph, 0));
    for (int i = 0; i < 50; i++)
        CHECK(cudaGraphLaunch(runnable, stream));
}

static void drive(int device)
{
    CHECK(cudaSetDevice(device));
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 1000; i++)
        spin<<<1, 32, 0, stream>>>(1000);
    CHECK(cudaStreamSynchronize(stream));
}

static void threads()
{
    int devices;
    CHECK(cudaGetDeviceCount(&devices));
    std::thread first(drive, 0), second(drive, devices - 1);
    first.join();
    second.join();
}

static void flawed()
{
    void *host = calloc(1, megabytes_64), *device;
    CHECK(cudaMalloc(&device, megabytes_64));
    for (int i = 0; i < 50; i++)
        spin<<<1, 256>>>(10000000);
    for (int i = 0; i < 50; i++)
        CHECK(cudaMemcpy(device, host, megabytes_64, cudaMemcpyHostToDevice));
    for (int i = 0; i < 50; i++)
        spill<<<8 * multiprocessors(), 256>>>(static_cast<float *>(device), 7);
    for (int i = 0; i < 100000; i++)
        spin<<<multiprocessors(), 32>>>(0);
    for (int i = 0; i < 300; i++) {
        spin<<<multiprocessors(), 256>>>(100000);
        CHECK(cudaDeviceSynchronize());
        usleep(1000);
    }
    for (int i = 0; i < 2000; i++) {
        CHECK(cudaFree(device));
        CHECK(cudaMalloc(&device, megabytes_64));
    }
    free(host);
}

static void resets()
{
    spin<<<1, 32>>>(1000);
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaDeviceReset());
    abort();
}

static void lingers()
{
    spin<<<1, 32>>>(1000);
    CHECK(cudaDeviceSynchronize());
    sleep(1);
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    const struct {
        const char *name;
        void (*run)();
    } scenarios[] = {{"overlaps", overlaps}, {"graph", graph},   {"threads", threads},
                     {"flawed", flawed},     {"resets", resets}, {"lingers", lingers}};
    CHECK(cudaFree(nullptr));
    for (const auto &scenario : scenarios)
        if (argc > 1 && strcmp(argv[1], scenario.name) == 0)
            scenario.run();
    CHECK(cudaDeviceSynchronize());
    return 0;
}
