#include "analysis/finding.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct finding *findings_add(struct findings *findings, const char *kind, char *sentence,
                             uint64_t lost_ns)
{
    struct finding *finding = APPEND(findings->items, findings->count);
    finding->kind = kind;
    finding->sentence = sentence;
    finding->lost_ns = lost_ns;
    return finding;
}

static int compare_findings(const void *left, const void *right)
{
    const struct finding *a = left, *b = right;
    if (a->lost_ns != b->lost_ns)
        return a->lost_ns > b->lost_ns ? -1 : 1;
    return strcmp(a->sentence, b->sentence);
}

void findings_rank(struct findings *findings)
{
    if (findings->count)
        qsort(findings->items, findings->count, sizeof *findings->items, compare_findings);
}

void findings_keep(struct findings *findings, uint32_t count)
{
    while (findings->count > count) {
        struct finding *finding = &findings->items[--findings->count];
        free(finding->sentence);
        free(finding->evidence);
        free(finding->advice);
        place_free(&finding->place);
        place_free(&finding->cause);
    }
}

void findings_free(struct findings *findings)
{
    findings_keep(findings, 0);
    free(findings->items);
    *findings = (struct findings){};
}

void place_add_call(struct place *place, const char *name)
{
    *APPEND(place->path, place->depth) = copy_text(name);
}

void place_add_rank(struct place *place, uint32_t rank)
{
    if (!place->rank_count || place->ranks[place->rank_count - 1] != rank)
        *APPEND(place->ranks, place->rank_count) = rank;
}

void place_set_source(struct place *place, const char *file, uint32_t line)
{
    free(place->file);
    place->file = *file ? copy_text(file) : NULL;
    place->line = *file ? line : 0;
}

char *place_ranks_text(const struct place *place)
{
    enum { MOST_RANGES = 6 };
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    fputs(place->rank_count == 1 ? "rank" : "ranks", out);
    uint32_t at = 0;
    for (int ranges = 0; at < place->rank_count && ranges < MOST_RANGES; ranges++) {
        uint32_t first = at++;
        while (at < place->rank_count && place->ranks[at] == place->ranks[at - 1] + 1)
            at++;
        fprintf(out, "%s %u", ranges ? "," : "", place->ranks[first]);
        if (at - first > 1)
            fprintf(out, "-%u", place->ranks[at - 1]);
    }
    if (at < place->rank_count)
        fprintf(out, " and %u more", place->rank_count - at);
    fclose(out);
    return must(text);
}

void place_free(struct place *place)
{
    for (uint32_t i = 0; i < place->depth; i++)
        free(place->path[i]);
    free(place->path);
    free(place->file);
    free(place->ranks);
    *place = (struct place){};
}
