/* A part on disk. It is a cache: if this Furrow cannot read it, the journal is converted again. */
#include "base/files.h"
#include "base/memory.h"
#include "finish/part.h"

#include <stdlib.h>
#include <string.h>

/* Goes into the checksum, so that another release rejects the file. */
#define PART_FORMAT "part 1 of Furrow " FURROW_VERSION

static uint64_t seal(const char *bytes, size_t size)
{
    return journal_checksum(journal_checksum(0, PART_FORMAT, sizeof PART_FORMAT), bytes, size);
}

static void put_word(FILE *out, uint32_t word)
{
    fwrite(&word, sizeof word, 1, out);
}

static void put_part(FILE *out, const struct part *part)
{
    fwrite(&part->facts, sizeof part->facts, 1, out);
    for (const struct keys *table = part->tables; table < part->tables + TABLE_COUNT; table++) {
        put_word(out, table->count);
        for (uint32_t i = 0; i < table->count; i++) {
            put_word(out, (uint32_t)keys_size(table, i));
            fwrite(keys_get(table, i), 1, keys_size(table, i), out);
        }
    }
    put_word(out, part->member_count);
    for (uint32_t m = 0; m < part->member_count; m++) {
        const struct member *member = &part->members[m];
        put_word(out, member->has_trace);
        for (const struct id_map *map = member->maps; map < member->maps + TABLE_COUNT; map++) {
            put_word(out, map->first);
            put_word(out, map->count);
            for (uint32_t i = 0; i < map->count; i++)
                put_word(out, map->ids[i]);
        }
    }
}

bool part_save(const struct part *part, const char *path, struct error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *memory = must(open_memstream(&bytes, &size));
    put_part(memory, part);
    bool is_whole = !ferror(memory);
    must(fclose(memory) == 0 && is_whole ? bytes : NULL);

    char *profile_path = format_text("%s.json", path);
    struct draft draft;
    bool saved =
        profile_write(&part->profile, profile_path, error) && draft_open(&draft, path, error);
    if (saved) {
        fwrite(&(uint64_t){seal(bytes, size)}, sizeof(uint64_t), 1, draft.stream);
        fwrite(bytes, 1, size, draft.stream);
        saved = draft_commit(&draft, error);
    }
    free(profile_path);
    free(bytes);
    return saved;
}

static uint32_t take_word(const char **next)
{
    uint32_t word;
    memcpy(&word, *next, sizeof word);
    *next += sizeof word;
    return word;
}

/* The seal vouches for these bytes. */
static void take_part(const char *next, struct part *part)
{
    memcpy(&part->facts, next, sizeof part->facts);
    next += sizeof part->facts;
    for (struct keys *table = part->tables; table < part->tables + TABLE_COUNT; table++) {
        for (uint32_t left = take_word(&next); left > 0; left--) {
            uint32_t size = take_word(&next);
            keys_add(table, next, size);
            next += size;
        }
    }
    for (uint32_t left = take_word(&next); left > 0; left--) {
        struct member *member = APPEND(part->members, part->member_count);
        member->has_trace = take_word(&next);
        for (struct id_map *map = member->maps; map < member->maps + TABLE_COUNT; map++) {
            map->first = take_word(&next);
            map->count = take_word(&next);
            map->ids = map->count ? allocate(map->count, sizeof *map->ids) : NULL;
            for (uint32_t i = 0; i < map->count; i++)
                map->ids[i] = take_word(&next);
        }
    }
}

static bool fits_its_profile(const struct part *part)
{
    bool fits = part->member_count == part->profile.process_count;
    for (uint32_t i = 0; fits && i < part->member_count; i++) {
        const struct id_map *map = &part->members[i].maps[TABLE_REGIONS];
        fits = map->first <= part->profile.region_count;
        for (uint32_t id = 0; fits && id < map->count; id++)
            fits = map->ids[id] < part->profile.region_count;
    }
    return fits;
}

bool part_load(struct part *part, const char *path)
{
    *part = (struct part){};
    struct error ignored;
    size_t size = 0;
    uint64_t stored;
    char *bytes = file_read(path, &size, &ignored);
    char *profile_path = format_text("%s.json", path);
    bool loaded = size > sizeof stored && memcpy(&stored, bytes, sizeof stored) &&
                  stored == seal(bytes + sizeof stored, size - sizeof stored) &&
                  profile_read(&part->profile, profile_path, &ignored);
    if (loaded)
        take_part(bytes + sizeof stored, part);
    loaded = loaded && fits_its_profile(part);
    if (!loaded)
        part_free(part);
    free(profile_path);
    free(bytes);
    return loaded;
}
