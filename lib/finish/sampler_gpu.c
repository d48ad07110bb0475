/* What the monitor samples of a node's GPUs, through NVML. That comes with the driver, and its
 * header does not, so the little that is needed is declared here. */
#include "finish/sampler.h"

#include "base/memory.h"
#include "journal/clock.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>

#define NO_GPUS "The monitor has no GPUs: NVML "

enum { NVML_SUCCESS = 0, NVML_ERROR_DRIVER_NOT_LOADED = 9 };

struct nvml_use {
    unsigned gpu_percent, memory_percent;
};

struct nvml_memory {
    unsigned long long total, free, used;
};

static struct {
    int (*init)(void);
    const char *(*explain)(int error);
    int (*count)(unsigned *count);
    int (*handle)(unsigned index, void **device);
    int (*use)(void *device, struct nvml_use *use);
    int (*memory)(void *device, struct nvml_memory *memory);
    int (*energy)(void *device, unsigned long long *millijoules);
    int (*power)(void *device, unsigned *milliwatts);
} nvml;

static struct gpu {
    unsigned index;
    void *device;
    bool counts_energy; /* else its power is summed up */
    double joules;
    uint64_t last_ns;
} *gpus;
static uint32_t gpu_count;

/* Until it is joined, all of the above belongs to this thread. */
static pthread_t starter;
static bool is_starting;
static char trouble[160];

static bool load_nvml(void)
{
    const struct {
        const char *name;
        void **function;
    } wanted[] = {
        {"nvmlInit_v2", (void **)&nvml.init},
        {"nvmlErrorString", (void **)&nvml.explain},
        {"nvmlDeviceGetCount_v2", (void **)&nvml.count},
        {"nvmlDeviceGetHandleByIndex_v2", (void **)&nvml.handle},
        {"nvmlDeviceGetUtilizationRates", (void **)&nvml.use},
        {"nvmlDeviceGetMemoryInfo", (void **)&nvml.memory},
        {"nvmlDeviceGetTotalEnergyConsumption", (void **)&nvml.energy},
        {"nvmlDeviceGetPowerUsage", (void **)&nvml.power},
    };
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY);
    for (size_t i = 0; library && i < COUNT_OF(wanted); i++) {
        *wanted[i].function = dlsym(library, wanted[i].name);
        if (!*wanted[i].function) {
            snprintf(trouble, sizeof trouble, NO_GPUS "lacks %s.", wanted[i].name);
            return false;
        }
    }
    return library;
}

static void *find_gpus(void *unused)
{
    if (!load_nvml())
        return unused;
    unsigned count = 0;
    int status = nvml.init();
    status = status == NVML_SUCCESS ? nvml.count(&count) : status;
    /* A cluster's nodes without GPUs often have the library all the same. */
    if (status != NVML_SUCCESS && status != NVML_ERROR_DRIVER_NOT_LOADED)
        snprintf(trouble, sizeof trouble, NO_GPUS "says \"%s\".", nvml.explain(status));
    for (struct gpu gpu = {}; gpu.index < count; gpu.index++) {
        if (nvml.handle(gpu.index, &gpu.device) != NVML_SUCCESS)
            continue;
        gpu.counts_energy = nvml.energy(gpu.device, &(unsigned long long){}) == NVML_SUCCESS;
        *APPEND(gpus, gpu_count) = gpu;
    }
    return unused;
}

void watch_gpus(void)
{
    is_starting = pthread_create(&starter, NULL, find_gpus, NULL) == 0;
}

bool gpus_are_starting(void)
{
    if (is_starting && pthread_tryjoin_np(starter, NULL) == 0) {
        is_starting = false;
        if (*trouble)
            sampler_note(trouble);
    }
    return is_starting;
}

static void put(const struct gpu *gpu, const char *what, const char *unit, enum series_mode mode,
                double value)
{
    char name[32];
    snprintf(name, sizeof name, "GPU %u %s", gpu->index, what);
    sampler_put(name, unit, mode, value);
}

static bool read_energy(struct gpu *gpu)
{
    unsigned long long millijoules = 0;
    unsigned milliwatts = 0;
    if ((gpu->counts_energy ? nvml.energy(gpu->device, &millijoules)
                            : nvml.power(gpu->device, &milliwatts)) != NVML_SUCCESS)
        return false;
    uint64_t now = sampler_now_ns();
    if (gpu->counts_energy)
        gpu->joules = (double)millijoules / 1e3;
    else if (gpu->last_ns)
        gpu->joules += milliwatts / 1e3 * (double)(now - gpu->last_ns) / NS_PER_SECOND;
    gpu->last_ns = now;
    return true;
}

void sample_gpus(void)
{
    for (uint32_t i = 0; !gpus_are_starting() && i < gpu_count; i++) {
        struct gpu *gpu = &gpus[i];
        struct nvml_use use;
        struct nvml_memory memory;
        if (nvml.use(gpu->device, &use) == NVML_SUCCESS)
            put(gpu, "use", "%", SERIES_LEVEL, use.gpu_percent);
        if (nvml.memory(gpu->device, &memory) == NVML_SUCCESS)
            put(gpu, "memory", "B", SERIES_LEVEL, (double)memory.used);
        if (read_energy(gpu))
            put(gpu, "energy", "J", SERIES_TOTAL, gpu->joules);
    }
}
