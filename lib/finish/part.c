#include "finish/part.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void add_note(struct profile_process *process, const char *format, ...)
{
    char *note;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&note, format, arguments);
    va_end(arguments);
    *APPEND(process->notes, process->note_count) = must(length < 0 ? NULL : note);
}

uint32_t part_table_size(const struct part *part, enum table table)
{
    return table == TABLE_REGIONS ? part->profile.region_count : part->tables[table].count;
}

static uint32_t *absorb_table(struct keys *whole, const struct keys *part)
{
    uint32_t *ids = allocate(part->count, sizeof *ids);
    for (uint32_t i = 0; i < part->count; i++)
        ids[i] = keys_add(whole, keys_get(part, i), keys_size(part, i));
    return ids;
}

/* Follows `map` by `ids`, which leaves its first `unchanged` entries alone. */
static void compose(struct id_map *map, const uint32_t *ids, uint32_t unchanged)
{
    uint32_t first = map->first < unchanged ? map->first : unchanged;
    uint32_t count = map->first + map->count - first;
    uint32_t *composed = count ? allocate(count, sizeof *composed) : NULL;
    for (uint32_t id = first; id < first + count; id++)
        composed[id - first] = ids[id < map->first ? id : map->ids[id - map->first]];
    free(map->ids);
    *map = (struct id_map){first, count, composed};
}

void part_absorb(struct part *whole, struct part *part)
{
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        uint32_t size = part_table_size(part, table);
        uint32_t *ids = table == TABLE_REGIONS
                            ? profile_absorb(&whole->profile, &part->profile)
                            : absorb_table(&whole->tables[table], &part->tables[table]);
        uint32_t unchanged = 0;
        while (unchanged < size && ids[unchanged] == unchanged)
            unchanged++;
        for (uint32_t i = 0; i < part->member_count; i++)
            compose(&part->members[i].maps[table], ids, unchanged);
        free(ids);
    }
    for (uint32_t i = 0; i < part->member_count; i++)
        *APPEND(whole->members, whole->member_count) = part->members[i];
    part->member_count = 0;
    if (part->facts.chunk_size)
        whole->facts.chunk_size = part->facts.chunk_size;
    whole->facts.needs_journal |= part->facts.needs_journal;
    whole->facts.lacks_messages |= part->facts.lacks_messages;
    part_free(part);
}

bool part_has_events(const struct part *part)
{
    for (uint32_t i = 0; i < part->profile.process_count; i++) {
        const struct profile_process *process = &part->profile.processes[i];
        for (uint32_t thread = 0; thread < process->thread_count; thread++)
            if (process->threads[thread].events)
                return true;
        if (part->members[i].has_trace && process->facts.location_count)
            return true;
    }
    return false;
}

void part_free(struct part *part)
{
    profile_free(&part->profile);
    for (enum table table = 0; table < TABLE_COUNT; table++) {
        keys_free(&part->tables[table]);
        for (uint32_t i = 0; i < part->member_count; i++)
            free(part->members[i].maps[table].ids);
    }
    free(part->members);
    *part = (struct part){};
}
