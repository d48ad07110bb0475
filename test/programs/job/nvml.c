/* Stands in for NVIDIA's libnvidia-ml.so.1. GPU 0 counts its energy, at 200 W. GPU 1 only gives
 * its power, 50 W, and cannot say its use. GPU 2 is another user's. With INIT_STATUS, none works.
 */
#include <stdint.h>
#include <time.h>
#include <unistd.h>

#ifndef INIT_STATUS
#define INIT_STATUS 0
#endif
#ifndef INIT_SECONDS
#define INIT_SECONDS 0
#endif

enum { SUCCESS, NOT_SUPPORTED = 3, NO_PERMISSION };

int nvmlInit_v2(void)
{
    sleep(INIT_SECONDS);
    return INIT_STATUS;
}

const char *nvmlErrorString(int status)
{
    return status == 18 ? "Driver/library version mismatch" : "Unknown Error";
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 3;
    return SUCCESS;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, uintptr_t *device)
{
    *device = index;
    return index == 2 ? NO_PERMISSION : SUCCESS;
}

int nvmlDeviceGetUtilizationRates(uintptr_t device, unsigned percents[2])
{
    percents[0] = 75;
    percents[1] = 10;
    return device ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetMemoryInfo(uintptr_t device, unsigned long long total_free_used[3])
{
    total_free_used[0] = 80ULL << 30;
    total_free_used[2] = (device + 1ULL) << 30;
    total_free_used[1] = total_free_used[0] - total_free_used[2];
    return SUCCESS;
}

int nvmlDeviceGetTotalEnergyConsumption(uintptr_t device, unsigned long long *millijoules)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *millijoules = (unsigned long long)now.tv_sec * 200000 + (unsigned long long)now.tv_nsec / 5000;
    return device ? NOT_SUPPORTED : SUCCESS;
}

int nvmlDeviceGetPowerUsage(uintptr_t device, unsigned *milliwatts)
{
    *milliwatts = device ? 50000 : 1;
    return SUCCESS;
}
