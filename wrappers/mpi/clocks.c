/* Ranks that read the same ticks form a domain, and its first rank leads it. The leaders form a
 * tree, in which each asks its parent for the time. A leader then hands its tie to its domain,
 * whose events so keep their exact order. */
#include "clocks.h"

#include "map.h"
#include "team.h"

#include <stdlib.h>
#include <sys/param.h>

enum { FAN_OUT = 32, ROUNDS = 24 };

#define NOT_RECORDING 0

/* This rank's place. Only a leader keeps the list of domains. */
static uint64_t *domains;
static uint32_t leader, parent, children[FAN_OUT], child_count;
static bool takes_part;

struct answer {
    uint64_t unix_ns, error_ns;
};

/* Leader number n has the children n * FAN_OUT + 1 and following. */
static void plan_tree(void)
{
    struct map seen = {};
    uint32_t *leaders = calloc(team.ranks, sizeof *leaders);
    uint64_t count = 0, own = 0;
    for (uint32_t rank = 0; leaders && rank < team.ranks; rank++) {
        if (domains[rank] == NOT_RECORDING || map_get(&seen, domains[rank]))
            continue;
        map_put(&seen, domains[rank], &seen);
        own = rank == team.rank ? count : own;
        leaders[count++] = rank;
    }
    parent = own ? leaders[(own - 1) / FAN_OUT] : team.rank;
    for (uint64_t n = own * FAN_OUT + 1; n < count && child_count < FAN_OUT; n++)
        children[child_count++] = leaders[n];
    free(leaders);
    free(seen.slots);
}

void clocks_plan(void)
{
    uint64_t domain = NOT_RECORDING;
    takes_part = furrow_wrapper_is_recording();
    if (takes_part)
        furrow_wrapper_own_tie(&domain);
    domains = team_gather(domain | takes_part);
    while (domains[leader] != domains[team.rank])
        leader++;
    if (takes_part && leader == team.rank) {
        plan_tree();
    } else {
        free(domains);
        domains = NULL;
    }
}

static uint64_t ticks_to_ns(const struct journal_tie *tie, uint64_t ticks)
{
    return (uint64_t)((__uint128_t)ticks * tie->ns_per_tick >> NS_PER_TICK_SHIFT);
}

static uint64_t time_at(const struct journal_tie *tie, uint64_t ticks)
{
    return tie->unix_ns + ticks_to_ns(tie, ticks - tie->ticks);
}

/* The answer was read somewhere within the round trip, so its middle is off by half of that at
 * most. The whole is stored: then the larger error of two ranks bounds their difference. */
static struct journal_tie ask_parent(void)
{
    struct journal_tie best = furrow_wrapper_own_tie(NULL);
    best.error_ns = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        struct answer answer = {};
        uint64_t asked = furrow_wrapper_now();
        team.send(parent, &answer, sizeof answer);
        team.receive(parent, &answer, sizeof answer);
        uint64_t trip = furrow_wrapper_now() - asked;
        uint64_t error = answer.error_ns + ticks_to_ns(&best, trip) + 1;
        if (error < best.error_ns)
            best = (struct journal_tie){asked + trip / 2, answer.unix_ns, best.ns_per_tick, error};
    }
    return best;
}

/* The root's clock is right by definition. That of any other has drifted since it asked. */
static void answer_child(uint32_t child, struct journal_tie tie)
{
    bool is_root = parent == team.rank;
    team.next_size(child);
    if (is_root)
        tie = furrow_wrapper_own_tie(NULL);
    for (int round = 0; round < ROUNDS; round++) {
        struct answer answer;
        team.receive(child, &answer, sizeof answer);
        answer.unix_ns = time_at(&tie, furrow_wrapper_now());
        uint64_t age = is_root ? 0 : answer.unix_ns - tie.unix_ns;
        answer.error_ns = tie.error_ns + 2 * age * WORST_DRIFT_PPM / 1000000;
        team.send(child, &answer, sizeof answer);
    }
}

/* A drift that the errors could explain is taken for none: over a short run, correcting it
 * would stretch every duration. */
static struct journal_tie without_false_drift(struct journal_tie tie)
{
    static struct journal_tie first;
    if (!first.ticks)
        return first = tie;
    uint64_t expected = first.unix_ns + ticks_to_ns(&tie, tie.ticks - first.ticks);
    uint64_t drift = MAX(expected, tie.unix_ns) - MIN(expected, tie.unix_ns);
    if (2 * drift < first.error_ns + tie.error_ns) {
        tie.unix_ns = expected;
        tie.error_ns += 2 * drift;
    }
    return tie;
}

static struct journal_tie lead(void)
{
    struct journal_tie tie = parent == team.rank ? furrow_wrapper_own_tie(NULL) : ask_parent();
    for (uint32_t i = 0; i < child_count; i++)
        answer_child(children[i], tie);
    tie = without_false_drift(tie);
    for (uint32_t rank = team.rank + 1; rank < team.ranks; rank++)
        if (domains[rank] == domains[team.rank])
            team.send(rank, &tie, sizeof tie);
    return tie;
}

void clocks_align(void)
{
    struct journal_tie tie;
    if (!takes_part || team.ranks == 1)
        return;
    if (leader == team.rank)
        tie = lead();
    else
        team.receive(leader, &tie, sizeof tie);
    furrow_wrapper_define(DEFINITION_TIE, &tie, sizeof tie);
}
