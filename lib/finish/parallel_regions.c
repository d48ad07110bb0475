/* Each thread's work and waiting in each parallel region. */
#include "base/memory.h"
#include "finish/threads.h"
#include "journal/gpu.h"

#include <stdlib.h>
#include <sys/param.h>

struct gatherer {
    struct conversion *conversion;
    const struct journal_thread_view *from;
    const struct profile_thread *thread;
    uint32_t position; /* among the process's threads, less its streams */
    uint32_t seat;     /* as a worker */
    struct keys rows;
};

static enum region_role role_at(const struct gatherer *it, uint32_t path)
{
    return it->conversion->part->profile.regions[it->thread->nodes[path].region].role;
}

static struct openmp_part *part_for(struct gatherer *it, uint32_t path, bool is_nested)
{
    struct profile_openmp *openmp = &it->conversion->process->openmp;
    const uint32_t key[] = {it->position, it->thread->nodes[path].region, is_nested};
    uint32_t row = keys_add(&it->rows, key, sizeof key);
    if (row == openmp->part_count)
        *APPEND(openmp->parts, openmp->part_count) =
            (struct openmp_part){key[1], it->position, .is_nested = is_nested};
    return &openmp->parts[row];
}

/* By path: the parallel region that it lies in, not counting itself. For the caller to free. */
static uint32_t *find_enclosing(const struct gatherer *it)
{
    uint32_t *enclosing = allocate(it->thread->node_count, sizeof *enclosing);
    for (uint32_t i = 0; i < it->thread->node_count; i++) {
        uint32_t parent = it->thread->nodes[i].parent;
        enclosing[i] = parent == PROFILE_NO_NODE || role_at(it, parent) == ROLE_OMP_PARALLEL
                           ? parent
                           : enclosing[parent];
    }
    return enclosing;
}

/* The journal's nodes tell a master from a worker, and leave out the copied paths. */
static void add_times(struct gatherer *it, const uint32_t *places, const uint32_t *enclosing)
{
    const struct journal *journal = it->conversion->journal;
    for (uint32_t i = NODE_FIRST_CALL; i < it->from->about.node_count; i++) {
        const struct journal_node *node = &it->from->nodes[i];
        uint32_t region = it->conversion->region_ids[node->region];
        if (region == NO_ID || node->parent == NODE_OVERFLOW ||
            it->conversion->part->profile.regions[region].role != ROLE_OMP_PARALLEL)
            continue;
        struct openmp_part *part = part_for(it, places[i], enclosing[places[i]] != PROFILE_NO_NODE);
        uint64_t ns = journal_stopwatch_ns(journal, node->ticks);
        bool is_master = journal->definitions[node->region]->kind != DEFINITION_FORK;
        part->calls += node->calls;
        part->total_ns += ns;
        part->forks += is_master ? node->calls : 0;
        part->forked_ns += is_master ? ns : 0;
        part->seat = is_master ? part->seat : it->seat;
    }
}

static void add_waiting(struct gatherer *it, const uint32_t *enclosing)
{
    const struct profile_node *nodes = it->thread->nodes;
    uint64_t *in_children = allocate(it->thread->node_count, sizeof *in_children);
    for (uint32_t i = it->thread->node_count; i-- > 0;) {
        if (nodes[i].parent != PROFILE_NO_NODE)
            in_children[nodes[i].parent] += nodes[i].total_ns;
        uint64_t self_ns = nodes[i].total_ns - in_children[i];
        if (!self_ns || !role_is_openmp_wait(role_at(it, i)) || enclosing[i] == PROFILE_NO_NODE)
            continue;
        struct openmp_part *part =
            part_for(it, enclosing[i], enclosing[enclosing[i]] != PROFILE_NO_NODE);
        part->waiting_ns = MIN(part->waiting_ns + self_ns, part->total_ns);
    }
    free(in_children);
}

/* By thread. A worker seldom changes its seat; then the last counts. For the caller to free. */
static uint32_t *find_seats(const struct journal *journal)
{
    uint32_t *seats = allocate(journal->thread_count, sizeof *seats);
    for (uint32_t id = 0; id < journal->definition_count; id++) {
        if (journal->definitions[id]->kind != DEFINITION_SEAT)
            continue;
        const struct journal_seat *seat = definition_content(journal->definitions[id]);
        const struct journal_thread_view *thread = journal_find_thread(journal, seat->thread);
        if (thread && seat->index)
            seats[thread - journal->threads] = seat->index;
    }
    return seats;
}

void convert_parallel_regions(struct conversion *conversion)
{
    struct gatherer it = {.conversion = conversion};
    bool has_any = profile_has_role(&conversion->part->profile, role_is_openmp);
    uint32_t *seats = find_seats(conversion->journal);
    for (uint32_t t = 0; has_any && t < conversion->journal->thread_count; t++) {
        it.from = &conversion->journal->threads[t];
        it.thread = &conversion->process->threads[t];
        if (is_stream(&it.from->about))
            continue;
        it.seat = seats[t];
        uint32_t *enclosing = find_enclosing(&it);
        add_times(&it, conversion->places[t], enclosing);
        add_waiting(&it, enclosing);
        free(enclosing);
        it.position++;
    }
    free(seats);
    keys_free(&it.rows);
}
