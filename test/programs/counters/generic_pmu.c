/* A plain PAPI has no perf events on a CPU that its libpfm does not know. Linked with this, and
 * run with LIBPFM_FORCE_PMU=perf, it has the kernel's generic ones on every CPU. */
#include <dlfcn.h>
#include <string.h>

struct pmu_info {
    const char *name, *description;
    size_t size;
    int pmu, type, event_count, first_event, longest_encoding, counter_count, fixed_counter_count;
};

__attribute__((no_instrument_function)) int pfm_get_pmu_info(int pmu, struct pmu_info *info)
{
    enum { PMU_OF_CORE = 1 };
    void *libpfm = dlopen("libpfm.so.4", RTLD_NOW);
    int status = ((__typeof__(pfm_get_pmu_info) *)dlsym(libpfm, __func__))(pmu, info);
    if (status == 0 && strcmp(info->name, "perf") == 0) {
        info->type = PMU_OF_CORE;
        info->counter_count = 4;
    }
    return status;
}
