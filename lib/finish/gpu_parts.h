/* The profile's and the trace's form of what journal/gpu.h describes. */
#ifndef FURROW_FINISH_GPU_PARTS_H
#define FURROW_FINISH_GPU_PARTS_H

#include "finish/definer.h"
#include "finish/events.h"
#include "journal/gpu.h"

/* What a stream's events call the window of their process, in which its copies take place. */
#define OWN_GPU_WINDOW 0

#define FIRST_GPU_PARAMETER (MARK_PARAMETER + 1)

/* While conversion->places is there. Streams are still among the process's threads afterwards. */
void convert_gpu(struct conversion *conversion);

/* Once the timeline is written: takes the streams out of the threads. */
void separate_streams(struct conversion *conversion);

/* For the types from RECORD_FIRST_GPU on. False if the record makes no sense. */
bool write_gpu_record(struct record_writer *writer, const struct event *event);

/* Where the trace has a process. */
struct seat {
    OTF2_LocationGroupRef group;
    OTF2_SystemTreeNodeRef host;
};

/* `seats` is by member of the run; `next` has the first ids that are free. */
void define_streams(struct definer *definer, const struct seat *seats, struct seat next);

/* Comes after define_mpi(). The members that have streams get the windows after MPI's, in order. */
void define_gpu(struct definer *definer);

static inline uint32_t streams_in_trace(const struct part *run, uint32_t member)
{
    return run->members[member].has_trace ? run->profile.processes[member].gpu.stream_count : 0;
}

#endif
