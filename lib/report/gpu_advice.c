/* The advice on GPUs: paragraphs in the text, and a table in the other formats. */
#include "report/gpu.h"

#include "analysis/gpu_advice.h"
#include "base/memory.h"

#include <stdlib.h>

#define OVERVIEW_ADVICE 5

struct advice_row {
    const struct finding *finding;
    char *path, *ranks;
};

static char *describe(const struct place *place, bool of_ranks)
{
    char *text = NULL;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    for (uint32_t i = 0; !of_ranks && i < place->depth; i++)
        fprintf(out, "%s%s", i ? ";" : "", place->path[i]);
    for (uint32_t i = 0; of_ranks && i < place->rank_count; i++) {
        bool follows = i && place->ranks[i - 1] + 1 == place->ranks[i];
        if (!follows || i + 1 == place->rank_count || place->ranks[i] + 1 != place->ranks[i + 1])
            fprintf(out, "%s%u", follows ? "-" : i ? "," : "", place->ranks[i]);
    }
    fclose(out);
    return must(text);
}

static void write_paragraphs(struct report *report, const struct advice_row *rows, uint32_t count)
{
    uint32_t top = choose_top(report, OVERVIEW_ADVICE);
    begin_block(report);
    fputs(count ? "GPU advice, by the most time that each could save\n"
                : "GPU advice: none. No flaw that Furrow knows could cost 2% of the run.\n",
          report->out);
    for (uint32_t i = 0; i < count && (!top || i < top); i++) {
        const struct finding *finding = rows[i].finding;
        write_paragraph(report, format_duration(NUMBER_TEXT, finding->lost_ns), LABEL_WIDTH, "%s.",
                        finding->sentence);
        write_paragraph(report, "  where", LABEL_WIDTH, "%s%s%s",
                        *rows[i].path ? rows[i].path : "(unknown)",
                        *rows[i].ranks ? ", on ranks " : "", rows[i].ranks);
        write_paragraph(report, "  why", LABEL_WIDTH, "%s.", finding->evidence);
        write_paragraph(report, "  try", LABEL_WIDTH, "%s.", finding->advice);
    }
    if (top && top < count)
        fprintf(report->out, "%u more%s\n", count - top,
                report->overview ? "; --advice shows all" : "");
}

static void write_table(struct report *report, const struct findings *findings,
                        const struct advice_row *rows)
{
    const struct finding *items = findings->count ? findings->items : &(struct finding){};
    struct sheet sheet = {.key = "gpu_advice"};
    sheet_add(&sheet, "kind", NULL, CELL_TEXT, VALUES(items, kind));
    sheet_add(&sheet, "bound_ns", NULL, CELL_NS, VALUES(items, lost_ns));
    sheet_add(&sheet, "path", NULL, CELL_TEXT, VALUES(rows, path));
    sheet_add(&sheet, "ranks", NULL, CELL_TEXT, VALUES(rows, ranks));
    sheet_add(&sheet, "sentence", NULL, CELL_TEXT, VALUES(items, sentence));
    sheet_add(&sheet, "evidence", NULL, CELL_TEXT, VALUES(items, evidence));
    sheet_add(&sheet, "advice", NULL, CELL_TEXT, VALUES(items, advice));
    write_heaviest(report, &sheet, findings->count, VALUES(items, lost_ns), "--advice");
}

void write_gpu_advice(struct report *report)
{
    struct findings findings = {};
    advise_on_gpus(&findings, report->profile, report->processes, report->process_count);
    findings_rank(&findings);
    struct advice_row *rows = allocate(findings.count, sizeof *rows);
    for (uint32_t i = 0; i < findings.count; i++)
        rows[i] = (struct advice_row){&findings.items[i], describe(&findings.items[i].place, false),
                                      describe(&findings.items[i].place, true)};
    if (report->options.format == REPORT_TEXT)
        write_paragraphs(report, rows, findings.count);
    else
        write_table(report, &findings, rows);
    for (uint32_t i = 0; i < findings.count; i++) {
        free(rows[i].path);
        free(rows[i].ranks);
    }
    free(rows);
    findings_free(&findings);
}
