/* From a journal's ticks to time. */
#include "journal/reader.h"

#include <string.h>
#include <sys/param.h>

#define YEAR_NS ((uint64_t)365 * 86400 * NS_PER_SECOND)
#define SLOWEST_RATE ((uint64_t)1000 << NS_PER_TICK_SHIFT)

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* The line through the job's first and last tie. With one tie, drift goes uncorrected. */
static void follow_ties(struct journal *journal)
{
    struct journal_tie last = {};
    unsigned count = 0;
    for (uint32_t id = 0; id < journal->definition_count; id++) {
        if (journal->definitions[id]->kind != DEFINITION_TIE)
            continue;
        memcpy(&last, definition_content(journal->definitions[id]), sizeof last);
        if (count++ == 0)
            journal->tie = last;
        journal->clock_error_ns = MAX(journal->clock_error_ns, last.error_ns);
    }
    if (count > 1)
        journal->tie.ns_per_tick =
            rate_between((struct clock_point){journal->tie.ticks, journal->tie.unix_ns},
                         (struct clock_point){last.ticks, last.unix_ns});
    else if (journal->clock_error_ns)
        journal->clock_error_ns +=
            journal_duration_ns(journal, distance(journal->end_ticks, last.ticks)) / 1000000 *
            WORST_DRIFT_PPM;
}

static bool time_makes_sense(const struct journal *journal)
{
    uint64_t start = journal->identity->start.ticks;
    uint64_t reach =
        MAX(distance(start, journal->tie.ticks), distance(journal->end_ticks, journal->tie.ticks));
    return journal->tie.ns_per_tick && journal->tie.ns_per_tick <= SLOWEST_RATE &&
           reach < INT64_MAX / 2 &&
           ((__uint128_t)reach * journal->tie.ns_per_tick >> NS_PER_TICK_SHIFT) < 10 * YEAR_NS &&
           journal->tie.unix_ns < 200 * YEAR_NS &&
           journal_time(journal, start) <= journal_time(journal, journal->end_ticks);
}

void journal_settle_time(struct journal *journal)
{
    struct clock_point start = journal->identity->start;
    struct clock_point latest = journal->status->latest[journal->status->latest_index & 1];
    journal->end_ticks = MAX(MAX(start.ticks, latest.ticks), journal->status->end_ticks);
    for (uint32_t i = 0; i < journal->thread_count; i++)
        journal->end_ticks = MAX(journal->end_ticks, journal->threads[i].about.last_ticks);
    const struct journal_tie own = {start.ticks, journal->identity->start_unix_ns,
                                    rate_between(start, latest), 0};
    journal->tie = own;
    follow_ties(journal);
    if (time_makes_sense(journal))
        return;
    journal->damaged = true;
    journal->tie = own;
    journal->end_ticks = MAX(start.ticks, latest.ticks);
    if (!time_makes_sense(journal)) {
        journal->tie = (struct journal_tie){start.ticks, 0, (uint64_t)1 << NS_PER_TICK_SHIFT, 0};
        journal->end_ticks = start.ticks;
    }
}

uint64_t journal_stopwatch_ns(const struct journal *journal, uint64_t stopwatch)
{
    uint64_t lifetime = journal->end_ticks - journal->identity->start.ticks;
    return journal_duration_ns(journal,
                               MIN(stopwatch_read(stopwatch, journal->end_ticks), lifetime));
}
