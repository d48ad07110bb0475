/* Shared by the files behind analysis.h.
 *
 * Each thread's time is cut into steps, which lie in a scratch file. A call that communicates is
 * a step; the time between two such calls is one step for each call path that ran. Pairing then
 * writes into a step how long it waited and for which step, and the critical path and the causes
 * of waits are found by following those links backwards. */
#ifndef FURROW_ANALYSIS_MODEL_H
#define FURROW_ANALYSIS_MODEL_H

#include "analysis/analysis.h"
#include "analysis/clocks.h"
#include "analysis/tally.h"
#include "profile/call_tree.h"
#include "trace/traffic.h"

/* The first two nodes of every call tree. The root's own time lies outside all calls. */
enum { NODE_ROOT, NODE_UNRECORDED };

enum wait_kind {
    WAIT_NONE, /* computation, or a call that did not wait */
    WAIT_LATE_SENDER,
    WAIT_LATE_RECEIVER,
    WAIT_COLLECTIVE,
    WAIT_BARRIER,
    WAIT_IDLE, /* for work or for the job to start: on the paths, but no finding */
    WAIT_KIND_COUNT
};

struct step {
    uint64_t start_ns, ns;
    uint64_t wait_ns; /* the first part of it, until `partner` began `partner_step` */
    uint64_t partner_step : 56, kind : 7, is_call : 1;
    uint32_t node, partner;
};

/* One for each location. Aligned so that threads share no cache line. */
struct strand {
    alignas(64) struct spool steps;
    struct call_tree tree; /* its total_ns are self times */
    uint32_t *merged;      /* each node's index in the model's tree */
    struct tally losses;   /* by node and kind of wait */
    uint64_t events, last_ns;
    uint64_t begin_ns, end_ns; /* of the part between MPI_Init and MPI_Finalize */
    uint64_t useful_ns, unrecorded_ns;
    bool is_worker; /* a main thread or one of a team: what efficiency is about */
    bool is_cut;    /* it may have run on after its last event */
    char *damage;
};

struct model {
    struct trace trace;
    const struct profile *profile;
    struct scratch scratch;
    struct traffic *traffic;
    struct clocks clocks;
    struct strand *strands;
    uint8_t *region_classes; /* by the definitions' index; see replay.c */
    struct call_tree tree;   /* of all strands; its total_ns are self times less waits */
    uint64_t unpaired, open_requests;
    uint64_t reversed, worst_reversal_ns; /* messages that arrive before they are sent */
};

static inline struct step step_at(struct model *model, uint32_t location, uint64_t index)
{
    return *(struct step *)spool_at(&model->strands[location].steps, index, false);
}

/* 0 if the clocks are too uncertain to tell it from no wait. */
static inline uint64_t sure_wait(const struct model *model, uint32_t location,
                                 const struct step *step)
{
    return step->wait_ns && step->wait_ns > clocks_error(&model->clocks, location, step->partner)
               ? step->wait_ns
               : 0;
}

uint64_t count_steps(const struct model *model);

/* Adds the first two nodes. */
void plant_tree(struct call_tree *tree);

/* The stages, in their order. */
void replay_locations(struct model *model);
bool measure_waits(struct model *model, struct error *error);
void merge_trees(struct model *model);
void find_waits(struct model *model, const struct analysis_options *options,
                struct analysis *analysis);
void find_critical_path(struct model *model, uint32_t top, struct analysis *analysis);

/* One kind of wait at one call path, over all threads. */
struct loss {
    struct sum sum;     /* `what` is the merged node and `where` the kind */
    struct tally blame; /* by merged node and location */
};

void blame_losses(struct model *model, struct loss *losses, uint32_t count);

/* The call path that sums up the blame best, and who ran it. Returns the time blamed on it. */
uint64_t choose_cause(const struct model *model, const struct tally *blame, uint32_t *node,
                      uint64_t *by_location);

/* `by_location` is a time for each location; the ranks with much of it are listed. */
void describe_place(const struct model *model, uint32_t node, const uint64_t *by_location,
                    struct place *place);

/* Narrows the source line down to where a wrapped function was called. */
void find_call_site(const struct model *model, uint32_t node, struct place *place);

#endif
