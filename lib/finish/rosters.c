/* From the changes of seats to the members of each team. */
#include "base/memory.h"
#include "finish/threads.h"

#include <stdlib.h>

static int by_team_and_use(const void *left, const void *right)
{
    const struct journal_seat *a = left, *b = right;
    return a->team != b->team ? (a->team > b->team) - (a->team < b->team)
                              : (a->use > b->use) - (a->use < b->use);
}

static struct journal_seat *sorted_seats(const struct journal *journal, uint32_t *count)
{
    struct journal_seat *seats = NULL;
    for (uint32_t id = 0; id < journal->definition_count; id++)
        if (journal->definitions[id]->kind == DEFINITION_SEAT)
            *APPEND(seats, *count) =
                *(const struct journal_seat *)definition_content(journal->definitions[id]);
    if (seats)
        qsort(seats, *count, sizeof *seats, by_team_and_use);
    return seats;
}

/* `threads` are positions in the process, or NO_ID for a member that never arrived. */
static uint32_t add_entry(struct conversion *conversion, OTF2_Paradigm paradigm,
                          const uint32_t *threads, uint32_t count)
{
    uint64_t *entry = allocate(count + 1, sizeof *entry);
    size_t length = 0;
    entry[length++] = paradigm;
    for (uint32_t i = 0; i < count; i++)
        if (threads[i] != NO_ID)
            entry[length++] = conversion->process->threads[threads[i]].location;
    uint32_t position =
        keys_add(&conversion->part->tables[TABLE_TEAMS], entry, length * sizeof *entry);
    free(entry);
    return position;
}

/* Returns the first seat of the next team. */
static const struct journal_seat *follow_team(struct conversion *conversion,
                                              const struct journal_seat *first,
                                              const struct journal_seat *end)
{
    const struct journal *journal = conversion->journal;
    struct rosters *rosters = &conversion->rosters;
    uint32_t *holders = NULL, holder_count = 0;
    const struct journal_seat *seat = first;
    for (; seat < end && seat->team == first->team; seat++) {
        const struct journal_thread_view *thread = journal_find_thread(journal, seat->thread);
        while (holder_count < seat->size && holder_count < journal->thread_count)
            *APPEND(holders, holder_count) = NO_ID;
        if (thread && seat->index < holder_count)
            holders[seat->index] = (uint32_t)(thread - journal->threads);
        if (seat + 1 == end || by_team_and_use(seat, seat + 1) != 0)
            *APPEND(rosters->list, rosters->count) =
                (struct roster){seat->team, seat->use,
                                add_entry(conversion, OTF2_PARADIGM_OPENMP, holders,
                                          seat->size < holder_count ? seat->size : holder_count)};
    }
    free(holders);
    return seat;
}

static uint32_t add_all_threads(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    uint32_t *threads = allocate(journal->thread_count, sizeof *threads);
    for (uint32_t i = 0; i < journal->thread_count; i++)
        threads[i] = journal->threads[i].about.device ? NO_ID : i;
    uint32_t entry = add_entry(conversion, OTF2_PARADIGM_PTHREAD, threads, journal->thread_count);
    free(threads);
    return entry;
}

void find_rosters(struct conversion *conversion)
{
    uint32_t count = 0;
    struct journal_seat *seats = sorted_seats(conversion->journal, &count);
    for (const struct journal_seat *next = seats; count && next < seats + count;)
        next = follow_team(conversion, next, seats + count);
    free(seats);
    conversion->rosters.all_threads = profile_has_role(&conversion->part->profile, role_is_pthread)
                                          ? add_all_threads(conversion)
                                          : NO_ID;
}

uint32_t roster_of(const struct rosters *rosters, uint32_t team, uint32_t use)
{
    uint32_t after = 0;
    for (uint32_t end = rosters->count; after < end;) {
        uint32_t middle = after + (end - after) / 2;
        const struct roster *it = &rosters->list[middle];
        if (it->team < team || (it->team == team && it->first_use <= use))
            after = middle + 1;
        else
            end = middle;
    }
    return after && rosters->list[after - 1].team == team ? rosters->list[after - 1].entry : NO_ID;
}
