/* Walks back in time along what kept a thread from going on sooner: its own work, or, where it
 * waited, the work of the thread that it waited for. */
#include "analysis/model.h"
#include "base/hash.h"
#include "base/memory.h"
#include "trace/progress.h"

#include <stdlib.h>
#include <sys/param.h>

/* The cause of a loss is found from this many of its waits, and more for each location. */
#define SAMPLES 1000
#define SAMPLES_A_LOCATION 4

/* How many communicating calls back two paths are compared, if they do not meet before. */
#define MOST_CALLS 512

struct cursor {
    uint32_t location;
    uint64_t next; /* the steps before this one are still to come */
    uint64_t ns;
};

/* A step's work, without its waiting. */
struct stretch {
    uint32_t node, location;
    uint64_t ns;
    bool is_call;
};

static struct cursor cursor_before(struct model *model, uint32_t location, uint64_t step)
{
    return (struct cursor){location, step, step_at(model, location, step).start_ns};
}

/* Wrong clocks can link waits in a circle. With `reached`, the lowest step so far of each
 * location, no step is taken twice. */
static struct stretch step_back(struct model *model, struct cursor *cursor, uint64_t *reached)
{
    uint32_t location = cursor->location;
    struct step step = step_at(model, location, --cursor->next);
    if (reached)
        reached[location] = cursor->next;
    uint64_t wait_ns = sure_wait(model, location, &step);
    cursor->ns = step.start_ns;
    if (wait_ns && (!reached || step.partner_step <= reached[step.partner]))
        *cursor = cursor_before(model, step.partner, step.partner_step);
    return (struct stretch){model->strands[location].merged[step.node], location, step.ns - wait_ns,
                            step.is_call};
}

static void add_part(struct model *model, const struct tally *path, const struct sum *sum,
                     struct analysis *analysis)
{
    uint64_t *by_location = allocate(model->trace.location_count, sizeof *by_location);
    for (uint32_t i = 0; i < path->count; i++)
        if (path->sums[i].what == sum->what)
            by_location[path->sums[i].where] = path->sums[i].ns;
    struct path_part *part = APPEND(analysis->path, analysis->path_count);
    part->ns = sum->ns;
    part->mean_ns = model->tree.nodes[sum->what].total_ns / MAX(analysis->threads, 1);
    describe_place(model, sum->what, by_location, &part->place);
    free(by_location);
}

static void walk_from_the_end(struct model *model, struct tally *path)
{
    uint64_t *reached = allocate(model->trace.location_count, sizeof *reached);
    struct cursor cursor = {};
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        const struct strand *strand = &model->strands[i];
        reached[i] = strand->steps.count;
        if (strand->is_worker && model->trace.locations[i].leader == i &&
            strand->last_ns > cursor.ns)
            cursor = (struct cursor){i, strand->steps.count, strand->last_ns};
    }
    progress_begin("following the critical path", 0);
    for (uint64_t done = 1; cursor.next; done++) {
        struct stretch stretch = step_back(model, &cursor, reached);
        tally_add(path, stretch.node, stretch.location, stretch.ns);
        if (done % PROGRESS_BATCH == 0)
            progress_add(PROGRESS_BATCH);
    }
    free(reached);
}

void find_critical_path(struct model *model, uint32_t top, struct analysis *analysis)
{
    struct tally path = {}, by_node = {};
    walk_from_the_end(model, &path);
    uint64_t *node_ns = allocate(model->tree.count, sizeof *node_ns);
    for (uint32_t i = 0; i < path.count; i++) {
        node_ns[path.sums[i].what] += path.sums[i].ns;
        analysis->path_ns += path.sums[i].ns;
    }
    for (uint32_t node = 0; node < model->tree.count; node++)
        if (node_ns[node] > analysis->path_ns / 100)
            tally_add(&by_node, node, 0, node_ns[node]);
    tally_rank(&by_node);
    for (uint32_t i = 0; i < MIN(by_node.count, top); i++)
        add_part(model, &path, &by_node.sums[i], analysis);
    free(node_ns);
    tally_free(&path);
    tally_free(&by_node);
}

/* The two paths lead up to a wait, one for the thread that came late and one for the thread that
 * waited. Since they parted, the first has taken longer by just that wait. */
static void compare_paths(struct model *model, struct cursor late, struct cursor early,
                          struct tally *late_work, struct tally *balance)
{
    enum { LATE, EARLY };
    for (uint32_t calls = 0; calls < MOST_CALLS && (late.next || early.next);) {
        if (late.location == early.location && late.next == early.next)
            break;
        bool is_late = !early.next || (late.next && late.ns >= early.ns);
        struct stretch stretch = step_back(model, is_late ? &late : &early, NULL);
        calls += stretch.is_call;
        tally_add(balance, stretch.node, is_late ? LATE : EARLY, stretch.ns);
        if (is_late)
            tally_add(late_work, stretch.node, stretch.location, stretch.ns);
    }
    /* What remains of the late path's work is what the early one did not do as well. */
    for (struct sum *work = late_work->sums; work < late_work->sums + late_work->count; work++) {
        uint64_t more = tally_add(balance, work->what, LATE, 0)->ns;
        uint64_t less = tally_add(balance, work->what, EARLY, 0)->ns;
        work->ns = more > less ? (uint64_t)((__uint128_t)work->ns * (more - less) / more) : 0;
    }
}

static void blame_wait(struct model *model, uint32_t location, uint64_t index, uint64_t weight,
                       struct tally *blame)
{
    struct step step = step_at(model, location, index);
    struct tally excess = {}, balance = {};
    compare_paths(model, cursor_before(model, step.partner, step.partner_step),
                  cursor_before(model, location, index), &excess, &balance);
    uint64_t total = 0;
    for (uint32_t i = 0; i < excess.count; i++)
        total += excess.sums[i].ns;
    /* Less than the wait is left if the late thread simply started later. */
    total = MAX(total, MAX(step.wait_ns, 1));
    for (const struct sum *sum = excess.sums; sum < excess.sums + excess.count; sum++)
        tally_add(blame, sum->what, sum->where, (uint64_t)((__uint128_t)weight * sum->ns / total));
    tally_free(&excess);
    tally_free(&balance);
}

/* One point lies in every stride, at a scattered place lest it keep in step with a loop. */
static uint64_t points_before(uint64_t ns, uint64_t stride)
{
    uint64_t whole = ns / stride;
    return whole + (hash_mix(hash_mix(HASH_MULTIPLIER, whole), whole) % stride < ns % stride);
}

/* How much of a loss this wait stands for; `passed_ns` is the sum of those before it. */
static uint64_t sample(const struct model *model, const struct sum *loss, uint64_t *passed_ns,
                       uint64_t wait_ns)
{
    uint64_t samples = SAMPLES + SAMPLES_A_LOCATION * (uint64_t)model->trace.location_count;
    if (loss->count <= samples)
        return wait_ns;
    uint64_t stride = loss->ns / samples + 1, before = points_before(*passed_ns, stride);
    *passed_ns += wait_ns;
    return (points_before(*passed_ns, stride) - before) * stride;
}

static void blame_location(struct model *model, uint32_t location, struct loss *losses,
                           const struct keys *wanted, uint64_t *passed_ns)
{
    struct strand *strand = &model->strands[location];
    for (uint64_t i = 0; strand->losses.count && i < strand->steps.count; i++) {
        const struct step *step = spool_at(&strand->steps, i, false);
        if ((i + 1) % PROGRESS_BATCH == 0)
            progress_add(PROGRESS_BATCH);
        if (!sure_wait(model, location, step))
            continue;
        uint32_t key[] = {strand->merged[step->node], step->kind};
        uint32_t loss = keys_find(wanted, key, sizeof key);
        if (loss == KEY_ABSENT)
            continue;
        uint64_t weight = sample(model, &losses[loss].sum, &passed_ns[loss], step->wait_ns);
        if (weight)
            blame_wait(model, location, i, weight, &losses[loss].blame);
    }
}

void blame_losses(struct model *model, struct loss *losses, uint32_t count)
{
    struct keys wanted = {};
    for (uint32_t i = 0; i < count; i++)
        keys_add(&wanted, (uint32_t[]){losses[i].sum.what, losses[i].sum.where},
                 sizeof(uint32_t[2]));
    uint64_t *passed_ns = allocate(count, sizeof *passed_ns);
    progress_begin("looking for causes", count_steps(model));
    for (uint32_t i = 0; count && i < model->trace.location_count; i++)
        blame_location(model, i, losses, &wanted, passed_ns);
    free(passed_ns);
    keys_free(&wanted);
}
