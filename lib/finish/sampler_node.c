/* What the monitor samples of a whole node, from the kernel's files. */
#include "finish/sampler.h"

#include "base/files.h"
#include "base/kernel.h"
#include "base/memory.h"

#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ZONES "/sys/class/powercap/intel-rapl:" /* AMD's too; intel-rapl-mmio repeats one */
#define INFINIBAND_WORD_BYTES 4

/* A running total: the sum of some files that each count up. */
struct meter {
    char *name;
    const char *unit;
    double scale, total;
    struct dial {
        char *path;
        uint64_t last;
        uint64_t range; /* at which it wraps around; 0 if a fall can only be a reset */
    } *dials;
    uint32_t dial_count;
};

static struct meter *meters;
static uint32_t meter_count;

static bool read_number(const char *path, uint64_t *number)
{
    char text[32], *end;
    read_small_file(path, text, sizeof text);
    *number = strtoull(text, &end, 10);
    return end != text;
}

/* Takes the path. A meter exists from its first dial on. */
static bool add_dial(const char *name, const char *unit, double scale, char *path, uint64_t range)
{
    struct dial dial = {path, .range = range};
    if (!read_number(path, &dial.last)) {
        free(path);
        return false;
    }
    struct meter *meter = meters;
    while (meter && meter < meters + meter_count && strcmp(meter->name, name) != 0)
        meter++;
    if (!meter || meter == meters + meter_count) {
        meter = APPEND(meters, meter_count);
        *meter = (struct meter){copy_text(name), unit, .scale = scale};
    }
    *APPEND(meter->dials, meter->dial_count) = dial;
    return true;
}

static void for_each_match(const char *pattern, void (*add)(const char *directory))
{
    glob_t found = {};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        add(found.gl_pathv[i]);
    globfree(&found);
}

static void add_interface(const char *directory)
{
    if (strcmp(basename(directory), "lo") == 0)
        return;
    add_dial("Network received", "B", 1, format_text("%s/statistics/rx_bytes", directory), 0);
    add_dial("Network sent", "B", 1, format_text("%s/statistics/tx_bytes", directory), 0);
}

/* Bonds, bridges and VLANs count the same bytes again. */
static void add_real_interface(const char *directory)
{
    if (file_exists(directory, "device"))
        add_interface(directory);
}

/* RDMA passes the kernel's network counters by. */
static void add_port(const char *directory)
{
    add_dial("InfiniBand received", "B", INFINIBAND_WORD_BYTES,
             format_text("%s/counters/port_rcv_data", directory), 0);
    add_dial("InfiniBand sent", "B", INFINIBAND_WORD_BYTES,
             format_text("%s/counters/port_xmit_data", directory), 0);
}

#define ZONE_NAME_SIZE 32

static void read_zone_name(const char *directory, size_t length, char name[ZONE_NAME_SIZE])
{
    char *path = format_text("%.*s/name", (int)length, directory);
    read_small_file(path, name, ZONE_NAME_SIZE);
    name[strcspn(name, "\n")] = '\0';
    free(path);
}

/* Zone 1:0 is one of zone 1's, and its name alone, such as dram, is that of every package's. */
static void add_zone(const char *directory)
{
    static bool has_explained;
    char outer[ZONE_NAME_SIZE], own[ZONE_NAME_SIZE];
    size_t outer_length = strlen(ZONES) + strcspn(directory + strlen(ZONES), ":");
    read_zone_name(directory, outer_length, outer);
    read_zone_name(directory, strlen(directory), own);
    char *name = format_text(directory[outer_length] ? "Energy %s %s" : "Energy %s", outer, own);
    char *range_path = format_text("%s/max_energy_range_uj", directory);
    uint64_t range;
    read_number(range_path, &range);
    errno = 0;
    if (!add_dial(name, "J", 1e-6, format_text("%s/energy_uj", directory), range) &&
        errno == EACCES && !has_explained) {
        sampler_note("The monitor has no energy: this user may not read " ZONES "*/energy_uj.");
        has_explained = true;
    }
    free(range_path);
    free(name);
}

void watch_node(void)
{
    for_each_match("/sys/class/net/*", add_real_interface);
    if (!meter_count) /* in a container, all are virtual */
        for_each_match("/sys/class/net/*", add_interface);
    for_each_match("/sys/class/infiniband/*/ports/*", add_port);
    for_each_match(ZONES "*", add_zone);
}

static void sample_meter(struct meter *meter)
{
    for (struct dial *dial = meter->dials; dial < meter->dials + meter->dial_count; dial++) {
        uint64_t now;
        if (!read_number(dial->path, &now))
            continue;
        uint64_t to_wrap = dial->range > dial->last ? dial->range - dial->last : 0;
        meter->total += (double)(now >= dial->last ? now - dial->last : to_wrap + now);
        dial->last = now;
    }
    sampler_put(meter->name, meter->unit, SERIES_TOTAL, meter->total * meter->scale);
}

/* The kernel's ticks are too coarse to be set against the clock, so busy ones are set against all.
 */
static void sample_cpu(void)
{
    enum { IDLE = 3, IO_WAIT, STOLEN = 7 };
    static struct {
        double busy, all, share, seconds;
        uint64_t ns;
    } last;
    char text[256], *next = text + strlen("cpu");
    if (read_small_file("/proc/stat", text, sizeof text) <= strlen("cpu"))
        return;
    double busy = 0, all = 0;
    for (int field = 0; field <= STOLEN; field++) {
        double ticks = (double)strtoull(next, &next, 10);
        all += ticks;
        busy += field == IDLE || field == IO_WAIT || field == STOLEN ? 0 : ticks;
    }
    uint64_t now = sampler_now_ns();
    if (last.ns && all > last.all)
        last.share = MIN(MAX((busy - last.busy) / (all - last.all), 0), 1);
    last.seconds += last.share * (double)(now - last.ns) / 1e9;
    last.busy = busy;
    last.all = all;
    last.ns = now;
    sampler_put("Node CPU use", "%", SERIES_SHARE, last.seconds);
}

static void sample_memory(void)
{
    char text[256];
    if (read_small_file("/proc/meminfo", text, sizeof text))
        sampler_put("Node memory", "B", SERIES_LEVEL,
                    1024 * ((double)number_after(text, "MemTotal:") -
                            (double)number_after(text, "MemAvailable:")));
}

void sample_node(void)
{
    sample_cpu();
    sample_memory();
    for (uint32_t i = 0; i < meter_count; i++)
        sample_meter(&meters[i]);
}
