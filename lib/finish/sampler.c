#include "finish/sampler.h"

#include "base/hash.h"
#include "base/keys.h"
#include "base/memory.h"
#include "journal/samples.h"
#include "journal/snapshot.h"

#include <linux/futex.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#define GPU_NAP_NS 5000000U
#define LONGEST_NAP_NS 500000000U /* between two looks at whether the program is still there */
#define SHORTEST_INTERVAL_NS 1000000U
#define LONGEST_INTERVAL_NS ((uint64_t)86400 * NS_PER_SECOND)

/* Each time that the samples have taken this part of the timeline's limit, fewer are kept. */
#define PARTS_OF_LIMIT 128U

static struct {
    FILE *out;
    int live;
    const struct journal_header *header; /* the program's own, as it changes */
    struct journal_identity identity;
    struct keys series;
    struct clock_point now;
    bool is_keeping, is_of_node; /* the values that are being put */
    uint64_t kept_bytes;         /* since the stride last grew */
    uint64_t stride;
    int claim;
    struct sockaddr_un node_name;
    bool has_node, awaits_gpus;
} sampler;

static void put_record(enum sample_type type, uint32_t series, double value,
                       const struct sample_text *text)
{
    struct sample sample = {0, type, (uint16_t)series, sampler.now, value};
    sample.checksum = sample_checksum(sample, text);
    fwrite(&sample, sizeof sample, 1, sampler.out);
    if (text)
        fwrite(text, sizeof *text, 1, sampler.out);
}

void sampler_put(const char *name, const char *unit, enum series_mode mode, double value)
{
    if (!sampler.is_keeping)
        return;
    uint32_t known = sampler.series.count, series = keys_add(&sampler.series, name, strlen(name));
    if (series == known) {
        struct sample_text about = {.mode = mode, .is_of_node = sampler.is_of_node};
        snprintf(about.unit, sizeof about.unit, "%s", unit);
        snprintf(about.text, sizeof about.text, "%s", name);
        put_record(SAMPLE_SERIES, series, 0, &about);
    }
    put_record(SAMPLE_VALUE, series, value, NULL);
    sampler.kept_bytes += sizeof(struct sample);
}

uint64_t sampler_now_ns(void)
{
    return sampler.now.ns;
}

void sampler_note(const char *sentence)
{
    struct sample_text note = {};
    snprintf(note.text, sizeof note.text, "%s", sentence);
    put_record(SAMPLE_NOTE, 0, 0, &note);
}

uint64_t number_after(const char *text, const char *label)
{
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

static void begin_values(bool is_of_node)
{
    sampler.is_of_node = is_of_node;
    sampler.now =
        (struct clock_point){clock_ticks(sampler.identity.clock_kind), clock_ns(CLOCK_MONOTONIC)};
}

/* One process of a run samples its node: the one that holds a name, which the kernel keeps for
 * this host alone and frees with its holder. Then another takes over. Nobody can connect to it. */
static void name_node(const char *directory)
{
    sampler.claim = socket(AF_UNIX, SOCK_STREAM, 0);
    sampler.node_name.sun_family = AF_UNIX;
    snprintf(sampler.node_name.sun_path + 1, sizeof sampler.node_name.sun_path - 1,
             "furrow-monitor-%" PRIx64, hash_bytes(directory, strlen(directory)));
}

static void try_to_take_node(void)
{
    if (sampler.has_node ||
        bind(sampler.claim, (struct sockaddr *)&sampler.node_name, sizeof sampler.node_name) != 0)
        return;
    sampler.has_node = sampler.awaits_gpus = sampler.is_keeping = true;
    watch_node();
    begin_values(true);
    sample_node();
    watch_gpus();
}

/* Their totals count from now, however long the interval is. */
static void try_first_gpu_sample(void)
{
    if (!sampler.awaits_gpus || gpus_are_starting())
        return;
    sampler.awaits_gpus = false;
    sampler.is_keeping = true;
    begin_values(true);
    sample_gpus();
}

/* What is not kept is still read, as the kernel's counters wrap around. */
static void take_samples(bool is_keeping)
{
    sampler.is_keeping = is_keeping;
    begin_values(false);
    sample_process();
    if (sampler.has_node) {
        sampler.is_of_node = true;
        sample_node();
        sample_gpus();
    }
}

/* So the file grows with the logarithm of the time. */
static void keep_within_limit(uint64_t interval_ns)
{
    if (sampler.kept_bytes < sampler.header->status.trace_limit / PARTS_OF_LIMIT ||
        sampler.stride * interval_ns >= LONGEST_INTERVAL_NS)
        return;
    if (sampler.stride == 1)
        sampler_note("The monitor has kept ever fewer samples, to stay within the timeline's size "
                     "limit. Its totals are whole.");
    sampler.stride *= 2;
    sampler.kept_bytes = 0;
}

/* The program's lock ends when it is killed or execs. If its journal moves, it gets another
 * monitor. */
static bool program_is_lost(void)
{
    return flock(sampler.live, LOCK_SH | LOCK_NB) == 0 ||
           OBSERVE(sampler.header->identity.checksum) != sampler.identity.checksum;
}

static bool program_has_ended(void)
{
    return OBSERVE(sampler.header->status.ending) != JOURNAL_UNENDED;
}

static void sleep_until(uint64_t deadline_ns)
{
    for (uint64_t now; (now = clock_ns(CLOCK_MONOTONIC)) < deadline_ns && !program_has_ended() &&
                       !program_is_lost();) {
        try_to_take_node();
        try_first_gpu_sample();
        fflush(sampler.out);
        uint64_t nap_ns = MIN(deadline_ns - now, sampler.awaits_gpus ? GPU_NAP_NS : LONGEST_NAP_NS);
        syscall(SYS_futex, &sampler.header->status.ending, FUTEX_WAIT, JOURNAL_UNENDED,
                &(struct timespec){.tv_nsec = (long)nap_ns});
    }
}

static void follow_program(uint64_t interval_ns)
{
    uint64_t start_ns = sampler.now.ns;
    try_to_take_node();
    for (uint64_t round = 1;; round++) {
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        sleep_until(now + interval_ns - (now - start_ns) % interval_ns);
        bool is_last = program_has_ended();
        if (program_is_lost())
            return;
        take_samples(is_last || round % sampler.stride == 0);
        if (is_last)
            break;
        keep_within_limit(interval_ns);
    }
    put_record(SAMPLE_END, 0, 0, NULL);
    fflush(sampler.out);
}

static bool open_files(const char *journal, uint32_t number, struct error *error)
{
    int log = log_open(journal, number, &sampler.identity, error);
    if (log < 0)
        return false;
    sampler.live = live_open(journal, &sampler.identity, &(enum writer_state){});
    sampler.header = mmap(NULL, sizeof *sampler.header, PROT_READ, MAP_SHARED, sampler.live, 0);
    if (sampler.header == MAP_FAILED)
        return fail(error, "the monitor cannot read the journal in %s: %m", journal);
    watch_process((pid_t)sampler.identity.pid, log, sampler.live);
    /* The monitor of a program that has exec'd this one may still be writing to its own. */
    char *path = format_text(JOURNAL_SAMPLES_NAME, journal, number);
    unlink(path);
    sampler.out = fopen(path, "wx");
    bool is_open = sampler.out || fail(error, "the monitor cannot write %s: %m", path);
    free(path);
    return is_open;
}

bool sampler_run(const char *directory, uint32_t number, uint64_t interval_ns, struct error *error)
{
    char *journal = format_text("%s/" RESULT_JOURNAL, directory);
    bool is_open = open_files(journal, number, error);
    free(journal);
    if (!is_open)
        return false;
    name_node(directory);
    sampler.stride = 1;
    sampler.now = sampler.identity.start;
    put_record(SAMPLE_START, 0, 0, NULL);
    /* The child writes it: what this process writes would count as the program's. */
    take_samples(true);
    /* It must hold none of the program's pipes, nor fall to a signal for the program's group. */
    if (daemon(false, false) != 0)
        return fail(error, "cannot start the monitor: %m");
    prctl(PR_SET_NAME, "furrow-monitor");
    follow_program(MIN(MAX(interval_ns, SHORTEST_INTERVAL_NS), LONGEST_INTERVAL_NS));
    _exit(EXIT_FINE); /* NVML may still be starting */
}
