/* A set of logical CPUs, in the layout of the kernel's affinity masks, and what a thread has had
 * of them. Nothing here allocates, so it is for use inside the traced program too. */
#ifndef FURROW_BASE_CORES_H
#define FURROW_BASE_CORES_H

#include <stdint.h>
#include <sys/types.h>

#define CORE_WORDS 32U
#define MOST_CORES (64 * CORE_WORDS)

struct cores {
    uint64_t words[CORE_WORDS];
};

static inline bool cores_have(const struct cores *cores, uint32_t core)
{
    return core < MOST_CORES && cores->words[core / 64] >> core % 64 & 1;
}

/* Where the thread may run; 0 is the calling one. Empty on failure. */
bool cores_of_thread(struct cores *cores, pid_t tid);

uint32_t cores_count(const struct cores *cores);
void cores_add(struct cores *cores, const struct cores *more);
bool cores_are_within(const struct cores *cores, const struct cores *others);
bool cores_overlap(const struct cores *cores, const struct cores *others);

struct core_use {
    uint64_t run_ns;
    uint64_t wait_ns; /* ready to run, while the core had another thread */
    uint64_t age_ns;  /* at least */
};

/* False if the thread is gone, or the kernel keeps no such figures. */
bool core_use_of_thread(struct core_use *use, pid_t pid, pid_t tid);

#endif
