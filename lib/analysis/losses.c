/* From waits to findings. */
#include "analysis/model.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct {
    const char *kind, *whom, *advice;
} wordings[WAIT_KIND_COUNT] = {
    [WAIT_LATE_SENDER] = {"late_sender", "a late sender",
                          "Send sooner or even out the work; or post the receive early and "
                          "compute before waiting for it."},
    [WAIT_LATE_RECEIVER] = {"late_receiver", "a late receiver",
                            "Post the receive sooner, with MPI_Irecv; or use MPI_Isend and compute "
                            "before waiting for it."},
    [WAIT_COLLECTIVE] = {"wait_at_collective", "other ranks to arrive",
                         "Even out the work that comes before this call."},
    [WAIT_BARRIER] = {"wait_at_barrier", "other threads to arrive",
                      "Even out the threads' work, for example with a dynamic schedule."},
};

static uint64_t all_time(const struct analysis *analysis)
{
    return MAX(analysis->efficiency.runtime_ns * analysis->threads, 1);
}

static void list_losses(const struct model *model, struct tally *all)
{
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        const struct strand *strand = &model->strands[i];
        for (uint32_t j = 0; j < strand->losses.count; j++) {
            const struct sum *own = &strand->losses.sums[j];
            if (own->where == WAIT_IDLE)
                continue;
            struct sum *sum = tally_add(all, strand->merged[own->what], own->where, 0);
            sum->ns += own->ns;
            sum->count += own->count - 1;
            sum->longest_ns = MAX(sum->longest_ns, own->longest_ns);
        }
    }
    tally_rank(all);
}

static void locate_wait(const struct model *model, const struct sum *loss, struct place *place)
{
    uint64_t *by_location = allocate(model->trace.location_count, sizeof *by_location);
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        const struct strand *strand = &model->strands[i];
        for (uint32_t j = 0; j < strand->losses.count; j++) {
            const struct sum *own = &strand->losses.sums[j];
            if (strand->merged[own->what] == loss->what && own->where == loss->where)
                by_location[i] += own->ns;
        }
    }
    describe_place(model, loss->what, by_location, place);
    find_call_site(model, loss->what, place);
    free(by_location);
}

/* Returns the end of the finding's sentence. */
static char *locate_cause(const struct model *model, const struct loss *loss,
                          struct finding *finding)
{
    uint64_t *by_location = allocate(model->trace.location_count, sizeof *by_location);
    uint32_t node, worst = 0;
    uint64_t ns = choose_cause(model, &loss->blame, &node, by_location);
    for (uint32_t i = 0; i < model->trace.location_count; i++)
        worst = by_location[i] > by_location[worst] ? i : worst;
    bool is_clear = ns > loss->sum.ns / 10;
    if (is_clear) {
        finding->cause_ns = MIN(ns, loss->sum.ns);
        describe_place(model, node, by_location, &finding->cause);
    }
    free(by_location);
    if (!is_clear)
        return copy_text("");
    char *ranks = place_ranks_text(&finding->cause), thread[64] = "";
    if (loss->sum.where == WAIT_BARRIER)
        snprintf(thread, sizeof thread, ", most of all on thread %u",
                 model->trace.locations[worst].thread);
    char *text = format_text(", because of extra time in %s on %s%s",
                             finding->cause.path[finding->cause.depth - 1], ranks, thread);
    free(ranks);
    return text;
}

static void add_finding(const struct model *model, const struct loss *loss,
                        struct analysis *analysis)
{
    const struct sum *sum = &loss->sum;
    struct finding *finding =
        findings_add(&analysis->findings, wordings[sum->where].kind, NULL, sum->ns);
    locate_wait(model, sum, &finding->place);
    char *ranks = place_ranks_text(&finding->place), *cause = locate_cause(model, loss, finding);
    bool of_threads = sum->where == WAIT_BARRIER;
    finding->sentence = format_text(
        "%s%s wait%s in %s for %s%s.", of_threads ? "Threads of r" : "R", ranks + 1,
        !of_threads && finding->place.rank_count == 1 ? "s" : "",
        finding->place.path[finding->place.depth - 1], wordings[sum->where].whom, cause);
    finding->evidence =
        format_text("%s wait%s, the longest %s; %.1f%% of all threads' time.",
                    format_count(NUMBER_TEXT, sum->count), sum->count > 1 ? "s" : "",
                    format_duration(NUMBER_TEXT, sum->longest_ns),
                    100.0 * (double)sum->ns / (double)all_time(analysis));
    finding->advice = copy_text(wordings[sum->where].advice);
    free(ranks);
    free(cause);
}

void find_waits(struct model *model, const struct analysis_options *options,
                struct analysis *analysis)
{
    struct tally all = {};
    list_losses(model, &all);
    double least_ns = options->min_percent / 100 * (double)all_time(analysis);
    struct loss *losses = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < MIN(all.count, options->top); i++)
        if ((double)all.sums[i].ns >= least_ns)
            APPEND(losses, count)->sum = all.sums[i];
    blame_losses(model, losses, count);
    for (uint32_t i = 0; i < count; i++) {
        add_finding(model, &losses[i], analysis);
        tally_free(&losses[i].blame);
    }
    free(losses);
    tally_free(&all);
}
