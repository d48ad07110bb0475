/* The state of one thread. Only that thread touches it, until it has ended. */
#ifndef FURROW_RUNTIME_THREAD_H
#define FURROW_RUNTIME_THREAD_H

#include "counters/counters.h"
#include "runtime/process.h"
#include "runtime/system.h"

/* A thread's gate holds process.epoch while the fast path may run, GATE_SHUT while it may not,
 * and the hook's stack pointer, which is even, while a hook runs. */
enum { GATE_SHUT = 1, FIRST_EPOCH = 3, EPOCH_BITS = 44 };

/* Added to the epoch in the gate of a thread whose events need a call, to clock_gettime() or to
 * the counters. A call on the fast path would make it save registers for everybody. */
#define GATE_CALLS_OUT ((uintptr_t)1 << 63)

static_assert(MOST_COUNTERS <= LIMIT_MEASURES, "the journal has room for every counter");

#define NODE_HIDDEN UINT32_MAX /* the call began during a pause */

/* One call of a hook or of the API. */
struct call {
    uintptr_t subject; /* the function's address (but see fentry.c), or the region's definition */
    uintptr_t pc, sp;  /* of the caller of the hook */
    uintptr_t return_address; /* of the function; 0 for a region */
};

/* An open function or region. A region takes `sp` and `site` from the frame below it. */
struct frame {
    uintptr_t subject, sp, return_address;
    uint64_t site;
    uint32_t node, region;
    uint32_t size; /* from `sp` up to the caller's stack pointer; a task has its mark here */
};

/* A call of a muted function that is being timed; or during a pause, a row of calls of any. */
struct probe {
    const struct definition *function;
    uint64_t start, calls;
};

/* A thread's part in OpenMP. */
struct membership {
    const struct team *team; /* whose worker it is, or was last without having heard of the end */
    uint32_t use;
    uint32_t index; /* in the innermost team */
    uint32_t tasks_created;
    bool is_forking;
};

enum { PROBE_COUNT = 64 };

struct thread {
    uintptr_t gate;
    struct frame *top, *last_frame;
    struct journal_thread *slot;
    uint32_t *words;
    uint32_t word_limit; /* any call's event fits below this */
    uint32_t edge_shift;
    struct edge *edges;
    struct journal_node *nodes;
    uint64_t cost_discount; /* the buffer's words at the usual cost each, less its true cost */

    struct frame *frames; /* frames[0] stands for the root */
    size_t edge_count;
    unsigned spare_steps; /* by which word_limit can still grow */
    uint32_t *node_index;
    size_t node_index_size;
    struct extent buffer_extent, nodes_extent;
    uintptr_t epoch;
    uintptr_t stack_base;  /* where unwinding from the outermost frame ends */
    uintptr_t handler_sp;  /* of a signal handler that is known to have interrupted a hook */
    uint64_t handler_mask; /* the signals that are blocked in it */
    unsigned handler_trust;
    unsigned generation, modules_unloaded;
    bool is_paused, is_measuring, is_reading;
    struct counter_thread *counters;
    uint64_t values[MOST_COUNTERS];
    uint64_t read_cost_ps;
    unsigned mutings;
    uint64_t unreviewed_words, counted_calls;
    struct baseline *baselines; /* by definition */
    size_t baselines_size;
    struct probe probes[PROBE_COUNT], paused_rows[PROBE_COUNT];
    struct membership membership;
    struct team *own_teams;
    struct thread *next_exiting;
    void *signal_stack;
    char *stack_text;
    size_t stack_text_size;
    uint32_t scratch_words[2048]; /* takes the events while there is no timeline */
};

/* Never NULL: before its first event, a thread has one whose gate is shut. */
extern THREAD_LOCAL struct thread *current_thread __attribute__((visibility("hidden")));

/* MPI started this thread, so its files and locks are not the program's. */
extern THREAD_LOCAL bool thread_serves_mpi;

void threads_set_up(void);

/* Call under a shield. */
struct thread *thread_create_lane(uint32_t device, const char *name);

/* The slow way through the gate. NULL if this event cannot be recorded. */
struct thread *thread_claim(uintptr_t sp, bool is_countable);
struct thread *thread_claim_existing(uintptr_t sp); /* NULL before its first event */
void thread_release(struct thread *thread);

/* For the thread that called exit(). */
void thread_end_at_exit(void);

static inline bool is_own_call(void)
{
    return shield_depth || current_thread->is_reading;
}

/* False before the calling thread's first event in this process. */
static inline bool thread_exists(void)
{
    return current_thread->generation && current_thread->generation == process.generation;
}

#endif
