/* What profile.json holds: the regions of a run and one call tree for each thread.
 * A profile starts zeroed and owns all its strings, none of which is NULL once filled in.
 * Its arrays grow with APPEND. */
#ifndef FURROW_PROFILE_PROFILE_H
#define FURROW_PROFILE_PROFILE_H

#include "base/error.h"
#include "base/keys.h"
#include "base/roles.h"
#include "profile/facts.h"
#include "profile/gpu.h"
#include "profile/heap.h"
#include "profile/io.h"
#include "profile/openmp.h"

#include <stdint.h>

#define PROFILE_NO_NODE UINT32_MAX
#define PROFILE_SIZE_CLASSES 65
#define PROFILE_MOST_COUNTERS 256 /* and metrics: each is a column of every row of a report */

struct profile_region {
    char *name;      /* as users write it */
    char *mangled;   /* the linker's name; else the same as name */
    char *file;      /* "" if unknown */
    char *module;    /* path of the executable or library; "" if none */
    char *group;     /* the function group that viewers colour by */
    uint64_t offset; /* in the module; tells apart static functions with one name */
    uint32_t line;   /* 0 if unknown */
    enum region_role role;
};

/* One call path. A parent comes before its children, whose totals add up to at most its own. */
struct profile_node {
    uint32_t parent; /* PROFILE_NO_NODE for an outermost call */
    uint32_t region;
    uint64_t calls; /* 0 for the first piece of a region that outlived its function, and on a worker
                       for the path that forked it */
    uint64_t total_ns;
};

/* A counter that was asked for, to be read at every enter and leave. */
struct profile_counter {
    char *name;
    char *unit;    /* "" for a plain count */
    char *missing; /* why some process could not count it; "" if none said so */
    bool is_estimate;
};

/* A derived metric from the settings of the run. */
struct profile_metric {
    char *name, *unit, *formula;
};

/* A thread has no column for a counter that is missing there. */
struct profile_column {
    uint32_t counter;
    uint64_t *totals; /* for each node; children add up to at most their parent's */
};

struct profile_thread {
    uint32_t number;   /* within its process; the main thread is 0 */
    uint64_t location; /* its id in the trace */
    uint64_t events;   /* in the trace */
    char *name;
    uint32_t last_node; /* innermost call open when the process ended, or PROFILE_NO_NODE */
    bool took_signal;   /* this thread received the signal that ended the process */
    struct profile_node *nodes;
    uint32_t node_count;
    struct profile_column *columns;
    uint32_t column_count;
};

/* A place in the program from which a wrapped function, such as one of MPI, is called. */
struct profile_site {
    uint32_t region; /* the wrapped function */
    char *caller;    /* name of the function that the place lies in, or module+offset */
    char *file;      /* "" if unknown */
    uint32_t line;   /* 0 if unknown */
    char *module;
    uint64_t offset; /* of the return address */
};

/* Summed over the threads of a process. */
struct profile_site_use {
    uint32_t site;
    uint64_t calls, total_ns;
    uint64_t bytes; /* sent, received, read or written */
};

/* Point-to-point messages that a process sent. Size class c holds 2^(c-1) to 2^c - 1 bytes. */
struct profile_messages {
    uint32_t receiver, size_class;
    uint64_t count, bytes;
};

enum ending {
    ENDING_EXIT,    /* ending_code is the exit status */
    ENDING_SIGNAL,  /* ending_code is the signal */
    ENDING_ABRUPT,  /* SIGKILL, _exit, exec or a lost node: recovered afterwards */
    ENDING_RUNNING, /* a snapshot of a process that may still be running */
    ENDING_UNKNOWN, /* only in a profile made from a trace that does not say */
};

struct profile_process {
    uint32_t number; /* within the run: the launcher's rank; forked processes follow the ranks */
    uint32_t pid;
    char *host;
    char *command;
    uint64_t start_ns; /* Unix time, as the trace's timestamps are */
    uint64_t wall_ns;
    uint64_t paused_ns; /* stays in the self time of the calls that were open */
    uint64_t cost_ns;   /* Furrow's own, estimated, summed over threads */
    enum ending ending;
    int ending_code;
    char **notes; /* a sentence for each thing that was lost or is in doubt */
    uint32_t note_count;
    struct profile_thread *threads;
    uint32_t thread_count;
    uint64_t clock_error_ns; /* against rank 0's clock, at most */
    /* Regions that were throttled here. Their nodes are leaves without time, whose calls are a
     * lower bound: their time, and the calls that they made, are in their callers. */
    uint32_t *muted;
    uint32_t muted_count;
    struct profile_site_use *site_uses; /* in these two, rows of one kind may repeat, and add up */
    uint32_t site_use_count;
    struct profile_messages *messages;
    uint32_t messages_count;
    struct profile_gpu gpu; /* these are annexes; see profile/annex.h */
    struct profile_openmp openmp;
    struct profile_io io;
    struct profile_heap heap;
    struct profile_facts facts;
};

struct profile {
    struct profile_region *regions;
    uint32_t region_count;
    struct keys region_keys;
    struct profile_counter *counters;
    uint32_t counter_count;
    struct profile_metric *metrics;
    uint32_t metric_count;
    struct profile_site *sites;
    uint32_t site_count;
    struct keys site_keys;
    /* Processes with a number below this are the ranks of a job; 0 or 1 without one. */
    uint32_t ranks;
    struct profile_process *processes;
    uint32_t process_count;
    bool from_trace; /* made from OTF2 events: cost_ns and pid are unknown */
    bool undated;    /* start_ns counts from the start of that trace, whose date is unknown */
};

/* The index of the region with this role, mangled name, module and offset; copied in if new. */
uint32_t profile_add_region(struct profile *profile, const struct profile_region *region);

bool profile_has_role(const struct profile *profile, bool (*is_wanted)(enum region_role));

/* The index of the site with this region, module and offset; copied in if new. */
uint32_t profile_add_site(struct profile *profile, const struct profile_site *site);

/* By name; copied in if new. */
uint32_t profile_add_counter(struct profile *profile, const struct profile_counter *counter);
void profile_add_metric(struct profile *profile, const struct profile_metric *metric);

/* Moves the processes of `part` into `whole` and leaves `part` empty. Returns, for the caller to
 * free, the index in `whole` of each region of `part`. */
uint32_t *profile_absorb(struct profile *whole, struct profile *part);

/* Replaces `path` in one step. */
bool profile_write(const struct profile *profile, const char *path, struct error *error);

/* Checks every index and invariant above. On failure the profile is left empty. */
bool profile_read(struct profile *profile, const char *path, struct error *error);

/* A thread's nodes and columns. */
void profile_free_paths(struct profile_thread *thread);

void profile_free(struct profile *profile);

#endif
