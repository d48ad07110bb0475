/* The journal on disk, shared by its writer and its reader. docs/journal-format.md explains it.
 *
 * Each process has two files in DIRECTORY/journal. N.live is mapped by the process and holds
 * what changes: definitions, call trees and the newest events. N.log is appended to and holds
 * what no longer changes: full event buffers and the trees of threads that have ended. */
#ifndef FURROW_JOURNAL_FORMAT_H
#define FURROW_JOURNAL_FORMAT_H

#include "journal/clock.h"

#include <inttypes.h>
#include <stddef.h>

#define JOURNAL_MAGIC "FURROWJ"
#define JOURNAL_VERSION 2

#define RESULT_ANCHOR "traces.otf2"
#define RESULT_DEFINITIONS "traces.def"
#define RESULT_EVENTS "traces"
#define RESULT_PROFILE "profile.json"
#define RESULT_REPORT "report.txt"
#define RESULT_JOURNAL "journal"

#define JOURNAL_LOG_NAME "%s/%u.log"
#define JOURNAL_LIVE_NAME "%s/%u.live"
#define JOURNAL_CLOSED "closed"   /* no process may join the run any more */
#define JOURNAL_RESERVE "reserve" /* disk space held back for call trees and finishing */

#define LIMIT_TEXT_BYTES 4096U
#define LIMIT_MEASURES 32U
#define LIMIT_TREE_DEPTH 65536U
#define LIMIT_TREE_NODES (1U << 21)

/* The writer orders its stores with this, so that a kill between any two leaves a readable file. */
#define PUBLISH(field, value) __atomic_store_n(&(field), (value), __ATOMIC_RELEASE)
#define OBSERVE(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

/* Starts both files and never changes. */
struct journal_identity {
    char magic[8];
    uint32_t version;
    uint32_t number; /* N */
    uint32_t ranks;  /* how many processes the launcher started; 1 without one */
    uint32_t pid;
    uint32_t clock_kind;
    uint32_t clock_cost_ps; /* of one reading */
    struct clock_point start;
    uint64_t start_unix_ns;
    uint32_t trace;      /* the timeline is wanted */
    uint32_t keeps_last; /* flight recorder */
    uint64_t delay_ns, duration_ns;
    char boot_id[40];
    char host[72];
    char local_path[256]; /* the mapped file, if N.live is only a copy of it */
    char command[2048];
    uint64_t checksum; /* of all the above */
};

enum journal_ending { JOURNAL_UNENDED, JOURNAL_EXITED, JOURNAL_SIGNALLED };

/* What set the size limit of the timeline, or stopped it. */
enum timeline_bound {
    BOUND_TRACE_LIMIT,
    BOUND_JOB_LIMIT,
    BOUND_TRACE_LAST,
    BOUND_FREE_SPACE,
    BOUND_WRITE_ERROR,
};

enum loss {
    LOSS_INTERRUPTED, /* in a signal handler that interrupted a hook */
    LOSS_NO_MEMORY,   /* or no disk space for the call tree */
    LOSS_LONG_TEXT,
    LOSS_MISUSE,
    LOSS_HOOKS_UNBOUND, /* another library's hooks came first */
    LOSS_RECORDS,       /* of messages and the like: the trace's communication is incomplete */
    LOSS_UNWRAPPED_MPI, /* the program uses MPI, but not Furrow's wrappers */
    LOSS_GPU_RECORDS,
    LOSS_TASKS,
    LOSS_COUNT = 12 /* room for more */
};

struct journal_status {
    uint64_t log_size;            /* N.log is whole up to here */
    struct clock_point latest[2]; /* written in turn; `latest_index` names the whole one */
    uint32_t latest_index;
    uint32_t ending;
    int32_t ending_code;
    uint32_t ending_tid;
    uint64_t writer_gone;  /* set in a copy, by a reader that had proof */
    uint64_t end_ticks;    /* 0 until known; a copy of a live journal has the time of copying */
    uint64_t paused_ticks; /* a stopwatch */
    uint64_t trace_limit;  /* in bytes of OTF2 */
    uint32_t bound;
    int32_t write_errno;
    uint64_t stop_ticks; /* when the timeline was stopped, or 0 */
    uint64_t losses[LOSS_COUNT];
    uint64_t cpu_user_ns, cpu_system_ns, peak_bytes; /* 0 if unknown */
    uint64_t unused;
};

/* A stopwatch is one word, so that no kill can tear it: twice the sum of the finished intervals,
 * and while it runs, plus 1 and less twice the start. */
static inline uint64_t stopwatch_started(uint64_t stopwatch, uint64_t now)
{
    return stopwatch + 1 - 2 * now;
}

static inline uint64_t stopwatch_stopped(uint64_t stopwatch, uint64_t now)
{
    return stopwatch - 1 + 2 * now;
}

static inline bool stopwatch_runs(uint64_t stopwatch)
{
    return stopwatch & 1;
}

/* The sum so far. One that a damaged journal has made negative is 0. */
static inline uint64_t stopwatch_read(uint64_t stopwatch, uint64_t now)
{
    uint64_t doubled = stopwatch_runs(stopwatch) ? stopwatch_stopped(stopwatch, now) : stopwatch;
    return (int64_t)doubled < 0 ? 0 : doubled / 2;
}

/* The start of N.live. Offsets count from here. */
struct journal_header {
    struct journal_identity identity;
    struct journal_status status;
    uint64_t definitions_offset, definitions_size;
    uint64_t first_thread_offset;
};

/* A definition's id is its position in the list. Each is followed by `size` bytes, padded to 8. */
enum definition_kind {
    DEFINITION_MODULE,   /* struct journal_module, less the unused part of its path */
    DEFINITION_FUNCTION, /* struct journal_function */
    DEFINITION_REGION,   /* its name */
    DEFINITION_WRAPPED,  /* struct journal_wrapped, less the unused part of its name */
    DEFINITION_SITE,     /* struct journal_site */
    DEFINITION_TALLY,    /* struct journal_tally */
    DEFINITION_TIE,      /* struct journal_tie */

    DEFINITION_MEASURE, /* a byte of measure_flags; then its name, unit and why it is missing */
    DEFINITION_FORMULA, /* a byte; then its name, unit and text. Each text ends with a NUL. */

    DEFINITION_WORK, /* struct journal_work */

    DEFINITION_MUTING, /* struct journal_muting */

    /* Those who read these check their content. */
    DEFINITION_GPU,  /* see journal/gpu.h */
    DEFINITION_IO,   /* see journal/io.h */
    DEFINITION_HEAP, /* see journal/heap.h */
    DEFINITION_FACT, /* see journal/facts.h */

    DEFINITION_CONSTRUCT, /* these four: see journal/threads.h */
    DEFINITION_FORK,
    DEFINITION_JOIN,
    DEFINITION_SEAT,

    /* From here on the content means the same in every process, and holds no definition's id.
     * Finishing keeps one table for each kind, and takes equal content for the same thing. */
    DEFINITION_COUNTER = 32, /* its name */
    DEFINITION_GROUP,        /* these five: see journal/mpi.h */
    DEFINITION_COMMUNICATOR,
    DEFINITION_WINDOW,
    DEFINITION_FILE,
    DEFINITION_NAME,
    DEFINITION_KIND_END
};

/* A node of any other kind is a leaf, and holds two sums. */
static inline bool definition_is_call(enum definition_kind kind)
{
    return kind == DEFINITION_FUNCTION || kind == DEFINITION_REGION || kind == DEFINITION_WRAPPED ||
           kind == DEFINITION_SITE || kind == DEFINITION_WORK || kind == DEFINITION_CONSTRUCT ||
           kind == DEFINITION_FORK;
}

/* Whether the ranks of a job merge it, so that it is named only once. */
static inline bool definition_is_shared(enum definition_kind kind)
{
    return kind <= DEFINITION_SITE || kind == DEFINITION_FORMULA || kind == DEFINITION_CONSTRUCT ||
           kind >= DEFINITION_COUNTER;
}

struct journal_definition {
    uint32_t kind, size;
};

struct journal_module {
    uint8_t build_id_size;
    uint8_t build_id[63];
    char path[LIMIT_TEXT_BYTES];
};

#define NO_MODULE UINT64_MAX
#define UNNAMED_FUNCTION "%s+0x%" PRIx64 /* the last part of its module's path, and its offset */

struct journal_function {
    uint64_t module, offset;
};

struct journal_wrapped {
    uint8_t role;
    char name[LIMIT_TEXT_BYTES]; /* perhaps followed by a NUL and the mangled name */
};

/* A wrapped function as called from one place. Nodes and events name this, not the function. */
struct journal_site {
    struct journal_function caller; /* the return address */
    uint64_t wrapped;
};

enum measure_flags {
    MEASURE_IS_ESTIMATE = 1,
    MEASURE_IS_LATE = 2, /* it was not registered at the start, so its zeros may mean nothing */
};

/* A muted function whose calls take this long is recorded again. */
#define LONG_CALL_NS 4000U

enum muting_fact {
    MUTING_MUTED,       /* at some time: its calls are not all counted */
    MUTING_KEEP_RECORD, /* it has also been long, so what was recorded of it is not to be dropped */
};

struct journal_muting {
    uint32_t function, fact;
};

/* A call path of one of the process's threads. */
struct journal_origin {
    uint32_t thread, node;
};

/* Something that a device does, such as a kernel. What follows this is in journal/gpu.h. */
struct journal_work {
    uint64_t wrapped;
    struct journal_origin origin; /* that asked for it */
};

#define NO_RECEIVER UINT32_MAX

/* A node of this kind is no call: it counts its parent's messages, and in its stopwatch their
 * bytes. Size class c holds sizes from 2^(c-1) to 2^c - 1. */
struct journal_tally {
    uint32_t receiver, size_class;
};

#define NS_PER_TICK_SHIFT 48

/* Ties the process's ticks to the clock that its whole job shares. Two ties give the rate; one
 * alone brings its own. */
struct journal_tie {
    uint64_t ticks, unix_ns;
    uint64_t ns_per_tick; /* shifted left by NS_PER_TICK_SHIFT */
    uint64_t error_ns;    /* at this moment, at most */
};

static inline uint64_t rate_between(struct clock_point early, struct clock_point late)
{
    if (late.ticks <= early.ticks || late.ns <= early.ns)
        return (uint64_t)1 << NS_PER_TICK_SHIFT;
    return (uint64_t)(((__uint128_t)(late.ns - early.ns) << NS_PER_TICK_SHIFT) /
                      (late.ticks - early.ticks));
}

static inline size_t padded_to_8(size_t size)
{
    return (size + 7) & ~(size_t)7;
}

/* Every tree starts with two nodes that are not calls. Calls beyond the limits of the tree are
 * counted, but not timed, in children of NODE_OVERFLOW. */
enum { NODE_ROOT, NODE_OVERFLOW, NODE_FIRST_CALL };

/* A node of a DEFINITION_MEASURE sums that counter over its parent's calls, in its stopwatch. The
 * root's have the latest value in `calls`; in `ticks`, the first has MEASURES_FAILED if the thread
 * could count nothing, and any has MEASURE_LOST if that counter failed. */
#define MEASURES_FAILED 2
#define MEASURE_LOST 4

struct journal_node {
    uint64_t calls;
    uint64_t ticks; /* a stopwatch: it runs while the call is open */
    uint32_t parent, region;
};

enum thread_state { THREAD_UNUSED, THREAD_TRACING, THREAD_PROFILING };

struct journal_thread {
    uint64_t last_ticks;
    uint32_t used_words; /* of the buffer, while THREAD_TRACING */
    uint32_t kept_words; /* of the buffer, while THREAD_PROFILING */
    uint64_t sequence;   /* of the buffer, among all of this thread */
    uint64_t buffer_offset, nodes_offset, next_offset;
    uint32_t node_count;
    uint32_t state;
    uint32_t number, tid;
    uint64_t device;     /* 0 for a thread; for a lane of work, its device plus 1 */
    uint64_t cost_ticks; /* spent on slow paths */
    char name[16];
};

/* After the identity, N.log is a row of blocks, each followed by `size` bytes. */
enum block_kind {
    BLOCK_EVENTS = 1, /* `words` words of events; the flight recorder overwrites these */
    BLOCK_THREAD,     /* struct journal_thread, then its nodes */
};

struct journal_block {
    uint32_t kind, size;
    uint32_t thread, words;
    uint64_t sequence;
    uint64_t first_ticks;
    uint64_t checksum; /* of the bytes in use */
};

/* Fletcher's sums in several lanes, which is quick enough to run over every buffer. Start with
 * `sum` 0; to cover a second piece, pass in the sum of the first. */
uint64_t journal_checksum(uint64_t sum, const void *bytes, size_t size);

static inline uint64_t identity_checksum(const struct journal_identity *identity)
{
    return journal_checksum(0, identity, offsetof(struct journal_identity, checksum));
}

/* Fills in boot_id and host for the calling process. */
void journal_identify_host(struct journal_identity *identity);

#endif
