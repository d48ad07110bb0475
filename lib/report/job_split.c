/* Where a process's wall time went. Each moment of a thread belongs to one part, and threads, which
 * run side by side, are combined so that the parts still add up to the wall time. */
#include "report/job.h"

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h>

#define SERIAL UINT32_MAX

/* All that threads did in one parallel region. */
struct team {
    double parts[JOB_PART_COUNT];
    uint64_t longest_ns; /* of one thread */
    uint64_t latest_ns;  /* of the thread that is being added */
    const struct profile_thread *latest;
};

struct splitter {
    const struct profile_region *regions;
    struct keys team_regions;
    struct team *teams;
    uint32_t team_count;
    double parts[JOB_PART_COUNT];
};

static enum job_figure part_of_role(enum region_role role)
{
    if (role == ROLE_MPI_IO || role_is_io(role))
        return JOB_IO;
    if (role_is_mpi(role))
        return JOB_MPI;
    if (role_is_openmp_wait(role))
        return JOB_OPENMP_WAIT;
    return role_is_cuda(role) || role_is_openacc(role) ? JOB_GPU : JOB_COMPUTATION;
}

bool part_is_measured(const struct profile *profile, enum job_figure part)
{
    for (uint32_t i = 0; i < profile->region_count; i++) {
        enum region_role role = profile->regions[i].role;
        if (part_of_role(role) == part || (part == JOB_MPI && role_is_mpi(role)) ||
            (part == JOB_OPENMP_WAIT && role_is_openmp(role)))
            return true;
    }
    return part == JOB_COMPUTATION;
}

/* What MPI reads or copies to do its work is MPI's time. A callback's is the program's again. */
static enum job_figure part_within(enum job_figure outer, enum job_figure own)
{
    return own != JOB_COMPUTATION && (outer == JOB_MPI || outer == JOB_IO) ? outer : own;
}

static uint32_t join_team(struct splitter *splitter, const struct profile_thread *thread,
                          const struct profile_node *node)
{
    uint32_t index = keys_add(&splitter->team_regions, &node->region, sizeof node->region);
    if (index == splitter->team_count)
        (void)APPEND(splitter->teams, splitter->team_count);
    struct team *team = &splitter->teams[index];
    team->latest_ns = (team->latest == thread ? team->latest_ns : 0) + node->total_ns;
    team->latest = thread;
    team->longest_ns = MAX(team->longest_ns, team->latest_ns);
    return index;
}

static double *parts_of(const struct splitter *splitter, uint32_t team, double *serial)
{
    return team < splitter->team_count ? splitter->teams[team].parts : serial;
}

/* Outside parallel regions, a part is that of the thread with the most of it. */
static void add_thread(struct splitter *splitter, const struct profile_thread *thread)
{
    struct place {
        enum job_figure part;
        uint32_t team;
    } *places = allocate(thread->node_count, sizeof *places);
    double serial[JOB_PART_COUNT] = {};
    for (uint32_t i = 0; i < thread->node_count; i++) {
        const struct profile_node *node = &thread->nodes[i];
        enum region_role role = splitter->regions[node->region].role;
        struct place outer = node->parent == PROFILE_NO_NODE
                                 ? (struct place){JOB_COMPUTATION, SERIAL}
                                 : places[node->parent];
        struct place *own = &places[i];
        *own = (struct place){part_within(outer.part, part_of_role(role)), outer.team};
        if (own->team == SERIAL && role == ROLE_OMP_PARALLEL)
            own->team = join_team(splitter, thread, node);
        parts_of(splitter, own->team, serial)[own->part] += (double)node->total_ns;
        parts_of(splitter, outer.team, serial)[outer.part] -= (double)node->total_ns;
    }
    for (enum job_figure part = JOB_MPI; part < JOB_PART_COUNT; part++)
        splitter->parts[part] = MAX(splitter->parts[part], serial[part]);
    free(places);
}

/* The time of a parallel region is divided as its threads' time in it is. */
static void add_team(struct splitter *splitter, const struct team *team)
{
    double sum = 0;
    for (enum job_figure part = 0; part < JOB_PART_COUNT; part++)
        sum += team->parts[part];
    for (enum job_figure part = JOB_MPI; sum > 0 && part < JOB_PART_COUNT; part++)
        splitter->parts[part] += MAX(team->parts[part], 0) * (double)team->longest_ns / sum;
}

void split_wall_time(const struct profile *profile, const struct member *threads, uint32_t count,
                     uint64_t wall_ns, uint64_t parts[JOB_PART_COUNT])
{
    struct splitter splitter = {.regions = profile->regions};
    for (uint32_t i = 0; i < count; i++)
        add_thread(&splitter, threads[i].thread);
    for (uint32_t i = 0; i < splitter.team_count; i++)
        add_team(&splitter, &splitter.teams[i]);
    double sum = 0;
    for (enum job_figure part = JOB_MPI; part < JOB_PART_COUNT; part++)
        sum += splitter.parts[part];
    /* Different threads' parts may overlap. */
    double scale = sum > (double)wall_ns ? (double)wall_ns / sum : 1;
    uint64_t left = wall_ns;
    for (enum job_figure part = JOB_MPI; part < JOB_PART_COUNT; part++) {
        double ns = splitter.parts[part] * scale + 0.5;
        parts[part] = ns < (double)left ? (uint64_t)ns : left;
        left -= parts[part];
    }
    parts[JOB_COMPUTATION] = left;
    keys_free(&splitter.team_regions);
    free(splitter.teams);
}
