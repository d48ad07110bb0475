#include "origins.h"

/* A prime, as the ids that are kept often come at a fixed stride. */
#define SETS 65521U
#define WAYS 4U
#define BEING_WRITTEN UINT32_MAX

static alignas(64) struct entry {
    uint32_t correlation; /* 0 if there is none */
    uint32_t thread, node, wait_node;
} sets[SETS][WAYS];

/* Ids wrap around, so age is a difference. */
static uint32_t age_of(uint32_t held, uint32_t newest)
{
    if (held == BEING_WRITTEN)
        return 0;
    return held ? newest - held : UINT32_MAX;
}

static struct entry *claim_oldest(uint32_t correlation)
{
    struct entry *set = sets[correlation % SETS];
    struct entry *oldest = set;
    uint32_t held = OBSERVE(oldest->correlation);
    for (struct entry *entry = set + 1; entry < set + WAYS; entry++) {
        uint32_t other = OBSERVE(entry->correlation);
        if (age_of(other, correlation) > age_of(held, correlation)) {
            oldest = entry;
            held = other;
        }
    }
    return held != BEING_WRITTEN &&
                   __atomic_compare_exchange_n(&oldest->correlation, &held, BEING_WRITTEN, false,
                                               __ATOMIC_ACQ_REL, __ATOMIC_RELAXED)
               ? oldest
               : NULL;
}

void origins_put(uint32_t correlation, const struct origin *origin)
{
    struct entry *entry = claim_oldest(correlation);
    if (!entry)
        return;
    PUBLISH(entry->thread, origin->call.thread);
    PUBLISH(entry->node, origin->call.node);
    PUBLISH(entry->wait_node, origin->wait_node);
    PUBLISH(entry->correlation, correlation == BEING_WRITTEN ? 0 : correlation);
}

struct origin origins_get(uint32_t correlation)
{
    const struct entry *set = sets[correlation % SETS];
    bool is_valid = correlation && correlation != BEING_WRITTEN;
    for (const struct entry *entry = set; is_valid && entry < set + WAYS; entry++) {
        if (OBSERVE(entry->correlation) != correlation)
            continue;
        struct origin origin = {{OBSERVE(entry->thread), OBSERVE(entry->node)},
                                OBSERVE(entry->wait_node)};
        if (OBSERVE(entry->correlation) == correlation)
            return origin;
    }
    return (struct origin){};
}
