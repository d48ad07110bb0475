#include "runtime/identity.h"

#include "base/kernel.h"
#include "runtime/process.h"

#include <string.h>
#include <unistd.h>

/* The kernel keeps the CPU's counter as its clock only while that is steady and equal on all
 * cores. */
static enum clock_kind choose_clock(void)
{
    char source[64];
    if (!settings.cpu_clock)
        return CLOCK_KIND_MONOTONIC;
    read_small_file("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
                    sizeof source);
    return strcmp(source, CPU_CLOCK_SOURCE "\n") == 0 ? CLOCK_KIND_CPU : CLOCK_KIND_MONOTONIC;
}

/* The narrowest of a few tries, as the thread may be interrupted between the readings. */
struct clock_point clock_point_now(enum clock_kind kind)
{
    struct clock_point best = {};
    uint64_t narrowest = UINT64_MAX;
    for (int try = 0; try < 3; try++) {
        uint64_t before = clock_ticks(kind);
        uint64_t ns = clock_ns(CLOCK_MONOTONIC);
        uint64_t width = clock_ticks(kind) - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct clock_point){kind == CLOCK_KIND_CPU ? before + width / 2 : ns, ns};
        }
    }
    return best;
}

static uint32_t measure_clock_cost_ps(enum clock_kind kind)
{
    enum { ROUNDS = 3, READINGS = 200 };
    uint64_t quickest = UINT32_MAX / 1000;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t start = clock_ns(CLOCK_MONOTONIC);
        for (int i = 0; i < READINGS; i++)
            clock_ticks(kind);
        uint64_t spent = clock_ns(CLOCK_MONOTONIC) - start;
        quickest = spent < quickest ? spent : quickest;
    }
    return (uint32_t)(quickest * 1000 / READINGS);
}

static void read_command(char *command, size_t size)
{
    size_t length = read_small_file("/proc/self/cmdline", command, size);
    for (size_t i = 0; i + 1 < length; i++)
        if (!command[i])
            command[i] = ' ';
}

void identity_describe(struct journal_identity *identity)
{
    *identity = (struct journal_identity){
        .magic = JOURNAL_MAGIC,
        .version = JOURNAL_VERSION,
        .pid = (uint32_t)getpid(),
        .clock_kind = choose_clock(),
        .trace = settings.trace,
        .keeps_last = settings.trace_last != 0,
        .delay_ns = settings.trace_delay,
        .duration_ns = settings.trace_duration,
    };
    identity->start = clock_point_now(identity->clock_kind);
    identity->start_unix_ns =
        clock_ns(CLOCK_REALTIME) - clock_ns(CLOCK_MONOTONIC) + identity->start.ns;
    identity->clock_cost_ps = measure_clock_cost_ps(identity->clock_kind);
    journal_identify_host(identity);
    read_command(identity->command, sizeof identity->command);
}
