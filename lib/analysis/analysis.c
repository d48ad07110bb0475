#include "analysis/gpu_advice.h"
#include "analysis/model.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

uint64_t count_steps(const struct model *model)
{
    uint64_t count = 0;
    for (uint32_t i = 0; i < model->trace.location_count; i++)
        count += model->strands[i].steps.count;
    return count;
}

static bool model_open(struct model *model, const char *anchor_path, uint64_t clock_error_ns,
                       struct error *error)
{
    if (!trace_open(&model->trace, anchor_path, error))
        return false;
    if (!scratch_open(&model->scratch, error)) {
        trace_close(&model->trace);
        return false;
    }
    size_t size = (model->trace.location_count + 1) * sizeof(struct strand);
    model->strands = memset(must(aligned_alloc(alignof(struct strand), size)), 0, size);
    model->traffic = traffic_open(&model->trace, &model->scratch);
    clocks_init(&model->clocks, &model->trace, model->profile, clock_error_ns);
    return true;
}

static void model_close(struct model *model)
{
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        struct strand *strand = &model->strands[i];
        spool_free(&strand->steps);
        call_tree_free(&strand->tree);
        tally_free(&strand->losses);
        free(strand->merged);
        free(strand->damage);
    }
    free(model->strands);
    free(model->region_classes);
    call_tree_free(&model->tree);
    clocks_free(&model->clocks);
    traffic_close(model->traffic);
    scratch_close(&model->scratch);
    trace_close(&model->trace);
}

static bool has_events(const struct model *model, struct error *error)
{
    const char *damage = NULL;
    for (uint32_t i = model->trace.location_count; i-- > 0;) {
        if (model->strands[i].events)
            return true;
        damage = model->strands[i].damage ? model->strands[i].damage : damage;
    }
    return damage ? fail(error, "%s", damage)
                  : fail(error, "%s has no events of any thread", model->trace.anchor_path);
}

/* The main threads say when the run begins and ends. */
static void find_extent(const struct model *model, uint64_t *begin_ns, uint64_t *end_ns)
{
    *begin_ns = UINT64_MAX;
    *end_ns = 0;
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        const struct strand *strand = &model->strands[i];
        if (strand->is_worker && model->trace.locations[i].leader == i) {
            *begin_ns = MIN(*begin_ns, strand->begin_ns);
            *end_ns = MAX(*end_ns, strand->end_ns);
        }
    }
    *begin_ns = MIN(*begin_ns, *end_ns);
}

/* Each thread is judged by the part of the run that it recorded. */
static double useful_share(const struct strand *strand, uint64_t begin_ns, uint64_t end_ns)
{
    uint64_t span = MAX(strand->is_cut ? strand->end_ns : end_ns, begin_ns) - begin_ns;
    uint64_t recorded = span - MIN(span, strand->unrecorded_ns);
    return recorded ? MIN((double)strand->useful_ns / (double)recorded, 1) : 1;
}

struct tenure {
    uint32_t process;
    uint64_t begin_ns, end_ns;
    double share;
};

static int by_process_and_begin(const void *left, const void *right)
{
    const struct tenure *a = left, *b = right;
    return a->process != b->process ? (a->process > b->process) - (a->process < b->process)
                                    : (a->begin_ns > b->begin_ns) - (a->begin_ns < b->begin_ns);
}

/* Workers that follow each other count as one: libgomp ends the threads that a smaller team leaves
 * over, and starts new ones. Gives their number. */
static uint32_t merge_successors(struct tenure *all, uint32_t count)
{
    qsort(all, count, sizeof *all, by_process_and_begin);
    uint32_t merged = 0;
    for (uint32_t i = 0, first = 0; i < count; i++) {
        first = merged && all[first].process != all[i].process ? merged : first;
        uint32_t seat = first;
        while (seat < merged && all[seat].end_ns >= all[i].begin_ns)
            seat++;
        double before = seat < merged ? all[seat].share : 0;
        all[seat] = all[i];
        all[seat].share += before;
        merged += seat == merged;
    }
    return merged;
}

static void measure_efficiency(const struct model *model, struct analysis *analysis)
{
    struct efficiency *efficiency = &analysis->efficiency;
    uint64_t begin_ns, end_ns;
    find_extent(model, &begin_ns, &end_ns);
    struct tenure *tenures = allocate(model->trace.location_count, sizeof *tenures);
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        const struct strand *strand = &model->strands[i];
        uint32_t leader = model->trace.locations[i].leader;
        if (!strand->is_worker)
            continue;
        bool is_lasting = leader == i || strand->is_cut;
        tenures[count++] = (struct tenure){leader, is_lasting ? 0 : strand->begin_ns,
                                           is_lasting ? UINT64_MAX : strand->last_ns,
                                           useful_share(strand, begin_ns, end_ns)};
        analysis->ranks += leader == i;
    }
    analysis->threads = merge_successors(tenures, count);
    double sum = 0;
    for (uint32_t i = 0; i < analysis->threads; i++) {
        sum += MIN(tenures[i].share, 1);
        efficiency->communication = MAX(efficiency->communication, MIN(tenures[i].share, 1));
    }
    free(tenures);
    efficiency->runtime_ns = end_ns - begin_ns;
    efficiency->useful_ns = (uint64_t)(sum * (double)efficiency->runtime_ns);
    efficiency->parallel = sum / MAX(analysis->threads, 1);
    efficiency->load_balance = sum > 0 ? efficiency->parallel / efficiency->communication : 1;
}

static void add_note(struct analysis *analysis, uint64_t count, const char *what)
{
    if (count)
        *APPEND(analysis->notes, analysis->note_count) =
            format_text("%s: %s.", what, format_count(NUMBER_TEXT, count));
}

static void add_notes(const struct model *model, struct analysis *analysis)
{
    uint64_t damaged = 0, partial = 0;
    for (uint32_t i = 0; i < model->trace.location_count; i++) {
        const struct strand *strand = &model->strands[i];
        if (strand->damage && !damaged++)
            *APPEND(analysis->notes, analysis->note_count) =
                format_text("Events are missing: %s.", strand->damage);
        partial += strand->is_cut || strand->unrecorded_ns;
    }
    add_note(analysis, partial,
             "Threads whose timeline is paused or cut, and which count only by the recorded part");
    if (model->trace.lacks_messages)
        *APPEND(analysis->notes, analysis->note_count) =
            copy_text("The trace lacks some messages, so there may be more waiting than is shown.");
    add_note(analysis, model->unpaired, "Sends and receives without a partner, left out");
    add_note(analysis, model->open_requests,
             "Requests whose completion is not in the trace, so that waiting for them is unseen");
    add_note(analysis, model->reversed,
             "Messages that arrive before they are sent, which shows the clocks to be off");
}

bool analyze(struct analysis *analysis, const char *anchor_path, const struct profile *profile,
             const struct analysis_options *options, struct error *error)
{
    *analysis = (struct analysis){.min_percent = options->min_percent};
    struct model model = {.profile = profile};
    if (!model_open(&model, anchor_path, options->clock_error_ns, error))
        return false;
    replay_locations(&model);
    bool done = has_events(&model, error) && measure_waits(&model, error);
    if (done) {
        analysis->clock_error_ns = clocks_worst_error(&model.clocks);
        merge_trees(&model);
        measure_efficiency(&model, analysis);
        find_waits(&model, options, analysis);
        find_critical_path(&model, options->top, analysis);
        add_notes(&model, analysis);
        if (profile)
            advise_on_gpus(&analysis->findings, profile, NULL, profile->process_count);
        findings_rank(&analysis->findings);
        findings_keep(&analysis->findings, options->top);
        done = scratch_is_sound(&model.scratch, error);
    }
    model_close(&model);
    if (!done)
        analysis_free(analysis);
    return done;
}

void analysis_free(struct analysis *analysis)
{
    findings_free(&analysis->findings);
    for (uint32_t i = 0; i < analysis->path_count; i++)
        place_free(&analysis->path[i].place);
    free(analysis->path);
    for (uint32_t i = 0; i < analysis->note_count; i++)
        free(analysis->notes[i]);
    free(analysis->notes);
    *analysis = (struct analysis){};
}
