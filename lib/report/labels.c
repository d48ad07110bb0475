#include "report/labels.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"
#include "report/fit.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum place_kind { PLACE_NONE, PLACE_LINE, PLACE_MODULE, PLACE_PATH, PLACE_ADDRESS, PLACE_INDEX };

static char *source_line(const char *file, uint32_t line)
{
    return line ? format_text("%s:%" PRIu32, file, line) : copy_text(file);
}

/* Empty where this kind says nothing about the region. */
static char *place_of(const struct profile *profile, uint32_t index, enum place_kind kind)
{
    const struct profile_region *region = &profile->regions[index];
    switch (kind) {
    case PLACE_NONE:
        return copy_text("");
    case PLACE_LINE:
        if (!*region->file && region->role == ROLE_USER)
            return copy_text("user region");
        return source_line(basename(region->file), *region->file ? region->line : 0);
    case PLACE_MODULE:
        return copy_text(basename(region->module));
    case PLACE_PATH:
        return source_line(region->file, *region->file ? region->line : 0);
    case PLACE_ADDRESS:
        if (!*region->module)
            return copy_text("");
        return format_text("%s+0x%" PRIx64, basename(region->module), region->offset);
    default:
        return format_text("region %" PRIu32, index);
    }
}

/* Settles the regions in `open` that this kind of place tells apart; returns how many remain. */
static uint32_t settle(const struct profile *profile, enum place_kind kind, char **places,
                       uint32_t *open, uint32_t count)
{
    struct keys labels = {};
    uint32_t *label_of = allocate(count, sizeof *label_of), *uses = allocate(count, sizeof *uses);
    for (uint32_t i = 0; i < count; i++) {
        places[open[i]] = place_of(profile, open[i], kind);
        /* Names can be long. Two that collide only get a place which they could do without. */
        const uint64_t label[] = {hash_text(profile->regions[open[i]].name),
                                  kind == PLACE_INDEX ? open[i] : hash_text(places[open[i]])};
        label_of[i] = keys_add(&labels, label, sizeof label);
        uses[label_of[i]]++;
    }
    uint32_t remaining = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t region = open[i];
        bool unique = uses[label_of[i]] == 1, empty = !*places[region];
        if (!unique || empty) {
            free(places[region]);
            places[region] = NULL;
        }
        if (!unique || (empty && kind != PLACE_NONE))
            open[remaining++] = region;
    }
    keys_free(&labels);
    free(label_of);
    free(uses);
    return remaining;
}

char **find_places(const struct profile *profile)
{
    uint32_t count = profile->region_count;
    char **places = allocate(count, sizeof *places);
    uint32_t *open = allocate(count, sizeof *open);
    for (uint32_t i = 0; i < count; i++)
        open[i] = i;
    for (enum place_kind kind = PLACE_NONE; count && kind <= PLACE_INDEX; kind++)
        count = settle(profile, kind, places, open, count);
    free(open);
    return places;
}

char *region_label(const struct profile_region *region, const char *place, size_t width)
{
    char *name = text_escape(region->name, TEXT_TERMINAL);
    if (!place)
        return fit_name(name, width);
    size_t name_width = text_width(name), room = width - strlen(" []");
    char *where = text_escape(place, TEXT_TERMINAL);
    fit_end(where, room - (name_width < room / 2 ? name_width : room / 2));
    char *label = format_text("%s [%s]", fit_name(name, room - text_width(where)), where);
    free(name);
    free(where);
    return label;
}

static bool is_exactly(const struct profile_region *region, const char *place, const char *name)
{
    char *label = region_label(region, place, SIZE_MAX);
    bool same =
        !strcmp(label, name) || !strcmp(region->name, name) || !strcmp(region->mangled, name);
    free(label);
    return same;
}

/* "solve" stands for "void ns::solve<int>(int)", and so does "ns::solve". */
static bool is_short_for(const struct profile_region *region, const char *, const char *name)
{
    char *bare = bare_name(copy_text(region->name));
    size_t length = strlen(bare), wanted = strlen(name);
    bool same = wanted <= length && !strcmp(bare + length - wanted, name) &&
                (wanted == length || strchr(": ", bare[length - wanted - 1]));
    free(bare);
    return same;
}

static void fail_with_hint(const struct profile *profile, const char *name, struct error *error)
{
    for (uint32_t i = 0; i < profile->region_count; i++) {
        if (!strcasestr(profile->regions[i].name, name))
            continue;
        char *label = region_label(&profile->regions[i], NULL, 200);
        fail(error, "no function or region is named \"%s\"; did you mean \"%s\"?", name, label);
        free(label);
        return;
    }
    fail(error, "no function or region is named \"%s\"; --flat lists them", name);
}

bool *find_regions(const struct profile *profile, char *const *places, const char *name,
                   struct error *error)
{
    bool *found = allocate(profile->region_count, sizeof *found);
    bool any = false;
    for (int pass = 0; pass < 2 && !any; pass++)
        for (uint32_t i = 0; i < profile->region_count; i++)
            any |= found[i] =
                (pass ? is_short_for : is_exactly)(&profile->regions[i], places[i], name);
    if (any)
        return found;
    free(found);
    fail_with_hint(profile, name, error);
    return NULL;
}
