/* Devices and streams in the trace, laid out as Score-P does it. */
#include "finish/gpu_parts.h"

#include "base/memory.h"

#include <stdlib.h>

static void define_device(struct definer *definer, const struct profile_process *process,
                          const struct gpu_device *device, struct seat creator, struct seat own)
{
    const char *model = process->gpu.names[device->name];
    OTF2_StringRef node = definer_own_string(
        definer, format_text(*model ? "GPU %u (%s)" : "GPU %u", device->number, model));
    OTF2_StringRef class = definer_string(definer, "CUDA Device");
    bool is_rank = definer->ranks > 1 && process->number < definer->ranks;
    OTF2_StringRef group =
        definer_own_string(definer, format_text("GPU %u of %s %u", device->number,
                                                is_rank ? "rank" : "process", process->number));
    definer_check(definer, OTF2_GlobalDefWriter_WriteSystemTreeNode(definer->writer, own.host, node,
                                                                    class, creator.host));
    definer_check(definer,
                  OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain(
                      definer->writer, own.host, OTF2_SYSTEM_TREE_DOMAIN_ACCELERATOR_DEVICE));
    definer_check(definer, OTF2_GlobalDefWriter_WriteLocationGroup(
                               definer->writer, own.group, group,
                               OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, own.host, creator.group));
}

void define_streams(struct definer *definer, const struct seat *seats, struct seat next)
{
    for (uint32_t member = 0; member < definer->run->member_count; member++) {
        const struct profile_process *process = &definer->run->profile.processes[member];
        const struct profile_gpu *gpu = &process->gpu;
        if (!streams_in_trace(definer->run, member))
            continue;
        OTF2_LocationGroupRef first_group = next.group;
        for (uint32_t i = 0; i < gpu->device_count; i++, next.group++, next.host++)
            define_device(definer, process, &gpu->devices[i], seats[member], next);
        for (const struct gpu_stream *it = gpu->streams;
             it && it < gpu->streams + gpu->stream_count; it++)
            definer_check(definer, OTF2_GlobalDefWriter_WriteLocation(
                                       definer->writer, it->location,
                                       definer_string(definer, gpu->names[it->name]),
                                       OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, it->events,
                                       first_group + it->device));
    }
}

static void define_paradigm(struct definer *definer, OTF2_Paradigm paradigm, const char *name)
{
    definer_check(definer, OTF2_GlobalDefWriter_WriteParadigm(definer->writer, paradigm,
                                                              definer_string(definer, name),
                                                              OTF2_PARADIGM_CLASS_ACCELERATOR));
    definer_check(definer, OTF2_GlobalDefWriter_WriteParadigmProperty(
                               definer->writer, paradigm, OTF2_PARADIGM_PROPERTY_RMA_ONLY,
                               OTF2_TYPE_UINT8, (OTF2_AttributeValue){.uint8 = 1}));
}

static void define_parameters(struct definer *definer)
{
    static const char *const names[GPU_PARAMETER_COUNT] = {
        [GPU_GRID_X] = "grid x",           [GPU_GRID_Y] = "grid y",
        [GPU_GRID_Z] = "grid z",           [GPU_BLOCK_X] = "block x",
        [GPU_BLOCK_Y] = "block y",         [GPU_BLOCK_Z] = "block z",
        [GPU_REGISTERS] = "registers",     [GPU_SHARED_BYTES] = "shared bytes",
        [GPU_LOCAL_BYTES] = "local bytes", [GPU_GRAPH] = "graph",
        [GPU_SET_BYTES] = "bytes",
    };
    for (uint32_t i = 0; i < GPU_PARAMETER_COUNT; i++)
        definer_check(definer, OTF2_GlobalDefWriter_WriteParameter(
                                   definer->writer, FIRST_GPU_PARAMETER + i,
                                   definer_string(definer, names[i]), OTF2_PARAMETER_TYPE_UINT64));
}

/* For each process that has streams: its first thread, which stands for the host, and then them. */
static uint32_t define_locations_group(struct definer *definer)
{
    const struct part *run = definer->run;
    uint64_t *locations = NULL;
    uint32_t count = 0;
    for (uint32_t member = 0; member < run->member_count; member++) {
        const struct profile_process *process = &run->profile.processes[member];
        uint32_t streams = streams_in_trace(run, member);
        if (streams)
            *APPEND(locations, count) =
                process->thread_count ? process->threads[0].location : process->number;
        for (uint32_t i = 0; i < streams; i++)
            *APPEND(locations, count) = process->gpu.streams[i].location;
    }
    if (count)
        definer_group(definer, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_CUDA, locations,
                      count);
    free(locations);
    return count;
}

static void define_windows(struct definer *definer, uint32_t location_count)
{
    const struct part *run = definer->run;
    uint64_t *positions = allocate(location_count, sizeof *positions);
    for (uint32_t i = 0; i < location_count; i++)
        positions[i] = i;
    OTF2_CommRef communicator = part_table_size(run, TABLE_COMMUNICATORS);
    OTF2_RmaWinRef window = part_table_size(run, TABLE_WINDOWS);
    OTF2_StringRef name = definer_string(definer, "CUDA copies");
    for (uint32_t member = 0, first = 0; member < run->member_count; member++) {
        uint32_t streams = streams_in_trace(run, member);
        if (!streams)
            continue;
        OTF2_GroupRef group = definer_group(definer, OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_CUDA,
                                            positions + first, streams + 1);
        definer_check(definer,
                      OTF2_GlobalDefWriter_WriteComm(definer->writer, communicator, name, group,
                                                     OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE));
        definer_check(definer,
                      OTF2_GlobalDefWriter_WriteRmaWin(definer->writer, window++, name,
                                                       communicator++, OTF2_RMA_WIN_FLAG_NONE));
        first += streams + 1;
    }
    free(positions);
}

void define_gpu(struct definer *definer)
{
    if (profile_has_role(&definer->run->profile, role_is_cuda))
        define_paradigm(definer, OTF2_PARADIGM_CUDA, "CUDA");
    if (profile_has_role(&definer->run->profile, role_is_openacc))
        define_paradigm(definer, OTF2_PARADIGM_OPENACC, "OpenACC");
    uint32_t location_count = define_locations_group(definer);
    if (location_count) {
        define_parameters(definer);
        define_windows(definer, location_count);
    }
}
