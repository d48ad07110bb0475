#include "entry.h"

#include <errno.h>

bool is_threaded;
pthread_mutex_t wrappers_lock = PTHREAD_MUTEX_INITIALIZER;
THREAD_LOCAL bool is_inside_mpi;

static bool asks_for_state(const struct entry *entry)
{
    return entry->binding == BINDING_C && (strcmp(entry->symbol, "MPI_Initialized") == 0 ||
                                           strcmp(entry->symbol, "MPI_Finalized") == 0);
}

bool entry_prepare(const struct entry *entry, const word *words)
{
    int cause = errno;
    const struct function *function = entry->function;
    void *real = library_find_either(entry->profiling_symbol, entry->symbol);
    /* A library that only looks whether there is an MPI has found these wrappers. */
    if (!real && asks_for_state(entry)) {
        *(int *)words[0] = false;
        errno = cause;
        return false;
    }
    real = real ? real : library_require(entry->profiling_symbol);
    bool is_recording = furrow_wrapper_is_recording();
    bool fits = library_fits();
    furrow_handle region = fits ? furrow_wrapper_region(function->name, function->role) : NULL;
    if (fits && is_recording && !region)
        count_loss();
    static pthread_mutex_t preparing = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&preparing);
    if (!entry->state->real) {
        if (fits)
            library_find_sentinels(entry->binding);
        entry->state->region = region;
        entry->state->reads_cpu_clock = furrow_wrapper_clock() == CLOCK_KIND_CPU;
        entry->state->is_passed_on = !region && !(fits && function->meaning->is_for_all_ranks);
        PUBLISH(entry->state->real, real);
    }
    pthread_mutex_unlock(&preparing);
    errno = cause;
    return true;
}

word call_real(const struct entry *entry, const word *words)
{
    return forward(entry, words);
}

word intercept(const struct entry *entry, word *words, const void *caller)
{
    return intercept_inline(entry, entry->function->meaning, words, caller);
}
