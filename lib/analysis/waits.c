/* Turns pairs of operations into waits. */
#include "analysis/model.h"
#include "trace/progress.h"

#include <stdlib.h>
#include <sys/param.h>

static uint64_t arrival(struct model *model, const struct operation *operation)
{
    return step_at(model, operation->location, operation->start.step).start_ns;
}

/* The latest arrival that the call which ends this operation can have waited for. */
static uint64_t deadline(struct model *model, const struct operation *operation, uint32_t partner)
{
    struct step step = step_at(model, operation->end_location, operation->end.step);
    return step.start_ns + step.ns + clocks_error(&model->clocks, operation->end_location, partner);
}

/* In a call that both sends and receives, a receiver that is only slightly later than a sender is
 * more likely chance: small messages are sent without waiting. */
static uint64_t weight_of(uint64_t kind, uint64_t wait_ns)
{
    return kind == WAIT_LATE_RECEIVER ? wait_ns - wait_ns / 8 : wait_ns;
}

/* A call that completes several operations has waited once, for the latest. */
static void wait_for(struct model *model, const struct operation *waiting, enum wait_kind kind,
                     const struct operation *late, uint64_t late_ns)
{
    struct step step = step_at(model, waiting->end_location, waiting->end.step);
    if (waiting->state == REQUEST_OPEN || waiting->state == REQUEST_REPLACED ||
        late_ns <= step.start_ns || late->location == waiting->end_location ||
        late_ns > deadline(model, waiting, late->location))
        return;
    uint64_t wait_ns = MIN(late_ns - step.start_ns, step.ns);
    if (weight_of(kind, wait_ns) <= weight_of(step.kind, step.wait_ns))
        return;
    step.kind = step.kind == WAIT_IDLE ? WAIT_IDLE : kind;
    step.wait_ns = wait_ns;
    step.partner = late->location;
    step.partner_step = late->start.step;
    *(struct step *)spool_at(&model->strands[waiting->end_location].steps, waiting->end.step,
                             true) = step;
}

static void on_message(void *data, const struct operation *send, const struct operation *receive)
{
    struct model *model = data;
    uint64_t sent_ns = arrival(model, send);
    if (send->start.ns >
        receive->end.ns + clocks_error(&model->clocks, send->location, receive->end_location)) {
        model->reversed++;
        model->worst_reversal_ns = MAX(model->worst_reversal_ns, send->start.ns - receive->end.ns);
        /* It has waited for as long as it lasted, whatever the clocks say. */
        sent_ns = MIN(sent_ns, receive->end.ns);
    }
    wait_for(model, receive, WAIT_LATE_SENDER, send, sent_ns);
    wait_for(model, send, WAIT_LATE_RECEIVER, receive, arrival(model, receive));
}

static int compare_starts(const void *left, const void *right)
{
    const struct operation *a = left, *b = right;
    return (a->start.ns > b->start.ns) - (a->start.ns < b->start.ns);
}

static const struct operation *find_sending_root(const struct model *model,
                                                 const struct operation *members, uint32_t count)
{
    OTF2_CollectiveOp it = members->collective;
    bool spreads = it == OTF2_COLLECTIVE_OP_BCAST || it == OTF2_COLLECTIVE_OP_SCATTER ||
                   it == OTF2_COLLECTIVE_OP_SCATTERV;
    for (uint32_t i = 0; spreads && i < count; i++)
        if (members[i].peer == model->trace.locations[members[i].location].leader ||
            members[i].tag == OTF2_COLLECTIVE_ROOT_SELF)
            return &members[i];
    return NULL;
}

/* Of members in order of arrival, the last that came by `ns`; else the first. */
static const struct operation *last_by(const struct operation *members, uint32_t count, uint64_t ns)
{
    while (count > 1) {
        uint32_t half = count / 2;
        members += members[half].start.ns <= ns ? half : 0;
        count -= half;
    }
    return members;
}

/* Who depends on whom is up to the MPI library, so each member is taken to have waited for the
 * last one that came before it left; but for the root, if that has the data and came later. */
static void on_collective(void *data, struct operation *members, uint32_t count, uint32_t)
{
    struct model *model = data;
    for (uint32_t i = 0; i < count; i++)
        members[i].start.ns = arrival(model, &members[i]);
    qsort(members, count, sizeof *members, compare_starts);
    const struct operation *root = find_sending_root(model, members, count);
    enum wait_kind kind = members->kind == OPERATION_TEAM_MEETING ? WAIT_BARRIER : WAIT_COLLECTIVE;
    for (const struct operation *member = members; member < members + count; member++) {
        const struct operation *late =
            root && root > member
                ? root
                : last_by(members, count, deadline(model, member, members[count - 1].location));
        wait_for(model, member, kind, late, late->start.ns);
    }
}

static void on_unpaired(void *data, const struct operation *)
{
    ((struct model *)data)->unpaired++;
}

static void on_odd_request(void *data, const struct operation *operation)
{
    ((struct model *)data)->open_requests +=
        operation->state != REQUEST_UNKNOWN && operation->kind != OPERATION_SEND;
}

static void sum_losses(void *data, uint32_t location)
{
    struct model *model = data;
    struct strand *strand = &model->strands[location];
    for (uint64_t i = 0; i < strand->steps.count; i++) {
        const struct step *step = spool_at(&strand->steps, i, false);
        if (sure_wait(model, location, step))
            tally_add(&strand->losses, step->node, step->kind, step->wait_ns);
        if ((i + 1) % PROGRESS_BATCH == 0)
            progress_add(PROGRESS_BATCH);
    }
}

bool measure_waits(struct model *model, struct error *error)
{
    static const struct traffic_handlers handlers = {on_message, on_collective, on_unpaired,
                                                     on_odd_request};
    if (!traffic_match(model->traffic, &handlers, model, clocks_worst_error(&model->clocks), error))
        return false;
    /* In a trace with all its messages, one that arrives early proves the clocks that far off. */
    if (!model->trace.lacks_messages)
        model->clocks.least_ns = MAX(model->clocks.least_ns, model->worst_reversal_ns);
    progress_begin("adding up waits", count_steps(model));
    trace_each_location(&model->trace, sum_losses, model);
    return true;
}
