#include "profile/gpu_paths.h"

#include "base/memory.h"

#include <stdlib.h>

static void free_places(struct gpu_paths *paths)
{
    for (uint32_t i = 0; i < paths->thread_count; i++)
        free(paths->places[i]);
    free((void *)paths->places);
}

void gpu_paths_add(struct gpu_paths *paths, const struct profile_process *process)
{
    free_places(paths);
    paths->thread_count = process->thread_count;
    paths->places = (uint32_t **)allocate(process->thread_count, sizeof *paths->places);
    for (uint32_t t = 0; t < process->thread_count; t++) {
        const struct profile_thread *thread = &process->threads[t];
        paths->places[t] = allocate(thread->node_count, sizeof **paths->places);
        for (uint32_t i = 0; i < thread->node_count; i++)
            paths->places[t][i] = call_tree_child(
                &paths->tree, gpu_path(paths, t, thread->nodes[i].parent), thread->nodes[i].region);
    }
}

void gpu_paths_free(struct gpu_paths *paths)
{
    free_places(paths);
    call_tree_free(&paths->tree);
}
