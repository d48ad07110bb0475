/* A kernel's launch is a row of parameters; a copy is a one-sided operation, as viewers expect. */
#include "finish/gpu_parts.h"

/* A stream has one copy at a time. */
#define MATCHING_ID 0

static bool write_parameters(struct record_writer *writer, const struct event *event)
{
    for (size_t at = 0; at + sizeof(uint64_t) <= event->bytes && !writer->failure;
         at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)event->payload + at, sizeof word);
        uint32_t parameter = word % (1U << GPU_PARAMETER_BITS);
        if (parameter >= GPU_PARAMETER_COUNT)
            return false;
        writer->failure = OTF2_EvtWriter_ParameterUnsignedInt(writer->writer, NULL, writer->time,
                                                              FIRST_GPU_PARAMETER + parameter,
                                                              word >> GPU_PARAMETER_BITS);
    }
    return true;
}

static bool write_copy(struct record_writer *writer, const struct event *event)
{
    struct record_gpu_copy copy;
    if (!event_payload(event, &copy, sizeof copy) ||
        copy.remote > writer->conversion->process->gpu.stream_count)
        return false;
    writer->failure = (copy.direction == GPU_TO_HOST ? OTF2_EvtWriter_RmaPut
                                                     : OTF2_EvtWriter_RmaGet)(
        writer->writer, NULL, writer->time, OWN_GPU_WINDOW, copy.remote, copy.bytes, MATCHING_ID);
    return true;
}

bool write_gpu_record(struct record_writer *writer, const struct event *event)
{
    if (!writer->conversion->process->gpu.stream_count)
        return false;
    switch ((enum gpu_record_type)event->type) {
    case RECORD_GPU_PARAMETERS:
        return write_parameters(writer, event);
    case RECORD_GPU_COPY:
        return write_copy(writer, event);
    case RECORD_GPU_COPIED:
        writer->failure = OTF2_EvtWriter_RmaOpCompleteBlocking(writer->writer, NULL, writer->time,
                                                               OWN_GPU_WINDOW, MATCHING_ID);
        return true;
    default:
        return false;
    }
}
