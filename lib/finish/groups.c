#include "finish/groups.h"

#include "base/memory.h"
#include "finish/conversion.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define HIGHEST_LEVEL 6U

static uint64_t span_of(unsigned level)
{
    return level ? GROUP_FAN_IN * span_of(level - 1) : 1;
}

char *group_path(const char *parts_directory, unsigned level, uint32_t first_number)
{
    return format_text("%s/%u-%u", parts_directory, level, first_number);
}

bool group_exists(const char *parts_directory, unsigned level, uint32_t first_number)
{
    char *path = group_path(parts_directory, level, first_number);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

static bool all_exist(const char *parts_directory, unsigned level, uint64_t first, uint64_t end)
{
    while (first < end && group_exists(parts_directory, level, (uint32_t)first))
        first += span_of(level);
    return first >= end;
}

static bool merge_group(const char *parts_directory, unsigned level, uint64_t first, uint64_t end)
{
    char *path = group_path(parts_directory, level, (uint32_t)first);
    char *claim = format_text("%s.claim", path);
    struct part group = {};
    bool merged = mkdir(claim, 0777) == 0;
    if (merged)
        part_start(&group, parts_directory);
    for (; merged && first < end; first += span_of(level - 1)) {
        char *member_path = group_path(parts_directory, level - 1, (uint32_t)first);
        struct part member;
        merged = part_load(&member, member_path);
        part_absorb(&group, &member);
        free(member_path);
    }
    merged = merged && part_save(&group, path, &(struct error){});
    part_free(&group);
    free(claim);
    free(path);
    return merged;
}

bool groups_climb(const char *parts_directory, uint32_t number, uint32_t ranks)
{
    unsigned level = 1;
    for (; span_of(level) < ranks; level++) {
        uint64_t first = number - number % span_of(level);
        uint64_t end = MIN(first + span_of(level), ranks);
        /* A forked process is in no group, but may be the last to end. */
        if (number < ranks && (!all_exist(parts_directory, level - 1, first, end) ||
                               !merge_group(parts_directory, level, first, end)))
            return false;
    }
    return all_exist(parts_directory, level - 1, 0, ranks);
}

bool groups_load(struct part *part, const char *parts_directory, uint32_t number)
{
    bool loaded = false;
    for (unsigned level = HIGHEST_LEVEL + 1; !loaded && level-- > 0;) {
        if (number % span_of(level))
            continue;
        char *path = group_path(parts_directory, level, number);
        loaded = part_load(part, path) && part->member_count;
        free(path);
    }
    return loaded;
}
