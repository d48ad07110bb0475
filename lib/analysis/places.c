/* The call tree of all threads, and how its nodes are shown to users. */
#include "analysis/model.h"
#include "base/memory.h"
#include "base/order.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

void plant_tree(struct call_tree *tree)
{
    call_tree_child(tree, PROFILE_NO_NODE, NODE_ROOT);
    call_tree_child(tree, PROFILE_NO_NODE, NODE_UNRECORDED);
}

/* Other tools may define a region again for every process. For each definition, the first's id. */
static uint32_t *unite_regions(const struct trace *trace)
{
    const struct definitions *regions = &trace->definitions[DEF_REGION];
    uint32_t *united = allocate(regions->count, sizeof *united);
    uint32_t *firsts = allocate(regions->count, sizeof *firsts);
    struct keys seen = {};
    for (uint32_t i = 0; i < regions->count; i++) {
        const struct definition *it = &regions->items[i];
        char *key = format_text("%s\n%s\n%u", it->name, it->region.file, it->region.line);
        uint32_t known = seen.count, number = keys_add_text(&seen, key);
        if (number == known)
            firsts[number] = it->id;
        united[i] = firsts[number];
        free(key);
    }
    keys_free(&seen);
    free(firsts);
    return united;
}

static void merge_tree(struct model *model, struct strand *strand, const uint32_t *united)
{
    const struct definition *regions = model->trace.definitions[DEF_REGION].items;
    strand->merged = allocate(strand->tree.count, sizeof *strand->merged);
    for (uint32_t i = 0; i < strand->tree.count; i++) {
        const struct profile_node *node = &strand->tree.nodes[i];
        const struct definition *region = trace_find(&model->trace, DEF_REGION, node->region);
        strand->merged[i] = i <= NODE_UNRECORDED
                                ? i
                                : call_tree_child(&model->tree, strand->merged[node->parent],
                                                  region ? united[region - regions] : node->region);
        model->tree.nodes[strand->merged[i]].total_ns += node->total_ns;
    }
    for (uint32_t i = 0; i < strand->losses.count; i++)
        model->tree.nodes[strand->merged[strand->losses.sums[i].what]].total_ns -=
            strand->losses.sums[i].ns;
    call_tree_free(&strand->tree);
}

void merge_trees(struct model *model)
{
    uint32_t *united = unite_regions(&model->trace);
    plant_tree(&model->tree);
    for (uint32_t i = 0; i < model->trace.location_count; i++)
        merge_tree(model, &model->strands[i], united);
    free(united);
}

static const struct definition *region_of(const struct model *model, uint32_t node)
{
    return node <= NODE_UNRECORDED
               ? NULL
               : trace_find(&model->trace, DEF_REGION, model->tree.nodes[node].region);
}

static void add_path(const struct model *model, uint32_t node, struct place *place)
{
    if (node <= NODE_UNRECORDED) {
        place_add_call(place, node == NODE_ROOT ? "(code outside recorded functions)"
                                                : "(time that was not recorded)");
        return;
    }
    uint32_t *nodes = NULL, depth = 0;
    for (; node != NODE_ROOT; node = model->tree.nodes[node].parent)
        *APPEND(nodes, depth) = node;
    while (depth) {
        const struct definition *region = region_of(model, nodes[--depth]);
        place_add_call(place, region ? region->name : "(undefined region)");
    }
    free(nodes);
}

/* An MPI function's own source is of no use, so its caller's stands in. */
static void add_source(const struct model *model, uint32_t node, struct place *place)
{
    for (; node > NODE_UNRECORDED; node = model->tree.nodes[node].parent) {
        const struct definition *region = region_of(model, node);
        if (region && *region->region.file && region->region.line) {
            place_set_source(place, region->region.file, region->region.line);
            return;
        }
    }
}

void describe_place(const struct model *model, uint32_t node, const uint64_t *by_location,
                    struct place *place)
{
    add_path(model, node, place);
    add_source(model, node, place);
    uint64_t most = 0;
    for (uint32_t i = 0; i < model->trace.location_count; i++)
        most = MAX(most, by_location[i]);
    for (uint32_t i = 0; i < model->trace.location_count; i++)
        if (by_location[i] > most / 10)
            place_add_rank(place, model->trace.locations[i].process);
}

static uint64_t *time_by_site(const struct profile *profile, const struct place *place)
{
    uint64_t *times = allocate(profile->site_count, sizeof *times);
    for (uint32_t i = 0; place->rank_count && i < profile->process_count; i++) {
        const struct profile_process *process = &profile->processes[i];
        if (bsearch(&process->number, place->ranks, place->rank_count, sizeof *place->ranks,
                    compare_u32))
            for (uint32_t j = 0; j < process->site_use_count; j++)
                times[process->site_uses[j].site] += process->site_uses[j].total_ns;
    }
    return times;
}

/* Events do not name their site. Of those in the calling function, it is taken to be the one
 * where these ranks spent most; if the caller is not recorded, of all. */
void find_call_site(const struct model *model, uint32_t node, struct place *place)
{
    const struct profile *profile = model->profile;
    const struct definition *callee = region_of(model, node);
    if (!profile || !callee)
        return;
    const struct definition *caller = region_of(model, model->tree.nodes[node].parent);
    uint64_t *times = time_by_site(profile, place), most = 0;
    for (uint32_t i = 0; i < profile->site_count; i++) {
        const struct profile_site *site = &profile->sites[i];
        if (times[i] > most && *site->file &&
            strcmp(profile->regions[site->region].name, callee->name) == 0 &&
            (!caller || caller->region.paradigm == OTF2_PARADIGM_USER ||
             strcmp(site->caller, caller->name) == 0)) {
            most = times[i];
            place_set_source(place, site->file, site->line);
        }
    }
    free(times);
}

/* From the top down, for as long as one callee has much of the blame and more than its caller
 * has itself. */
static uint32_t descend(const struct call_tree *tree, const uint64_t *own, const uint64_t *whole)
{
    uint32_t *heaviest = allocate(tree->count, sizeof *heaviest);
    for (uint32_t i = NODE_UNRECORDED + 1; i < tree->count; i++) {
        uint32_t *child = &heaviest[tree->nodes[i].parent];
        *child = !*child || whole[i] > whole[*child] ? i : *child;
    }
    uint32_t node = NODE_ROOT;
    while (heaviest[node] && whole[heaviest[node]] > own[node] &&
           (node == NODE_ROOT || whole[heaviest[node]] > whole[node] / 3))
        node = heaviest[node];
    free(heaviest);
    return node;
}

uint64_t choose_cause(const struct model *model, const struct tally *blame, uint32_t *node,
                      uint64_t *by_location)
{
    const struct call_tree *tree = &model->tree;
    uint64_t *own = allocate(tree->count, sizeof *own), *whole = allocate(tree->count, sizeof *own);
    for (const struct sum *sum = blame->sums; sum < blame->sums + blame->count; sum++)
        whole[sum->what] = own[sum->what] += sum->ns;
    for (uint32_t i = tree->count; i-- > NODE_UNRECORDED + 1;)
        whole[tree->nodes[i].parent] += whole[i];
    *node = descend(tree, own, whole);
    bool *is_within = allocate(tree->count, sizeof *is_within);
    is_within[*node] = true;
    for (uint32_t i = *node + 1; *node != NODE_ROOT && i < tree->count; i++)
        is_within[i] = is_within[tree->nodes[i].parent];
    uint64_t total = 0;
    for (const struct sum *sum = blame->sums; sum < blame->sums + blame->count; sum++) {
        by_location[sum->where] += is_within[sum->what] ? sum->ns : 0;
        total += is_within[sum->what] ? sum->ns : 0;
    }
    free(is_within);
    free(own);
    free(whole);
    return total;
}
