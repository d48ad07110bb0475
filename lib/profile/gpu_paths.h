/* One numbering for the call paths of all threads and processes. Starts zeroed. */
#ifndef FURROW_PROFILE_GPU_PATHS_H
#define FURROW_PROFILE_GPU_PATHS_H

#include "profile/call_tree.h"

struct gpu_paths {
    struct call_tree tree; /* without calls and times */
    uint32_t **places;     /* of the present process: by thread and node */
    uint32_t thread_count;
};

/* Makes this the present process. */
void gpu_paths_add(struct gpu_paths *paths, const struct profile_process *process);

static inline uint32_t gpu_path(const struct gpu_paths *paths, uint32_t thread, uint32_t node)
{
    return node == PROFILE_NO_NODE ? node : paths->places[thread][node];
}

void gpu_paths_free(struct gpu_paths *paths);

#endif
