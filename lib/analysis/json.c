/* The analysis for programs. */
#include "analysis/analysis.h"

#include "base/text.h"

#include <inttypes.h>

static void write_text_or_null(FILE *out, const char *before, const char *text)
{
    if (text)
        write_json_text(out, before, text);
    else
        fprintf(out, "%snull", before);
}

static void write_texts(FILE *out, char *const *texts, uint32_t count)
{
    fputc('[', out);
    for (uint32_t i = 0; i < count; i++)
        write_json_text(out, i ? "," : "", texts[i]);
    fputc(']', out);
}

/* Members of an object, not the object. */
static void write_place(FILE *out, const struct place *place)
{
    fputs("\"path\":", out);
    write_texts(out, place->path, place->depth);
    write_text_or_null(out, ",\"file\":", place->file);
    fprintf(out, ",\"line\":%u,\"ranks\":[", place->line);
    for (uint32_t i = 0; i < place->rank_count; i++)
        fprintf(out, "%s%u", i ? "," : "", place->ranks[i]);
    fputc(']', out);
}

static void write_finding(FILE *out, const struct finding *finding)
{
    write_json_text(out, "\n{\"kind\":", finding->kind);
    write_json_text(out, ",\"sentence\":", finding->sentence);
    fprintf(out, ",\"lost_ns\":%" PRIu64 ",\"is_bound\":%s,", finding->lost_ns,
            finding->is_bound ? "true" : "false");
    write_place(out, &finding->place);
    write_text_or_null(out, ",\"evidence\":", finding->evidence);
    write_text_or_null(out, ",\"advice\":", finding->advice);
    if (!finding->cause.depth) {
        fputs(",\"cause\":null}", out);
        return;
    }
    fprintf(out, ",\"cause\":{\"ns\":%" PRIu64 ",", finding->cause_ns);
    write_place(out, &finding->cause);
    fputs("}}", out);
}

static void write_path(FILE *out, const struct analysis *analysis)
{
    fprintf(out, "{\"ns\":%" PRIu64 ",\"parts\":[", analysis->path_ns);
    for (uint32_t i = 0; i < analysis->path_count; i++) {
        const struct path_part *part = &analysis->path[i];
        fprintf(out, "%s\n{\"ns\":%" PRIu64 ",\"mean_ns\":%" PRIu64 ",", i ? "," : "", part->ns,
                part->mean_ns);
        write_place(out, &part->place);
        fputc('}', out);
    }
    fputs("]}", out);
}

static void write_analysis(FILE *out, const struct analysis *analysis)
{
    const struct efficiency *efficiency = &analysis->efficiency;
    fprintf(out,
            "{\"ranks\":%u,\"threads\":%u,\"runtime_ns\":%" PRIu64 ",\"useful_ns\":%" PRIu64
            ",\"clock_error_ns\":%" PRIu64 ",\n\"efficiency\":{\"parallel\":%.6f,"
            "\"load_balance\":%.6f,\"communication\":%.6f},\n\"notes\":",
            analysis->ranks, analysis->threads, efficiency->runtime_ns, efficiency->useful_ns,
            analysis->clock_error_ns, efficiency->parallel, efficiency->load_balance,
            efficiency->communication);
    write_texts(out, analysis->notes, analysis->note_count);
    fputs(",\n\"findings\":[", out);
    for (uint32_t i = 0; i < analysis->findings.count; i++) {
        fputs(i ? "," : "", out);
        write_finding(out, &analysis->findings.items[i]);
    }
    fputs("],\n\"critical_path\":", out);
    write_path(out, analysis);
    fputc('}', out);
}

void series_write_json(FILE *out, const struct series *series)
{
    fprintf(out, "{\"scaling\":\"%s\",\"runs\":[", series->is_weak ? "weak" : "strong");
    for (uint32_t i = 0; i < series->count; i++) {
        const struct analyzed_run *run = &series->runs[i];
        write_json_text(out, i ? ",\n{\"run\":" : "\n{\"run\":", run->name);
        fprintf(out,
                ",\"speedup\":%.6f,\"scaling_efficiency\":%.6f,\"computation_scaling\":%.6f,"
                "\"global_efficiency\":%.6f,\"analysis\":\n",
                run->scaling.speedup, run->scaling.efficiency, run->scaling.computation,
                run->scaling.global);
        write_analysis(out, &run->analysis);
        fputc('}', out);
    }
    fputs("]}\n", out);
}
