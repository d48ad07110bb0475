/* The calls of stand_in.h, and the devices that they drive. */
#include "activity.h"
#include "stand_in.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>

#define DEVICES 2
#define STREAMS 1024
#define ALLOCATION_US 200

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* held for a whole call */
static uint64_t first_ns;
static double host_us;
static double stream_end_us[DEVICES][STREAMS], device_end_us[DEVICES];
static uint32_t correlation;
static thread_local uint32_t device;

static uint64_t ns_at(double us)
{
    return first_ns + (uint64_t)(us * 1e3);
}

static double real_us(void)
{
    return (double)(activity_ns() - first_ns) / 1e3;
}

static void sleep_until(double us)
{
    for (double left; (left = us - real_us()) > 0;)
        if (left > 200)
            nanosleep(&(struct timespec){.tv_nsec = (long)(MIN(left, 1e5) * 900)}, NULL);
}

static void describe_devices(void)
{
    for (uint32_t id = 0; id < DEVICES && !stand_in_is("no_device"); id++) {
        union record record = {
            .device = {CUPTI_ACTIVITY_KIND_DEVICE, .numThreadsPerWarp = 32,
                       .numMultiprocessors = GPU_MULTIPROCESSORS, .maxWarpsPerMultiprocessor = 64,
                       .maxBlocksPerMultiprocessor = 32,
                       .maxSharedMemoryPerMultiprocessor = 164 << 10,
                       .maxRegistersPerMultiprocessor = 64 << 10, .computeCapabilityMajor = 8,
                       .id = id, .name = "Stand-in", .isCudaVisible = 1}};
        activity_add(&record, sizeof record.device, 0);
        activity_call_back(CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
                           &(CUpti_ResourceData){.context = (CUcontext)(uintptr_t)(id + 1)});
    }
}

static void call_back(CUpti_CallbackDomain domain, CUpti_ApiCallbackSite site, const char *name)
{
    static const char *names[64];
    CUpti_CallbackId id = 1;
    while (names[id] && names[id] != name)
        id++;
    names[id] = name;
    activity_call_back(domain, id,
                       &(CUpti_CallbackData){site, name, .correlationData = &(uint64_t){},
                                             .correlationId = correlation});
}

void gpu_start(void)
{
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *tool = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialize)(void) = tool ? (int (*)(void))dlsym(tool, "InitializeInjection") : NULL;
    if (initialize && !initialize())
        abort();
    /* The tool has missed the start of this call. */
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT, "cuInit");
    first_ns = activity_ns();
    describe_devices();
}

void gpu_use(int number)
{
    device = (uint32_t)number;
}

/* The runtime calls the driver, which gives its call an id of its own. */
static void begin_call(const char *name)
{
    pthread_mutex_lock(&lock);
    host_us += GPU_CALL_US;
    correlation++;
    call_back(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_ENTER, name);
    correlation++;
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER, "cuCalledByTheRuntime");
}

static void end_call(const char *name)
{
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT, "cuCalledByTheRuntime");
    call_back(CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_API_EXIT, name);
    pthread_mutex_unlock(&lock);
}

static double next_start(int stream)
{
    return MAX(host_us, stream_end_us[device][stream]) + GPU_LATENCY_US;
}

static uint64_t occupy(int stream, double end_us)
{
    stream_end_us[device][stream] = MAX(stream_end_us[device][stream], end_us);
    device_end_us[device] = MAX(device_end_us[device], end_us);
    return ns_at(end_us);
}

/* The fields that the records of kernels, copies and memsets share. */
#define WORK(stream, start_us, us)                                                          \
    .start = ns_at(start_us), .end = occupy(stream, (start_us) + (us)), .deviceId = device, \
    .contextId = device + 1, .streamId = (uint32_t)(stream), .correlationId = correlation

static union record kernel_record(int stream, const struct kernel *kernel, double start_us)
{
    return (union record){
        .kernel = {CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, WORK(stream, start_us, kernel->us),
                   .name = kernel->name, .registersPerThread = (uint16_t)kernel->registers,
                   .gridX = kernel->blocks / 2, .gridY = 2, .gridZ = 1, .blockX = kernel->threads,
                   .blockY = 1, .blockZ = 1, .staticSharedMemory = kernel->shared_bytes / 2,
                   .dynamicSharedMemory = kernel->shared_bytes / 2,
                   .localMemoryPerThread = (uint32_t)kernel->local_bytes}};
}

static void add_kernel(union record record)
{
    activity_add(&record, sizeof record.kernel, record.kernel.end);
}

void gpu_launch(int stream, const struct kernel *kernel)
{
    begin_call("cudaLaunchKernel");
    add_kernel(kernel_record(stream, kernel, next_start(stream)));
    end_call("cudaLaunchKernel");
}

void gpu_launch_at(int stream, const struct kernel *kernel, double start_us)
{
    begin_call("cudaLaunchKernel");
    add_kernel(kernel_record(stream, kernel, start_us));
    end_call("cudaLaunchKernel");
}

void gpu_launch_with_times(const struct kernel *kernel, unsigned long start, unsigned long end)
{
    begin_call("cudaLaunchKernel");
    union record record = kernel_record(0, kernel, host_us);
    record.kernel.start = start ? first_ns + start : 0;
    record.kernel.end = end ? first_ns + end : 0;
    activity_add(&record, sizeof record.kernel, 0);
    end_call("cudaLaunchKernel");
}

void gpu_launch_through_driver(int stream, const struct kernel *kernel)
{
    pthread_mutex_lock(&lock);
    correlation++;
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_ENTER, "cuLaunchKernel_ptsz");
    add_kernel(kernel_record(stream, kernel, next_start(stream)));
    call_back(CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_API_EXIT, "cuLaunchKernel_ptsz");
    pthread_mutex_unlock(&lock);
}

void gpu_launch_graph(int stream, const struct kernel *kernels, int count)
{
    begin_call("cudaGraphLaunch");
    double start_us = next_start(stream);
    for (int i = 0; i < count; i++) {
        union record record = kernel_record(stream, &kernels[i], start_us);
        record.kernel.graphId = 5;
        record.kernel.correlationId--; /* the runtime's */
        add_kernel(record);
    }
    end_call("cudaGraphLaunch");
}

static void add_copy(int stream, enum transfer transfer, size_t bytes)
{
    enum { DEVICE = CUPTI_ACTIVITY_MEMORY_KIND_DEVICE, PINNED = CUPTI_ACTIVITY_MEMORY_KIND_PINNED };
    static const uint8_t kinds[][3] = {
        [UPLOAD] = {CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, PINNED, DEVICE},
        [DOWNLOAD] = {CUPTI_ACTIVITY_MEMCPY_KIND_DTOH, DEVICE, PINNED},
        [PAGEABLE_UPLOAD] = {CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE,
                             DEVICE},
        [ON_DEVICE] = {CUPTI_ACTIVITY_MEMCPY_KIND_DTOD, DEVICE, DEVICE},
        [TO_PEER] = {CUPTI_ACTIVITY_MEMCPY_KIND_PTOP, DEVICE, DEVICE},
    };
    const uint8_t *kind = kinds[transfer];
    double start_us = next_start(stream);
    double us = MAX((double)bytes / (transfer == PAGEABLE_UPLOAD ? 4e3 : 1e4), 2);
    union record copy = {.copy = {CUPTI_ACTIVITY_KIND_MEMCPY, kind[0], kind[1], kind[2],
                                  .bytes = bytes, WORK(stream, start_us, us)}};
    union record peer = {.peer = {CUPTI_ACTIVITY_KIND_MEMCPY2, kind[0], kind[1], kind[2],
                                  .bytes = bytes, WORK(stream, start_us, us)}};
    activity_add(transfer == TO_PEER ? &peer : &copy,
                 transfer == TO_PEER ? sizeof peer.peer : sizeof copy.copy, copy.copy.end);
}

void gpu_copy(enum transfer transfer, size_t bytes)
{
    begin_call("cudaMemcpy");
    add_copy(0, transfer, bytes);
    sleep_until(host_us = stream_end_us[device][0]);
    end_call("cudaMemcpy");
}

void gpu_copy_async(int stream, enum transfer transfer, size_t bytes)
{
    begin_call("cudaMemcpyAsync");
    add_copy(stream, transfer, bytes);
    end_call("cudaMemcpyAsync");
}

void gpu_memset(int stream, size_t bytes)
{
    begin_call("cudaMemsetAsync");
    double start_us = next_start(stream);
    union record record = {
        .set = {CUPTI_ACTIVITY_KIND_MEMSET, .bytes = bytes, WORK(stream, start_us, 50)}};
    activity_add(&record, sizeof record.set, record.set.end);
    end_call("cudaMemsetAsync");
}

static void change_memory(const char *name, CUpti_ActivityMemoryOperationType type, size_t bytes)
{
    begin_call(name);
    sleep_until(real_us() + ALLOCATION_US);
    host_us += ALLOCATION_US;
    union record record = {
        .memory = {CUPTI_ACTIVITY_KIND_MEMORY2, type, CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                   correlation, .bytes = bytes, .timestamp = ns_at(host_us), .deviceId = device}};
    activity_add(&record, sizeof record.memory, record.memory.timestamp);
    end_call(name);
}

void gpu_malloc(size_t bytes)
{
    change_memory("cudaMalloc", CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_ALLOCATION, bytes);
}

void gpu_free(size_t bytes)
{
    change_memory("cudaFree", CUPTI_ACTIVITY_MEMORY_OPERATION_TYPE_RELEASE, bytes);
}

void gpu_synchronize(void)
{
    begin_call("cudaDeviceSynchronize");
    uint64_t start = ns_at(host_us);
    sleep_until(host_us = MAX(host_us, device_end_us[device]));
    union record record = {.wait = {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                                    CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_CONTEXT_SYNCHRONIZE, start,
                                    ns_at(host_us), correlation, device + 1,
                                    CUPTI_SYNCHRONIZATION_INVALID_VALUE}};
    activity_add(&record, sizeof record.wait, record.wait.end);
    end_call("cudaDeviceSynchronize");
}

/* As for a synchronisation, but CUPTI can be told to keep quiet while the stream is busy. */
bool gpu_query(int stream)
{
    begin_call("cudaStreamQuery");
    host_us -= GPU_CALL_US;
    bool is_done = stream_end_us[device][stream] <= real_us();
    union record record = {.wait = {CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
                                    CUPTI_ACTIVITY_SYNCHRONIZATION_TYPE_STREAM_SYNCHRONIZE,
                                    activity_ns(), activity_ns() + 1000, correlation, device + 1,
                                    (uint32_t)stream}};
    if (is_done || activity_has_all_waits())
        activity_add(&record, sizeof record.wait, record.wait.end);
    end_call("cudaStreamQuery");
    return is_done;
}

void gpu_fail(const char *message)
{
    begin_call("cudaLaunchKernel");
    activity_fail(message);
    end_call("cudaLaunchKernel");
}

void gpu_reset(void)
{
    begin_call("cudaDeviceReset");
    sleep_until(host_us = MAX(host_us, device_end_us[device]));
    end_call("cudaDeviceReset");
}

void gpu_call(const char *name)
{
    begin_call(name);
    host_us -= GPU_CALL_US;
    end_call(name);
}

void gpu_think(double us)
{
    host_us += us;
}

double gpu_now_us(void)
{
    return host_us;
}

void gpu_catch_up(void)
{
    host_us = MAX(host_us, real_us());
}
