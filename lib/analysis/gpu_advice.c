/* Sums each flaw by call path: first within a process, where it must matter, then over them. */
#include "analysis/gpu_advice.h"

#include "analysis/gpu_flaws.h"
#include "base/memory.h"
#include "base/text.h"
#include "profile/gpu_paths.h"

#include <stdlib.h>
#include <sys/param.h>

/* Of its process's time: what a flaw must be able to gain to be worth a reader's attention. */
#define LEAST_SHARE 0.02

struct charge {
    struct charge_key {
        uint32_t flaw, region, path;
        uint32_t device; /* 0 once the devices are summed */
    } key;
    struct flaw_sums tally;
    uint64_t bound_ns;
    uint64_t worst_ns; /* the row that stands for all in the evidence */
    struct gpu_work worst;
    const struct gpu_device *device;
    double largest_share; /* of a process's time */
    struct place place;
};

struct charges {
    struct keys keys;
    struct charge *items;
    uint32_t count;
};

struct adviser {
    const struct profile *profile;
    struct gpu_paths paths;
    struct charges of_run;
};

static struct charge *add_charge(struct charges *charges, const struct charge *part)
{
    uint32_t index = keys_add(&charges->keys, &part->key, sizeof part->key);
    if (index == charges->count)
        APPEND(charges->items, charges->count)->key = part->key;
    struct charge *sum = &charges->items[index];
    sum->tally.calls += part->tally.calls;
    sum->tally.total_ns += part->tally.total_ns;
    sum->tally.idle_before_ns += part->tally.idle_before_ns;
    sum->tally.total_size += part->tally.total_size;
    sum->bound_ns += part->bound_ns;
    if (part->worst_ns >= sum->worst_ns) {
        sum->worst_ns = part->worst_ns;
        sum->worst = part->worst;
        sum->device = part->device;
    }
    return sum;
}

static void free_charges(struct charges *charges)
{
    keys_free(&charges->keys);
    free(charges->items);
}

static void accuse(struct charges *charges, const struct suspect *suspect,
                   enum flaw_subject subject, uint32_t region, uint32_t path)
{
    const struct gpu_work *work = suspect->work;
    for (uint32_t i = 0; i < gpu_flaw_count; i++) {
        uint64_t ns = gpu_flaws[i].subject == subject ? gpu_flaws[i].bound_ns(suspect) : 0;
        if (ns)
            add_charge(charges, &(struct charge){{i, region, path, work->device},
                                                 {work->calls, work->total_ns, work->idle_before_ns,
                                                  work->total_size},
                                                 ns,
                                                 ns,
                                                 *work,
                                                 .device = suspect->device});
    }
}

/* By path: whether MPI is called within it. The last entry is for the paths that have no caller. */
static bool *find_mpi_callers(const struct adviser *adviser, const struct profile_process *process)
{
    uint32_t root = adviser->paths.tree.count;
    bool *calls_mpi = allocate((size_t)root + 1, sizeof *calls_mpi);
    for (uint32_t t = 0; t < process->thread_count; t++) {
        for (uint32_t i = process->threads[t].node_count; i-- > 0;) {
            const struct profile_node *node = &process->threads[t].nodes[i];
            calls_mpi[MIN(gpu_path(&adviser->paths, t, node->parent), root)] |=
                calls_mpi[gpu_path(&adviser->paths, t, i)] ||
                role_is_mpi(adviser->profile->regions[node->region].role);
        }
    }
    return calls_mpi;
}

static void examine_work(const struct adviser *adviser, const struct profile_process *process,
                         struct charges *charges)
{
    const struct profile_gpu *gpu = &process->gpu;
    const struct profile_region *regions = adviser->profile->regions;
    const struct call_tree *tree = &adviser->paths.tree;
    bool *calls_mpi = find_mpi_callers(adviser, process);
    double *kernel_ns = allocate(gpu->device_count, sizeof *kernel_ns);
    for (const struct gpu_work *work = gpu->work; work < gpu->work + gpu->work_count; work++)
        if (regions[work->region].role == ROLE_GPU_KERNEL)
            kernel_ns[work->device] += (double)work->total_ns;
    for (const struct gpu_work *work = gpu->work; work < gpu->work + gpu->work_count; work++) {
        const struct gpu_device *device = &gpu->devices[work->device];
        double concurrency =
            kernel_ns[work->device] / (double)MAX(device->sums[GPU_SUM_COMPUTING], 1);
        struct suspect suspect = {work, device, regions[work->region].role, MAX(concurrency, 1)};
        accuse(charges, &suspect, SUBJECT_WORK, work->region,
               gpu_path(&adviser->paths, work->thread, work->node));
        /* MPI may send a kernel's result straight from the device, and needs the wait for that. */
        uint32_t wait = gpu_path(&adviser->paths, work->thread, work->wait_node);
        if (wait != PROFILE_NO_NODE && !calls_mpi[MIN(tree->nodes[wait].parent, tree->count)])
            accuse(charges, &suspect, SUBJECT_WAIT, tree->nodes[wait].region, wait);
    }
    free(kernel_ns);
    free(calls_mpi);
}

static void examine_allocations(const struct adviser *adviser,
                                const struct profile_process *process, struct charges *charges)
{
    const struct gpu_device *busiest = process->gpu.devices;
    for (uint32_t i = 1; i < process->gpu.device_count; i++)
        if (process->gpu.devices[i].sums[GPU_SUM_ALLOCATIONS] > busiest->sums[GPU_SUM_ALLOCATIONS])
            busiest = &process->gpu.devices[i];
    for (uint32_t t = 0; t < process->thread_count; t++) {
        for (uint32_t i = 0; i < process->threads[t].node_count; i++) {
            const struct profile_node *node = &process->threads[t].nodes[i];
            struct gpu_work calls = {.calls = node->calls, .total_ns = node->total_ns};
            if (adviser->profile->regions[node->region].role == ROLE_CUDA_ALLOCATE)
                accuse(charges, &(struct suspect){&calls, busiest, ROLE_CUDA_ALLOCATE, 1},
                       SUBJECT_ALLOCATION, node->region, gpu_path(&adviser->paths, t, i));
        }
    }
}

static void examine_process(struct adviser *adviser, const struct profile_process *process)
{
    struct charges of_devices = {}, of_process = {};
    gpu_paths_add(&adviser->paths, process);
    examine_work(adviser, process, &of_devices);
    examine_allocations(adviser, process, &of_devices);
    for (struct charge *it = of_devices.items; it < of_devices.items + of_devices.count; it++) {
        it->bound_ns = MIN(it->bound_ns, gpu_flaws[it->key.flaw].device_bound_ns(it->device));
        it->key.device = 0;
        add_charge(&of_process, it);
    }
    for (struct charge *it = of_process.items; it < of_process.items + of_process.count; it++) {
        it->bound_ns = MIN(it->bound_ns, process->wall_ns);
        double share = (double)it->bound_ns / (double)MAX(process->wall_ns, 1);
        if (share < LEAST_SHARE || it->tally.calls < gpu_flaws[it->key.flaw].least_calls)
            continue;
        struct charge *sum = add_charge(&adviser->of_run, it);
        sum->largest_share = MAX(sum->largest_share, share);
        if (adviser->profile->ranks > 1)
            place_add_rank(&sum->place, process->number);
    }
    free_charges(&of_devices);
    free_charges(&of_process);
}

static void add_path(const struct adviser *adviser, struct place *place, uint32_t path)
{
    const struct profile_node *nodes = adviser->paths.tree.nodes;
    const struct profile_region **regions = NULL;
    size_t depth = 0;
    for (; path != PROFILE_NO_NODE; path = nodes[path].parent)
        *APPEND(regions, depth) = &adviser->profile->regions[nodes[path].region];
    while (depth--) {
        place_add_call(place, regions[depth]->name);
        if (*regions[depth]->file)
            place_set_source(place, regions[depth]->file, regions[depth]->line);
    }
    free((void *)regions);
}

static void add_finding(const struct adviser *adviser, struct findings *findings,
                        const struct charge *charge)
{
    const struct flaw *flaw = &gpu_flaws[charge->key.flaw];
    const struct profile_region *subject = &adviser->profile->regions[charge->key.region];
    /* A job gains no more than the rank that gains most. Rounding up keeps it a bound. */
    uint64_t hundredths = (uint64_t)(100 / MAX(1 - charge->largest_share, 1e-4)) + 1;
    char *gain = hundredths > 10000
                     ? copy_text("it takes nearly the whole run")
                     : format_text("curing that could make the run at most %u.%02u times as fast",
                                   (unsigned)(hundredths / 100), (unsigned)(hundredths % 100));
    struct finding *finding =
        findings_add(findings, flaw->kind,
                     format_text("%s%s %s; %s", subject->role == ROLE_GPU_KERNEL ? "Kernel " : "",
                                 subject->name, flaw->sentence, gain),
                     charge->bound_ns);
    free(gain);
    finding->is_bound = true;
    finding->evidence = flaw->evidence(
        &(struct suspect){&charge->worst, charge->device, subject->role, 1}, &charge->tally);
    finding->advice = copy_text(flaw->advice);
    finding->place = charge->place;
    add_path(adviser, &finding->place, charge->key.path);
}

void advise_on_gpus(struct findings *findings, const struct profile *profile,
                    const struct profile_process *const *processes, uint32_t count)
{
    struct adviser adviser = {.profile = profile};
    for (uint32_t i = 0; i < count; i++) {
        const struct profile_process *process = processes ? processes[i] : &profile->processes[i];
        if (process->gpu.device_count)
            examine_process(&adviser, process);
    }
    for (uint32_t i = 0; i < adviser.of_run.count; i++)
        add_finding(&adviser, findings, &adviser.of_run.items[i]);
    free_charges(&adviser.of_run);
    gpu_paths_free(&adviser.paths);
}
