/* The analysis for people. */
#include "analysis/analysis.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define CALLS_AT_EACH_END 4

static void write_place(FILE *out, const struct place *place)
{
    for (uint32_t i = 0; i < place->depth; i++) {
        if (i == CALLS_AT_EACH_END && place->depth > 2 * CALLS_AT_EACH_END + 1) {
            fprintf(out, " > (%u more)", place->depth - 2 * CALLS_AT_EACH_END);
            i = place->depth - CALLS_AT_EACH_END;
        }
        fputs(i ? " > " : "", out);
        text_write(out, place->path[i], TEXT_TERMINAL);
    }
    if (place->file) {
        const char *slash = strrchr(place->file, '/');
        fputs(place->depth ? ", " : "", out);
        text_write(out, slash ? slash + 1 : place->file, TEXT_TERMINAL);
        if (place->line)
            fprintf(out, ":%u", place->line);
    }
    if (place->rank_count) {
        char *ranks = place_ranks_text(place);
        fprintf(out, "%s%s", place->depth || place->file ? ", " : "", ranks);
        free(ranks);
    }
}

static void write_line(FILE *out, const char *label, const char *text)
{
    if (!text)
        return;
    fputs(label, out);
    text_write(out, text, TEXT_TERMINAL);
    fputc('\n', out);
}

static void write_finding(FILE *out, uint32_t number, const struct finding *finding)
{
    fprintf(out, "\n%2u. %s%s %s. ", number, finding->is_bound ? "Up to " : "",
            format_duration(NUMBER_TEXT, finding->lost_ns), finding->is_bound ? "to gain" : "lost");
    write_line(out, "", finding->sentence);
    if (finding->place.depth || finding->place.rank_count) {
        fputs("    Where:  ", out);
        write_place(out, &finding->place);
        fputc('\n', out);
    }
    if (finding->cause.depth) {
        fputs("    Cause:  ", out);
        write_place(out, &finding->cause);
        fprintf(out, " (explains %s)\n", format_duration(NUMBER_TEXT, finding->cause_ns));
    }
    write_line(out, "    Detail: ", finding->evidence);
    write_line(out, "    Try:    ", finding->advice);
}

static void write_findings(FILE *out, const struct analysis *analysis)
{
    if (analysis->findings.count)
        fputs("\nFindings, with time summed over threads\n", out);
    else if (analysis->threads <= 1)
        fputs("\nNo findings: one thread has nobody to wait for.\n", out);
    else
        fprintf(out, "\nNo findings: no call waits for %g%% or more of all threads' time.\n",
                analysis->min_percent);
    for (uint32_t i = 0; i < analysis->findings.count; i++)
        write_finding(out, i + 1, &analysis->findings.items[i]);
}

static void write_efficiency(FILE *out, const struct efficiency *efficiency)
{
    fprintf(out,
            "\nParallel efficiency          %5.1f%%  of the time is computation\n"
            "  Load balance               %5.1f%%  the average thread's computation against the "
            "busiest's\n"
            "  Communication efficiency   %5.1f%%  of the busiest thread's time is computation\n",
            100 * efficiency->parallel, 100 * efficiency->load_balance,
            100 * efficiency->communication);
}

static void write_path(FILE *out, const struct analysis *analysis)
{
    if (!analysis->path_count)
        return;
    fprintf(out, "\nCritical path, %s: only time saved here shortens the run\n",
            format_duration(NUMBER_TEXT, analysis->path_ns));
    fputs("     Self   Share  Imbalance  Call path\n", out);
    for (uint32_t i = 0; i < analysis->path_count; i++) {
        const struct path_part *part = &analysis->path[i];
        bool is_uneven = part->ns > part->mean_ns + analysis->clock_error_ns;
        fprintf(out, "%9s  %5.1f%%  %9s  ", format_duration(NUMBER_TEXT, part->ns),
                100 * (double)part->ns / (double)analysis->path_ns,
                is_uneven ? format_duration(NUMBER_TEXT, part->ns - part->mean_ns) : "-");
        write_place(out, &part->place);
        fputc('\n', out);
    }
}

static void write_run(FILE *out, const struct analyzed_run *run)
{
    const struct analysis *analysis = &run->analysis;
    text_write(out, run->name, TEXT_TERMINAL);
    fprintf(out, ": %s on %u rank%s", format_duration(NUMBER_TEXT, analysis->efficiency.runtime_ns),
            analysis->ranks, analysis->ranks == 1 ? "" : "s");
    if (analysis->threads > analysis->ranks)
        fprintf(out, ", %u threads in all", analysis->threads);
    if (analysis->clock_error_ns)
        fprintf(out, "; waits up to the clock error of %s are ignored",
                format_duration(NUMBER_TEXT, analysis->clock_error_ns));
    fputc('\n', out);
    for (uint32_t i = 0; i < analysis->note_count; i++)
        write_line(out, "Note: ", analysis->notes[i]);
    write_findings(out, analysis);
    if (analysis->threads > 1)
        write_efficiency(out, &analysis->efficiency);
    write_path(out, analysis);
}

static void write_scaling(FILE *out, const struct series *series)
{
    fprintf(out, "%s scaling\n", series->is_weak ? "Weak" : "Strong");
    fputs("Threads       Time  Speedup  Scaling   Global  Computation  Parallel  Balance    Comm.  "
          "Run\n",
          out);
    for (const struct analyzed_run *run = series->runs; run < series->runs + series->count; run++) {
        const struct efficiency *own = &run->analysis.efficiency;
        fprintf(out, "%7u  %9s  %7.2f  %6.1f%%  %6.1f%%  %10.1f%%  %7.1f%%  %6.1f%%  %6.1f%%  ",
                run->analysis.threads, format_duration(NUMBER_TEXT, own->runtime_ns),
                run->scaling.speedup, 100 * run->scaling.efficiency, 100 * run->scaling.global,
                100 * run->scaling.computation, 100 * own->parallel, 100 * own->load_balance,
                100 * own->communication);
        write_line(out, "", run->name);
    }
    fputc('\n', out);
}

void series_write_text(FILE *out, const struct series *series)
{
    if (series->count > 1)
        write_scaling(out, series);
    write_run(out, &series->runs[series->count - 1]);
}
