#include "groups.h"

#include "map.h"

#include <stdlib.h>

static MPI_Group world;
static bool has_world;
static struct map by_key;

static struct group *group_new(enum group_kind kind, uint32_t size, uint32_t run_count)
{
    struct group *group = calloc(1, sizeof *group + run_count * sizeof *group->runs);
    if (group) {
        group->run_count = run_count;
        group->head = (struct journal_group){kind, size};
    }
    return group;
}

/* Takes over `group`, which may be NULL. */
static struct group *intern(struct group *group)
{
    if (!group)
        return NULL;
    size_t size = sizeof group->head + group->run_count * sizeof *group->runs;
    const char *content = (const char *)group + offsetof(struct group, head);
    group->key = hash_bytes(content, size);
    struct group *known = map_get(&by_key, group->key);
    if (!known) {
        group->id = furrow_wrapper_define(DEFINITION_GROUP, content, size);
        if (group->id != WRAPPER_NO_DEFINITION && map_put(&by_key, group->key, group))
            return group;
    }
    free(group);
    return known;
}

/* Returns how many runs the ranks make. `runs` may be NULL. */
static uint32_t find_runs(const int *ranks, uint32_t size, struct journal_run *runs)
{
    uint32_t count = 0;
    for (uint32_t at = 0; at < size; count++) {
        struct journal_run run = {at, ranks[at], at + 1 < size ? ranks[at + 1] - ranks[at] : 0};
        while (at < size && run_member(&run, at) == (uint32_t)ranks[at])
            at++;
        if (runs)
            runs[count] = run;
    }
    return count;
}

/* `ranks` has room for twice the size. */
static bool translate(MPI_Group handle, int size, int *ranks)
{
    int *positions = ranks + size;
    for (int i = 0; i < size; i++)
        ranks[i] = positions[i] = i;
    if (handle != world && size &&
        PMPI(Group_translate_ranks)(handle, size, positions, world, ranks) != MPI_SUCCESS)
        return false;
    for (int i = 0; i < size; i++)
        if (ranks[i] == MPI_UNDEFINED)
            return false;
    return true;
}

const struct group *group_from(MPI_Group handle)
{
    int size;
    if (!has_world || PMPI(Group_size)(handle, &size) != MPI_SUCCESS)
        return NULL;
    int *ranks = calloc((size_t)size + 1, 2 * sizeof *ranks);
    struct group *group = ranks && translate(handle, size, ranks)
                              ? group_new(GROUP_OF_RANKS, size, find_runs(ranks, size, NULL))
                              : NULL;
    if (group)
        find_runs(ranks, size, group->runs);
    free(ranks);
    return intern(group);
}

const struct group *group_of_self(void)
{
    /* The run is this rank's own, so it is no part of the definition. */
    struct group *self = has_world ? group_new(GROUP_OF_SELF, 1, 1) : NULL;
    if (self) {
        int rank;
        PMPI(Group_rank)(world, &rank);
        self->run_count = 0;
        self->runs[0].first = rank;
    }
    return intern(self);
}

void groups_start(MPI_Group all)
{
    groups_stop();
    world = all;
    has_world = true;
    intern(group_new(GROUP_OF_LOCATIONS, 0, 0));
}

void groups_stop(void)
{
    if (has_world)
        PMPI(Group_free)(&world);
    has_world = false;
}

bool groups_are_started(void)
{
    return has_world;
}
