#include "profile/profile.h"

#include "base/memory.h"
#include "profile/format.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Takes the key, and copies the region in if the key is new. */
static uint32_t add_keyed(struct profile *profile, const struct profile_region *region, char *key)
{
    uint32_t index = keys_add(&profile->region_keys, key, strlen(key));
    free(key);
    if (index < profile->region_count)
        return index;
    struct profile_region *copy = APPEND(profile->regions, profile->region_count);
    *copy = *region;
    copy->name = copy_text(region->name);
    copy->mangled = copy_text(region->mangled);
    copy->file = copy_text(region->file);
    copy->module = copy_text(region->module);
    copy->group = copy_text(region->group);
    return index;
}

uint32_t profile_add_region(struct profile *profile, const struct profile_region *region)
{
    return add_keyed(profile, region,
                     format_text("%d %" PRIx64 " %zu %s%s", (int)region->role, region->offset,
                                 strlen(region->module), region->module, region->mangled));
}

bool profile_has_role(const struct profile *profile, bool (*is_wanted)(enum region_role))
{
    for (uint32_t i = 0; i < profile->region_count; i++)
        if (is_wanted(profile->regions[i].role))
            return true;
    return false;
}

void profile_append_region(struct profile *profile, const struct profile_region *region)
{
    uint32_t index = profile->region_count;
    if (profile_add_region(profile, region) != index)
        add_keyed(profile, region, format_text("twin %" PRIu32, index));
}

static uint32_t add_keyed_site(struct profile *profile, const struct profile_site *site, char *key)
{
    uint32_t index = keys_add(&profile->site_keys, key, strlen(key));
    free(key);
    if (index < profile->site_count)
        return index;
    struct profile_site *copy = APPEND(profile->sites, profile->site_count);
    *copy = *site;
    copy->caller = copy_text(site->caller);
    copy->file = copy_text(site->file);
    copy->module = copy_text(site->module);
    return index;
}

uint32_t profile_add_site(struct profile *profile, const struct profile_site *site)
{
    return add_keyed_site(
        profile, site,
        format_text("%" PRIu32 " %" PRIx64 " %s", site->region, site->offset, site->module));
}

void profile_append_site(struct profile *profile, const struct profile_site *site)
{
    uint32_t index = profile->site_count;
    if (profile_add_site(profile, site) != index)
        add_keyed_site(profile, site, format_text("twin %" PRIu32, index));
}

uint32_t profile_add_counter(struct profile *profile, const struct profile_counter *counter)
{
    uint32_t index = 0;
    while (index < profile->counter_count &&
           strcmp(profile->counters[index].name, counter->name) != 0)
        index++;
    if (index == profile->counter_count)
        *APPEND(profile->counters, profile->counter_count) = (struct profile_counter){
            copy_text(counter->name), copy_text(counter->unit), copy_text(""), false};
    struct profile_counter *known = &profile->counters[index];
    known->is_estimate |= counter->is_estimate;
    if (!*known->missing) {
        free(known->missing);
        known->missing = copy_text(counter->missing);
    }
    return index;
}

void profile_add_metric(struct profile *profile, const struct profile_metric *metric)
{
    for (uint32_t i = 0; i < profile->metric_count; i++)
        if (strcmp(profile->metrics[i].name, metric->name) == 0)
            return;
    *APPEND(profile->metrics, profile->metric_count) = (struct profile_metric){
        copy_text(metric->name), copy_text(metric->unit), copy_text(metric->formula)};
}

static void absorb_counters(struct profile *whole, struct profile *part)
{
    uint32_t *counters = allocate(part->counter_count, sizeof *counters);
    for (uint32_t i = 0; i < part->counter_count; i++)
        counters[i] = profile_add_counter(whole, &part->counters[i]);
    for (uint32_t i = 0; i < part->metric_count; i++)
        profile_add_metric(whole, &part->metrics[i]);
    for (uint32_t p = 0; p < part->process_count; p++) {
        for (uint32_t t = 0; t < part->processes[p].thread_count; t++) {
            const struct profile_thread *thread = &part->processes[p].threads[t];
            for (uint32_t i = 0; i < thread->column_count; i++)
                thread->columns[i].counter = counters[thread->columns[i].counter];
        }
    }
    free(counters);
}

static void absorb_sites(struct profile *whole, struct profile *part, const uint32_t *regions)
{
    uint32_t *sites = allocate(part->site_count, sizeof *sites);
    for (uint32_t i = 0; i < part->site_count; i++) {
        part->sites[i].region = regions[part->sites[i].region];
        sites[i] = profile_add_site(whole, &part->sites[i]);
    }
    for (uint32_t p = 0; p < part->process_count; p++) {
        for (uint32_t i = 0; i < part->processes[p].site_use_count; i++)
            part->processes[p].site_uses[i].site = sites[part->processes[p].site_uses[i].site];
        annexes_renumber(&part->processes[p], REFERS_TO_SITE, sites);
    }
    free(sites);
}

uint32_t *profile_absorb(struct profile *whole, struct profile *part)
{
    uint32_t *regions = allocate(part->region_count, sizeof *regions);
    for (uint32_t i = 0; i < part->region_count; i++)
        regions[i] = profile_add_region(whole, &part->regions[i]);
    absorb_sites(whole, part, regions);
    absorb_counters(whole, part);
    if (part->ranks > whole->ranks)
        whole->ranks = part->ranks;
    for (uint32_t p = 0; p < part->process_count; p++) {
        const struct profile_process *process = &part->processes[p];
        for (uint32_t t = 0; t < process->thread_count; t++) {
            const struct profile_thread *thread = &process->threads[t];
            for (uint32_t n = 0; n < thread->node_count; n++)
                thread->nodes[n].region = regions[thread->nodes[n].region];
        }
        for (uint32_t i = 0; i < process->muted_count; i++)
            process->muted[i] = regions[process->muted[i]];
        annexes_renumber(&part->processes[p], REFERS_TO_REGION, regions);
        *APPEND(whole->processes, whole->process_count) = *process;
    }
    part->process_count = 0;
    profile_free(part);
    return regions;
}

void profile_free_paths(struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->column_count; i++)
        free(thread->columns[i].totals);
    free(thread->columns);
    free(thread->nodes);
}

static void free_process(struct profile_process *process)
{
    for (uint32_t i = 0; i < process->note_count; i++)
        free(process->notes[i]);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        free(process->threads[i].name);
        profile_free_paths(&process->threads[i]);
    }
    free(process->notes);
    free(process->threads);
    free(process->muted);
    free(process->site_uses);
    free(process->messages);
    annexes_free(process);
    free(process->host);
    free(process->command);
}

void profile_free(struct profile *profile)
{
    for (uint32_t i = 0; i < profile->region_count; i++) {
        struct profile_region *region = &profile->regions[i];
        free(region->name);
        free(region->mangled);
        free(region->file);
        free(region->module);
        free(region->group);
    }
    for (uint32_t i = 0; i < profile->process_count; i++)
        free_process(&profile->processes[i]);
    for (uint32_t i = 0; i < profile->site_count; i++) {
        free(profile->sites[i].caller);
        free(profile->sites[i].file);
        free(profile->sites[i].module);
    }
    for (uint32_t i = 0; i < profile->counter_count; i++) {
        free(profile->counters[i].name);
        free(profile->counters[i].unit);
        free(profile->counters[i].missing);
    }
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        free(profile->metrics[i].name);
        free(profile->metrics[i].unit);
        free(profile->metrics[i].formula);
    }
    free(profile->counters);
    free(profile->metrics);
    free(profile->sites);
    keys_free(&profile->site_keys);
    free(profile->regions);
    free(profile->processes);
    keys_free(&profile->region_keys);
    *profile = (struct profile){};
}
