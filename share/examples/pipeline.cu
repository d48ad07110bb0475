// Copies chunks to the GPU and smooths them, first one after the other and then overlapped.
//   nvcc -Xcompiler -finstrument-functions pipeline.cu -o pipeline && furrow run -- ./pipeline

#include <cstdio>
#include <cstdlib>
#include <nvtx3/nvToolsExt.h>

constexpr int chunks = 64, size = 1 << 22, threads = 256;
constexpr size_t bytes = size * sizeof(float);

__global__ void smooth(float *values)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = values[i];
    for (int step = 0; step < 2000; step++)
        value = value * 0.999f + 0.001f;
    values[i] = value;
}

static void one_by_one(float *device)
{
    float *host = static_cast<float *>(calloc(size, sizeof(float)));
    for (int chunk = 0; chunk < chunks; chunk++) {
        cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice);
        smooth<<<size / threads, threads>>>(device);
    }
    cudaDeviceSynchronize();
    free(host);
}

static void pipelined(float *device)
{
    float *host;
    cudaStream_t streams[2];
    cudaMallocHost(&host, bytes);
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (int chunk = 0; chunk < chunks; chunk++) {
        float *half = device + chunk % 2 * size;
        cudaMemcpyAsync(half, host, bytes, cudaMemcpyHostToDevice, streams[chunk % 2]);
        smooth<<<size / threads, threads, 0, streams[chunk % 2]>>>(half);
    }
    cudaDeviceSynchronize();
    cudaFreeHost(host);
}

int main()
{
    float *device;
    nvtxRangePushA("set up");
    cudaError_t error = cudaMalloc(&device, 2 * bytes);
    nvtxRangePop();
    if (error != cudaSuccess) {
        printf("%s\n", cudaGetErrorString(error));
        return 1;
    }
    one_by_one(device);
    pipelined(device);
    return cudaFree(device) != cudaSuccess;
}
