/* Cuts each thread's events into steps. */
#include "analysis/model.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NO_STEP UINT64_MAX

enum region_class {
    CLASS_USEFUL,
    CLASS_IDLE,
    CLASS_UNRECORDED,
    CLASS_MPI, /* from here, calls that may wait */
    CLASS_PROBE,
    CLASS_INIT,
    CLASS_FINALIZE,
    CLASS_BARRIER,
};

struct node_state {
    uint64_t pending_ns; /* self time that is in no step yet */
    uint32_t last_child;
    enum region_class class;
};

struct replay {
    struct model *model;
    struct strand *strand;
    uint32_t location;
    struct node_state *states;
    uint32_t *pending, pending_count, state_count; /* both arrays have room for every node */
    uint32_t open;
    uint64_t mark_ns;    /* time is accounted for up to here */
    uint64_t stepped_ns; /* and is in steps up to here */
    uint64_t call_step;  /* the last step, while it lasts */
    uint64_t probe_step; /* where the next receive did its waiting */
    uint64_t fork_step;  /* where the next team was called together */
    uint32_t *teams, team_count, team_capacity;
    bool is_paused, has_ended;
};

static bool starts_with(const char *text, const char *start)
{
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* Fortran bindings may show as mpi_init_. */
static bool is_call_of(const char *name, const char *function)
{
    return starts_with(name, function) &&
           !name[strlen(function) + strspn(name + strlen(function), "_")];
}

/* EZTrace gives its regions no paradigm, so there the names decide. */
static enum region_class classify(const struct trace *trace, const struct definition *region)
{
    const char *name = region->name;
    OTF2_Paradigm paradigm = region->region.paradigm;
    OTF2_RegionRole role = region->region.role;
    if (starts_with(name, "!$omp barrier") || starts_with(name, "!$omp implicit barrier") ||
        (paradigm == OTF2_PARADIGM_OPENMP &&
         (role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_IMPLICIT_BARRIER)))
        return CLASS_BARRIER;
    if (paradigm == OTF2_PARADIGM_OPENMP &&
        (role == OTF2_REGION_ROLE_TASK_WAIT || role == OTF2_REGION_ROLE_CRITICAL ||
         role == OTF2_REGION_ROLE_ORDERED || starts_with(name, "omp_set_lock") ||
         starts_with(name, "omp_set_nest_lock")))
        return CLASS_IDLE;
    if (paradigm != OTF2_PARADIGM_MPI &&
        (trace->by_furrow || paradigm == OTF2_PARADIGM_COMPILER || !starts_with(name, "MPI_")))
        return CLASS_USEFUL;
    if (is_call_of(name, "MPI_Init") || is_call_of(name, "MPI_Init_thread"))
        return CLASS_INIT;
    if (is_call_of(name, "MPI_Probe") || is_call_of(name, "MPI_Mprobe"))
        return CLASS_PROBE;
    return is_call_of(name, "MPI_Finalize") ? CLASS_FINALIZE : CLASS_MPI;
}

static enum region_class class_of(const struct model *model, uint32_t region)
{
    const struct definition *defined = trace_find(&model->trace, DEF_REGION, region);
    return defined ? model->region_classes[defined - model->trace.definitions[DEF_REGION].items]
                   : CLASS_USEFUL;
}

static uint32_t find_child(struct replay *replay, uint32_t parent, uint32_t region)
{
    uint32_t node = call_tree_child(&replay->strand->tree, parent, region);
    if (node == replay->state_count) {
        replay->pending = make_room(replay->pending, node, sizeof *replay->pending);
        APPEND(replay->states, replay->state_count)->class = class_of(replay->model, region);
    }
    return node;
}

static uint32_t running_node(const struct replay *replay)
{
    return replay->is_paused ? NODE_UNRECORDED : replay->open;
}

static inline void account(struct replay *replay, uint64_t now)
{
    struct strand *strand = replay->strand;
    uint32_t node = running_node(replay);
    struct node_state *state = &replay->states[node];
    uint64_t ns = now - replay->mark_ns;
    replay->mark_ns = now;
    strand->tree.nodes[node].total_ns += ns;
    if (!replay->has_ended) {
        strand->useful_ns += state->class == CLASS_USEFUL ? ns : 0;
        strand->unrecorded_ns += state->class == CLASS_UNRECORDED ? ns : 0;
    }
    if (replay->call_step != NO_STEP) {
        ((struct step *)spool_at(&strand->steps, replay->call_step, true))->ns = ns;
        replay->call_step = NO_STEP;
        replay->stepped_ns = now;
        return;
    }
    if (ns && !state->pending_ns)
        replay->pending[replay->pending_count++] = node;
    state->pending_ns += ns;
}

static void add_pending_steps(struct replay *replay)
{
    for (uint32_t i = 0; i < replay->pending_count; i++) {
        uint32_t node = replay->pending[i];
        uint64_t ns = replay->states[node].pending_ns;
        *(struct step *)spool_append(&replay->strand->steps) =
            (struct step){replay->stepped_ns, ns, .node = node};
        replay->stepped_ns += ns;
        replay->states[node].pending_ns = 0;
    }
    replay->pending_count = 0;
}

/* The step from the last enter or leave to the next. In a function that computes it starts only
 * now, or computation would pass for waiting. */
static uint64_t call_step(struct replay *replay, uint64_t now)
{
    uint32_t node = running_node(replay);
    enum region_class class = replay->states[node].class;
    if (class == CLASS_USEFUL || class == CLASS_UNRECORDED)
        account(replay, now);
    if (replay->call_step == NO_STEP) {
        add_pending_steps(replay);
        replay->call_step = replay->strand->steps.count;
        *(struct step *)spool_append(&replay->strand->steps) =
            (struct step){replay->mark_ns, .node = node, .is_call = true,
                          .kind = class == CLASS_INIT || class < CLASS_MPI ? WAIT_IDLE : WAIT_NONE};
    }
    return replay->call_step;
}

/* The step that was kept for this event, if any; else that of its own call. */
static uint64_t take_step(struct replay *replay, uint64_t *kept, uint64_t now)
{
    uint64_t step = *kept;
    *kept = NO_STEP;
    return step == NO_STEP ? call_step(replay, now) : step;
}

static void meet(struct replay *replay, enum operation_kind kind, uint64_t now)
{
    uint32_t team = kind == OPERATION_TEAM_MEETING ? replay->teams[replay->team_count - 1] : 0;
    traffic_add_meeting(replay->model->traffic, replay->location, kind, team,
                        (struct moment){now, take_step(replay, &replay->fork_step, now)});
}

static void enter(struct replay *replay, uint32_t region, uint64_t now)
{
    account(replay, now);
    uint32_t child = replay->states[replay->open].last_child;
    if (!child || replay->strand->tree.nodes[child].region != region) {
        child = find_child(replay, replay->open, region);
        replay->states[replay->open].last_child = child;
    }
    replay->open = child;
    if (replay->states[child].class == CLASS_FINALIZE && !replay->has_ended) {
        replay->has_ended = true;
        replay->strand->end_ns = now;
    }
}

static void leave_waiting_call(struct replay *replay, enum region_class class, uint64_t now)
{
    if (class == CLASS_PROBE)
        replay->probe_step = call_step(replay, now);
    else if (class != CLASS_BARRIER)
        meet(replay, OPERATION_WORLD_MEETING, now);
    else if (replay->team_count)
        meet(replay, OPERATION_TEAM_MEETING, now);
    account(replay, now);
    if (class == CLASS_INIT && !replay->has_ended) {
        replay->strand->begin_ns = now;
        replay->strand->useful_ns = replay->strand->unrecorded_ns = 0;
    }
}

static void leave(struct replay *replay, uint64_t now)
{
    enum region_class class = replay->states[replay->open].class;
    if (class > CLASS_MPI)
        leave_waiting_call(replay, class, now);
    else
        account(replay, now);
    if (replay->open != NODE_ROOT)
        replay->open = replay->strand->tree.nodes[replay->open].parent;
}

/* A worker idles until its master forks. */
static void join_team(struct replay *replay, uint32_t team, uint64_t now)
{
    if (replay->team_count == replay->team_capacity)
        (void)APPEND(replay->teams, replay->team_capacity);
    replay->teams[replay->team_count++] = team;
    replay->strand->is_worker = true;
    meet(replay, OPERATION_TEAM_MEETING, now);
    account(replay, now);
}

static void communicate(struct replay *replay, const struct event *event)
{
    bool receives = event->kind == EVENT_MPI_RECV || event->kind == EVENT_MPI_IRECV;
    uint64_t step =
        receives ? take_step(replay, &replay->probe_step, event->ns) : call_step(replay, event->ns);
    traffic_add(replay->model->traffic, replay->location, event, step);
}

static void on_rare_event(struct replay *replay, const struct event *event)
{
    if (event->kind == EVENT_MEASUREMENT) {
        account(replay, event->ns);
        replay->is_paused = event->fields[0] == OTF2_MEASUREMENT_OFF;
        traffic_add(replay->model->traffic, replay->location, event, 0);
    } else if (event->kind == EVENT_THREAD_FORK) {
        replay->fork_step = call_step(replay, event->ns);
        account(replay, event->ns);
    } else if (event->kind == EVENT_TEAM_BEGIN) {
        join_team(replay, (uint32_t)event->fields[0], event->ns);
    } else if (event->kind == EVENT_TEAM_END) {
        replay->team_count -= replay->team_count > 0;
    } else if (traffic_wants(event->kind)) {
        communicate(replay, event);
    }
}

static bool on_event(void *data, const struct event *event)
{
    struct replay *replay = data;
    struct strand *strand = replay->strand;
    if (!strand->events++) {
        strand->begin_ns = event->ns;
        if (replay->states[NODE_ROOT].class == CLASS_USEFUL)
            replay->mark_ns = replay->stepped_ns = event->ns;
    }
    strand->last_ns = event->ns;
    if (event->kind == EVENT_ENTER)
        enter(replay, (uint32_t)event->fields[0], event->ns);
    else if (event->kind == EVENT_LEAVE)
        leave(replay, event->ns);
    else
        on_rare_event(replay, event);
    return true;
}

static void finish(struct replay *replay)
{
    struct strand *strand = replay->strand;
    account(replay, strand->last_ns);
    add_pending_steps(replay);
    if (!replay->has_ended)
        strand->end_ns = strand->last_ns;
    strand->is_cut = strand->damage || (replay->is_paused && !replay->has_ended);
    strand->is_worker &= strand->events > 0;
    traffic_end(replay->model->traffic, replay->location, strand->last_ns);
    spool_rest(&strand->steps);
    call_tree_close(&strand->tree);
    free(replay->states);
    free(replay->pending);
    free(replay->teams);
}

static void replay_location(void *data, uint32_t index)
{
    struct model *model = data;
    const struct location *location = &model->trace.locations[index];
    struct strand *strand = &model->strands[index];
    struct replay replay = {
        model, strand, index, .call_step = NO_STEP, .probe_step = NO_STEP, .fork_step = NO_STEP};
    spool_init(&strand->steps, &model->scratch, sizeof(struct step));
    plant_tree(&strand->tree);
    (void)APPEND(replay.states, replay.state_count);
    APPEND(replay.states, replay.state_count)->class = CLASS_UNRECORDED;
    replay.pending = allocate(replay.state_count, sizeof *replay.pending);
    /* Outside all calls a main thread runs code that is not instrumented, and others sleep. */
    strand->is_worker = location->leader == index;
    replay.states[NODE_ROOT].class = strand->is_worker ? CLASS_USEFUL : CLASS_IDLE;
    struct error error;
    if (location->type == OTF2_LOCATION_TYPE_CPU_THREAD &&
        !trace_read(&model->trace, location, on_event, &replay, &error))
        strand->damage = copy_text(error.text);
    finish(&replay);
}

void replay_locations(struct model *model)
{
    const struct definitions *regions = &model->trace.definitions[DEF_REGION];
    model->region_classes = allocate(regions->count, 1);
    for (uint32_t i = 0; i < regions->count; i++)
        model->region_classes[i] = (uint8_t)classify(&model->trace, &regions->items[i]);
    trace_each_location(&model->trace, replay_location, model);
}
