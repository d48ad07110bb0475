/* What `furrow analyze` says, with its texts and paths kept short. */
#include "html/page.h"

#include "analysis/analysis.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_CALLS 6
#define MOST_NOTES 10

static void write_place(struct page *page, const char *before, const struct place *place)
{
    char *ranks = place_ranks_text(place);
    fprintf(page->out, "%s{\"file\":%u,\"line\":%u,\"ranks\":%u,\"depth\":%u,\"path\":[", before,
            page_text(page, place->file ? basename(place->file) : ""), place->line,
            page_text(page, place->rank_count ? ranks : ""), place->depth);
    free(ranks);
    for (uint32_t first = place->depth - MIN(place->depth, MOST_CALLS), i = first; i < place->depth;
         i++)
        fprintf(page->out, "%s%u", i > first ? "," : "", page_name(page, place->path[i]));
    fputs("]}", page->out);
}

static void write_finding(struct page *page, const struct finding *finding)
{
    fprintf(page->out,
            "{\"sentence\":%u,\"evidence\":%u,\"advice\":%u,\"lost\":%" PRIu64
            ",\"isBound\":%d,\"explained\":%" PRIu64,
            page_text(page, finding->sentence),
            page_text(page, finding->evidence ? finding->evidence : ""),
            page_text(page, finding->advice ? finding->advice : ""), finding->lost_ns,
            finding->is_bound, finding->cause_ns);
    write_place(page, ",\"place\":", &finding->place);
    write_place(page, ",\"cause\":", &finding->cause);
    fputc('}', page->out);
}

static void write_analysis(struct page *page, const struct analysis *analysis)
{
    const struct efficiency *efficiency = &analysis->efficiency;
    fprintf(page->out,
            ",\n\"analysis\":{\"threads\":%u,\"parallel\":%.4f,\"balance\":%.4f,"
            "\"communication\":%.4f,\"minPercent\":%g,\"findings\":[",
            analysis->threads, efficiency->parallel, efficiency->load_balance,
            efficiency->communication, analysis->min_percent);
    for (uint32_t i = 0; i < analysis->findings.count; i++) {
        fputs(i ? ",\n" : "", page->out);
        write_finding(page, &analysis->findings.items[i]);
    }
    fprintf(page->out, "],\"pathNs\":%" PRIu64 ",\"path\":[", analysis->path_ns);
    for (uint32_t i = 0; i < analysis->path_count; i++) {
        fprintf(page->out, "%s{\"ns\":%" PRIu64, i ? ",\n" : "", analysis->path[i].ns);
        write_place(page, ",\"place\":", &analysis->path[i].place);
        fputc('}', page->out);
    }
    fputs("],\"notes\":[", page->out);
    for (uint32_t i = 0; i < MIN(analysis->note_count, MOST_NOTES); i++)
        fprintf(page->out, "%s%u", i ? "," : "", page_text(page, analysis->notes[i]));
    fputs("]}", page->out);
}

bool page_add_findings(struct page *page, const struct profile *profile, const char *anchor_path,
                       struct error *error)
{
    struct analysis analysis;
    if (!analyze(&analysis, anchor_path, profile->from_trace ? NULL : profile, &ANALYSIS_DEFAULTS,
                 error))
        return false;
    write_analysis(page, &analysis);
    analysis_free(&analysis);
    return true;
}
