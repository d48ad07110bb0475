#include "trace/to_profile.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "profile/call_tree.h"
#include "trace/communicators.h"
#include "trace/tallies.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* What one location's events add up to. Until the end, nodes hold the trace's region ids, and an
 * open node's total has its time of entry taken off. */
struct replay {
    const struct trace *trace;
    struct call_tree tree;
    struct tallies tallies;
    uint32_t open;
    uint64_t events, first_ns, last_ns, entered_ns;
    uint64_t paused_ns, paused_at;
    bool paused, exited;
    int exit_status;
    uint64_t stray_leaves, misnamed_leaves, left_open, samples;
    char *command, *damage;
};

static void enter(struct replay *replay, uint32_t region, uint64_t ns)
{
    replay->open = call_tree_child(&replay->tree, replay->open, region);
    struct profile_node *node = &replay->tree.nodes[replay->open];
    node->calls++;
    node->total_ns -= ns;
    replay->entered_ns = ns;
}

static void close_call(struct replay *replay, uint64_t ns)
{
    struct profile_node *node = &replay->tree.nodes[replay->open];
    node->total_ns += ns;
    if (replay->tallies.io.untimed.count)
        io_tallies_leave(&replay->tallies.io, replay->open, ns - replay->entered_ns);
    replay->open = node->parent;
}

static void leave(struct replay *replay, uint32_t region, uint64_t ns)
{
    if (replay->open == PROFILE_NO_NODE) {
        replay->stray_leaves++;
        return;
    }
    replay->misnamed_leaves += replay->tree.nodes[replay->open].region != region;
    close_call(replay, ns);
}

static void set_paused(struct replay *replay, bool paused, uint64_t ns)
{
    if (replay->paused)
        replay->paused_ns += ns - replay->paused_at;
    replay->paused = paused;
    replay->paused_at = ns;
}

static char *command_of(const struct trace *trace, const struct event *event)
{
    char *command;
    size_t size;
    FILE *stream = must(open_memstream(&command, &size));
    fputs(trace_name(trace, DEF_STRING, event->fields[0]), stream);
    for (uint32_t i = 0; i < event->count && ftell(stream) < NCARGS; i++)
        fprintf(stream, " %s", trace_name(trace, DEF_STRING, event->arguments[i]));
    fclose(stream);
    return must(command);
}

static void on_rare_event(struct replay *replay, const struct event *event)
{
    switch (event->kind) {
    case EVENT_MEASUREMENT:
        set_paused(replay, event->fields[0] == OTF2_MEASUREMENT_OFF, event->ns);
        break;
    case EVENT_PROGRAM_BEGIN:
        if (!replay->command)
            replay->command = command_of(replay->trace, event);
        break;
    case EVENT_PROGRAM_END:
        replay->exited = (int64_t)event->fields[0] != OTF2_UNDEFINED_INT64;
        replay->exit_status = (int)event->fields[0];
        break;
    case EVENT_CONTEXT_ENTER:
    case EVENT_CONTEXT_SAMPLE:
        replay->samples++;
        break;
    default:
        tallies_count(&replay->tallies, event, replay->open);
    }
}

static bool on_event(void *data, const struct event *event)
{
    struct replay *replay = data;
    if (!replay->events++)
        replay->first_ns = event->ns;
    replay->last_ns = event->ns;
    if (event->kind == EVENT_ENTER)
        enter(replay, (uint32_t)event->fields[0], event->ns);
    else if (event->kind == EVENT_LEAVE)
        leave(replay, (uint32_t)event->fields[0], event->ns);
    else
        on_rare_event(replay, event);
    return true;
}

static void replay_location(void *data, uint32_t index)
{
    /* Worked on as a copy: neighbours in the array would share cache lines between threads. */
    struct replay *result = (struct replay *)data + index, replay = *result;
    struct error error;
    if (!trace_read(replay.trace, &replay.trace->locations[index], on_event, &replay, &error))
        replay.damage = copy_text(error.text);
    for (; replay.open != PROFILE_NO_NODE; replay.left_open++)
        close_call(&replay, replay.last_ns);
    set_paused(&replay, replay.paused, replay.last_ns);
    call_tree_close(&replay.tree);
    *result = replay;
}

static enum region_role role_of(const struct definition *region)
{
    static const struct {
        OTF2_RegionRole role;
        OTF2_Paradigm paradigm;
    } spellings[] = {
#define ROLE(id, name, group, role, paradigm) {OTF2_REGION_ROLE_##role, OTF2_PARADIGM_##paradigm},
#include "base/roles.def"
#undef ROLE
    };
    /* Another tool's streams are threads here, whose work is not a host's time in CUDA. */
    for (enum region_role role = 0; role < ROLE_COUNT; role++)
        if (spellings[role].role == region->region.role &&
            spellings[role].paradigm == region->region.paradigm &&
            (role < ROLE_GPU_KERNEL || role > ROLE_GPU_WAIT))
            return role;
    if (region->region.paradigm == OTF2_PARADIGM_MPI)
        return ROLE_MPI_OTHER;
    if (region->region.role == OTF2_REGION_ROLE_ARTIFICIAL)
        return ROLE_ARTIFICIAL;
    bool by_user = region->region.paradigm == OTF2_PARADIGM_USER &&
                   region->region.role != OTF2_REGION_ROLE_FUNCTION;
    return by_user ? ROLE_USER : ROLE_FUNCTION;
}

/* Furrow defines each region once. Other tools may define one again for every process, so there
 * the source line stands in for the address. */
static uint32_t add_region(struct profile *profile, const struct trace *trace, uint32_t id)
{
    const struct definition *defined = trace_find(trace, DEF_REGION, id);
    char undefined[64];
    snprintf(undefined, sizeof undefined, "(undefined region %" PRIu32 ")", id);
    struct profile_region region = {undefined, undefined, "", "", "", 0, 0, ROLE_ARTIFICIAL};
    if (defined) {
        region.name = (char *)defined->name;
        region.mangled = (char *)(*defined->region.mangled ? defined->region.mangled : region.name);
        region.file = (char *)defined->region.file;
        region.line = defined->region.line;
        region.role = role_of(defined);
        region.offset = trace->by_furrow ? id
                                         : hash_mix(hash_text(region.file) + region.line,
                                                    hash_text(region.name));
    }
    return profile_add_region(profile, &region);
}

/* The profile's index for each region id that was used. */
struct region_map {
    struct keys ids;
    uint32_t *indexes, count;
};

static void map_regions(struct profile *profile, struct region_map *map, struct replay *replay)
{
    for (uint32_t i = 0; i < replay->tree.count; i++) {
        uint32_t *region = &replay->tree.nodes[i].region;
        uint32_t known = keys_add(&map->ids, region, sizeof *region);
        if (known == map->count)
            *APPEND(map->indexes, map->count) = add_region(profile, replay->trace, *region);
        *region = map->indexes[known];
    }
}

static void add_note(struct profile_process *process, const char *what, uint64_t count)
{
    if (count)
        *APPEND(process->notes, process->note_count) =
            format_text("%s: %s.", what, format_count(NUMBER_TEXT, count));
}

static void add_notes(struct profile_process *process, struct replay *replays, uint32_t count)
{
    struct replay sum = {};
    uint64_t ended_paused = 0;
    for (const struct replay *replay = replays; replay < replays + count; replay++) {
        if (replay->damage)
            *APPEND(process->notes, process->note_count) =
                format_text("Events are missing: %s.", replay->damage);
        sum.stray_leaves += replay->stray_leaves;
        sum.misnamed_leaves += replay->misnamed_leaves;
        sum.left_open += replay->left_open;
        sum.samples += replay->samples;
        ended_paused += replay->paused;
    }
    add_note(process, "Calls that never return, ended at their thread's last event", sum.left_open);
    add_note(process, "Returns from no call, ignored", sum.stray_leaves);
    add_note(process, "Returns that name another region than the innermost, taken to end that",
             sum.misnamed_leaves);
    add_note(process, "Samples and calling contexts, which are not in this profile", sum.samples);
    add_note(process, "Threads whose timeline ends paused or cut, and may lack calls",
             ended_paused);
}

static void add_thread(struct profile *profile, struct profile_process *process,
                       const struct location *location, const struct replay *replay)
{
    process->paused_ns = MAX(process->paused_ns, replay->paused_ns);
    if (replay->command && !process->command)
        process->command = copy_text(replay->command);
    if (replay->exited) {
        process->ending = ENDING_EXIT;
        process->ending_code = replay->exit_status;
    }
    if (location->type == OTF2_LOCATION_TYPE_METRIC && !replay->tree.count)
        return;
    /* A device's time is not the host's. Only profile.json has all that its views need. */
    if (location->type == OTF2_LOCATION_TYPE_ACCELERATOR_STREAM && replay->trace->by_furrow) {
        free(replay->tree.nodes);
        return;
    }
    *APPEND(process->threads, process->thread_count) =
        (struct profile_thread){.number = location->thread,
                                .location = location->id,
                                .events = replay->events,
                                .name = copy_text(location->name),
                                .last_node = PROFILE_NO_NODE,
                                .nodes = replay->tree.nodes,
                                .node_count = replay->tree.count};
    tallies_store(&replay->tallies, profile, process);
}

static void add_process(struct profile *profile, const struct location *locations,
                        struct replay *replays, uint32_t count)
{
    struct profile_process *process = APPEND(profile->processes, profile->process_count);
    process->number = locations->process;
    process->host = copy_text(locations->host);
    process->ending = ENDING_UNKNOWN;
    uint64_t first_ns = UINT64_MAX, last_ns = 0;
    for (uint32_t i = 0; i < count; i++) {
        add_thread(profile, process, &locations[i], &replays[i]);
        first_ns = replays[i].events ? MIN(first_ns, replays[i].first_ns) : first_ns;
        last_ns = MAX(last_ns, replays[i].last_ns);
    }
    first_ns = MIN(first_ns, last_ns);
    process->start_ns = replays->trace->start_unix_ns + first_ns;
    process->wall_ns = last_ns - first_ns;
    if (!process->command)
        process->command = copy_text("");
    add_notes(process, replays, count);
}

static uint32_t count_ranks(const struct trace *trace)
{
    struct communicator world = {communicator_world(trace, OTF2_PARADIGM_MPI), NULL};
    uint32_t ranks = 0;
    for (uint32_t i = 0; world.set && i < communicator_size(world); i++)
        if (communicator_member(world, i) != NO_LOCATION)
            ranks = MAX(ranks, trace->locations[communicator_member(world, i)].process + 1);
    return ranks;
}

static void assemble(struct profile *profile, const struct trace *trace, struct replay *replays)
{
    struct region_map map = {};
    for (uint32_t first = 0, i = 0; i < trace->location_count; i++) {
        map_regions(profile, &map, &replays[i]);
        if (i + 1 < trace->location_count &&
            trace->locations[i + 1].process == trace->locations[i].process)
            continue;
        add_process(profile, &trace->locations[first], &replays[first], i + 1 - first);
        first = i + 1;
    }
    keys_free(&map.ids);
    free(map.indexes);
}

static bool check_readable(const struct replay *replays, uint32_t count, struct error *error)
{
    const char *damage = NULL;
    for (uint32_t i = count; i-- > 0;) {
        if (replays[i].events)
            return true;
        damage = replays[i].damage ? replays[i].damage : damage;
    }
    return !damage || fail(error, "%s", damage);
}

bool profile_from_trace(struct profile *profile, const char *anchor_path, struct error *error)
{
    *profile = (struct profile){};
    struct trace trace;
    if (!trace_open(&trace, anchor_path, error))
        return false;
    struct replay *replays = allocate(trace.location_count, sizeof *replays);
    for (uint32_t i = 0; i < trace.location_count; i++)
        replays[i] = (struct replay){
            .trace = &trace, .tallies = {.trace = &trace, .location = i}, .open = PROFILE_NO_NODE};
    trace_each_location(&trace, replay_location, replays);
    bool readable = check_readable(replays, trace.location_count, error);
    if (readable) {
        profile->from_trace = true;
        profile->undated = !trace.start_unix_ns;
        profile->ranks = count_ranks(&trace);
        assemble(profile, &trace, replays);
    }
    for (uint32_t i = 0; i < trace.location_count; i++) {
        free(replays[i].command);
        free(replays[i].damage);
        tallies_free(&replays[i].tallies);
    }
    free(replays);
    trace_close(&trace);
    return readable;
}
