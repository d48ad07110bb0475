/* The heap by call path: Furrow's own, and below it the callers that unwinding found. */
#include "report/heap.h"

#include "base/hash.h"
#include "base/memory.h"
#include "report/fit.h"
#include "report/gpu.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_ROWS 5U
#define OVERVIEW_DEPTH 4U

/* A row names this many calls at most, or deep recursion would make the table quadratic. */
#define LONGEST_CHAIN 64U

#define CALLED_BY " < "
#define GAP "..."

struct link {
    const char *function, *file;
    uint32_t line;
};

/* From the call site outwards: the callers, and then the functions of the call path. */
struct chain {
    struct link links[LONGEST_CHAIN];
    uint32_t count, most;
    const char *region; /* the innermost call of the path that is no function; may be NULL */
};

struct path_row {
    const char *function, *file, *module, *via, *region, *callers;
    uint64_t line, weight, mean_bytes;
    uint64_t sums[HEAP_SUM_COUNT];
    double percent;
    const struct profile_process *process; /* and its first use, to make the label from */
    const struct heap_use *use;
    bool is_wanted;
};

struct table {
    const struct report *report;
    uint32_t depth;
    struct path_row *rows;
    uint32_t count;
};

static void add_link(struct chain *chain, const char *function, const char *file, uint32_t line)
{
    if (chain->count < chain->most)
        chain->links[chain->count++] = (struct link){function, file, line};
}

static void follow(const struct table *table, const struct profile_process *process,
                   const struct heap_use *use, struct chain *chain)
{
    const struct profile_heap *heap = &process->heap;
    chain->count = 0;
    chain->most = table->depth;
    chain->region = NULL;
    const char *outermost = NULL;
    for (uint32_t index = use->frame; chain->count < chain->most;) {
        const struct heap_frame *frame = &heap->frames[index];
        outermost = heap->names[frame->function];
        add_link(chain, outermost, heap->names[frame->file], frame->line);
        if (frame->caller == index)
            break;
        index = frame->caller;
    }
    if (use->is_cut)
        add_link(chain, GAP, "", 0);
    const struct profile_node *nodes = process->threads[use->thread].nodes;
    uint32_t node = use->node;
    for (uint32_t step = 0; node != PROFILE_NO_NODE && step < LONGEST_CHAIN; step++) {
        const struct profile_region *region = &table->report->profile->regions[nodes[node].region];
        node = nodes[node].parent;
        if (region->role != ROLE_FUNCTION) {
            chain->region = chain->region ? chain->region : region->name;
            continue;
        }
        /* The callers end with the innermost function of the path. */
        if (!outermost || use->is_cut || strcmp(region->name, outermost) != 0)
            add_link(chain, region->name, "", 0);
        outermost = NULL;
    }
}

static char *format_link(const char *function, const struct link *link)
{
    return link->line
               ? format_text("%s (%s:%" PRIu32 ")", function, basename(link->file), link->line)
               : copy_text(function);
}

static char *format_chain(const struct chain *chain)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    for (uint32_t i = 0; i < chain->count; i++) {
        char *link = format_link(chain->links[i].function, &chain->links[i]);
        fprintf(out, "%s%s", i ? CALLED_BY : "", link);
        free(link);
    }
    fclose(out);
    return must(text);
}

static bool is_wanted(const struct report *report, const struct chain *chain)
{
    const struct selection *selection = &report->options.selection;
    bool matches = chain->region && selection_has_name(selection, chain->region);
    for (uint32_t i = 0; !matches && i < chain->count; i++)
        matches = selection_has_name(selection, chain->links[i].function);
    return matches;
}

static uint64_t mix_text(uint64_t hash, const char *text)
{
    return hash_mix(hash, hash_text(text));
}

/* Thousands of ranks have the same rows, so a row's text is made only if it is new. */
static void add_use(struct table *table, struct sheet *sheet, struct keys *keys,
                    const struct profile_process *process, const struct heap_use *use)
{
    struct chain chain;
    follow(table, process, use, &chain);
    const struct heap_frame *site = &process->heap.frames[use->frame];
    char *const *names = process->heap.names;
    const char *region = chain.region ? chain.region : "";
    uint64_t key = mix_text(mix_text(0, names[use->via]), region);
    for (const struct link *link = chain.links; link < chain.links + chain.count; link++)
        key = mix_text(mix_text(key + link->line, link->function), link->file);
    uint32_t index = keys_add(keys, &key, sizeof key);
    if (index == table->count)
        *APPEND(table->rows, table->count) =
            (struct path_row){names[site->function],
                              names[site->file],
                              names[site->module],
                              names[use->via],
                              region,
                              sheet_keep(sheet, format_chain(&chain)),
                              site->line ? site->line : BLANK,
                              .process = process,
                              .use = use,
                              .is_wanted = is_wanted(table->report, &chain)};
    heap_add_sums(table->rows[index].sums, use->sums);
}

static char *fit_link(const char *function, const struct link *link, size_t room)
{
    char *name = bare_name(copy_text(function));
    /* A function template has its return type in front. */
    const char *blank = strstr(name, "operator") ? NULL : strrchr(name, ' ');
    char *whole = format_link(blank && blank[1] && !strchr(blank, ')') ? blank + 1 : name, link);
    char *escaped = text_escape(whole, TEXT_TERMINAL);
    free(name);
    free(whole);
    return fit_end(escaped, room);
}

/* The text goes on in further lines, between one call and the next. */
static void write_piece(FILE *out, const struct table *table, const char *joint, char *piece,
                        size_t room, size_t *used)
{
    const struct report_options *options = &table->report->options;
    if (*used && *used + strlen(joint) + text_width(piece) > room &&
        options->format == REPORT_TEXT) {
        fprintf(out, "\n%*s", (int)(MAX(options->width, room) - room + 1), "");
        *used = 1;
    }
    joint = *used ? joint : "";
    fprintf(out, "%s%s", joint, piece);
    *used += strlen(joint) + text_width(piece);
    free(piece);
}

/* "fopen < read_mesh (mesh.c:12) < main (main.c:40) in setup" */
static char *label_path(const void *view, uint32_t index, size_t room)
{
    const struct table *table = view;
    const struct path_row *row = &table->rows[index];
    struct chain chain;
    follow(table, row->process, row->use, &chain);
    char *text;
    size_t size, used = 0, piece_room = room - strlen(" in ") - 1;
    FILE *out = must(open_memstream(&text, &size));
    if (*row->via)
        write_piece(out, table, "", fit_link(row->via, &(struct link){}, piece_room), room, &used);
    for (const struct link *link = chain.links; link < chain.links + chain.count; link++)
        write_piece(out, table, CALLED_BY, fit_link(link->function, link, piece_room), room, &used);
    if (chain.region)
        write_piece(out, table, " in ", fit_label(chain.region, piece_room), room, &used);
    fclose(out);
    return must(text);
}

static void gather(struct table *table, struct sheet *sheet, enum heap_sum figure)
{
    const struct report *report = table->report;
    struct keys keys = {};
    uint64_t totals[HEAP_SUM_COUNT] = {};
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        for (uint32_t i = 0; i < process->heap.use_count; i++) {
            const struct heap_use *use = &process->heap.uses[i];
            if (number_set_has(&report->options.selection.threads,
                               process->threads[use->thread].number)) {
                add_use(table, sheet, &keys, process, use);
                heap_add_sums(totals, use->sums);
            }
        }
    }
    keys_free(&keys);
    table->rows = sheet_keep(sheet, table->rows ? table->rows : allocate(1, sizeof *table->rows));
    for (struct path_row *row = table->rows; row < table->rows + table->count; row++) {
        row->percent = 100 * quotient(row->sums[figure], totals[figure]);
        row->mean_bytes = row->sums[HEAP_BYTES] / MAX(row->sums[HEAP_ALLOCATIONS], 1);
        bool is_shown = row->is_wanted && row->percent >= report->options.min_percent;
        row->weight = is_shown ? row->sums[figure] : 0;
    }
}

static void add_columns(struct sheet *sheet, const struct path_row *rows, enum heap_sum figure)
{
    sheet_add(sheet, "function", NULL, CELL_TEXT, VALUES(rows, function));
    sheet_add(sheet, "file", NULL, CELL_TEXT, VALUES(rows, file));
    sheet_add(sheet, "line", NULL, CELL_ID, VALUES(rows, line));
    sheet_add(sheet, "module", NULL, CELL_TEXT, VALUES(rows, module));
    sheet_add(sheet, "via", NULL, CELL_TEXT, VALUES(rows, via));
    sheet_add(sheet, "callers", NULL, CELL_TEXT, VALUES(rows, callers));
    sheet_add(sheet, "region", NULL, CELL_TEXT, VALUES(rows, region));
    sheet_add(sheet, NULL, "%", CELL_PERCENT, VALUES(rows, percent));
    for (enum heap_sum sum = 0; sum < HEAP_SUM_COUNT; sum++) {
        const char *heading = sum % 2 ? "Bytes" : "Blocks";
        add_heap_column(sheet, sum, sum / 2 == figure / 2 ? heading : NULL, VALUES(rows, sums));
    }
    if (figure <= HEAP_BYTES)
        sheet_add(sheet, NULL, "Mean", CELL_BYTES, VALUES(rows, mean_bytes));
}

static void write_paths(struct report *report, const char *key, const char *option,
                        const char *title, enum heap_sum figure)
{
    uint32_t depth = report->options.selection.depth;
    uint32_t usual_depth = report->overview ? OVERVIEW_DEPTH : LONGEST_CHAIN;
    struct table table = {report, .depth = MIN(depth ? depth : usual_depth, LONGEST_CHAIN)};
    struct sheet sheet = {key, .label_heading = "Call < caller", .label = label_path,
                          .view = &table};
    sheet.title = sheet_keep(
        &sheet,
        format_text("%s%s", title, report->process_count > 1 ? ", summed over the processes" : ""));
    sheet.if_empty = !has_heap(report)              ? NO_HEAP
                     : figure == HEAP_UNFREED_BYTES ? "Every selected block was freed."
                                                    : "No allocation matches.";
    gather(&table, &sheet, figure);
    add_columns(&sheet, table.rows, figure);
    uint32_t top = report->options.top;
    report->options.top = choose_top(report, OVERVIEW_ROWS);
    write_heaviest(report, &sheet, table.count, VALUES(table.rows, weight), option);
    report->options.top = top;
}

void write_heap_peak(struct report *report)
{
    write_paths(report, "heap_peak", "--heap-peak", "What held the heap at its peak",
                HEAP_PEAK_BYTES);
}

void write_allocations(struct report *report)
{
    write_paths(report, "allocations", "--allocations", "Allocations by their number",
                HEAP_ALLOCATIONS);
}

void write_allocated(struct report *report)
{
    write_paths(report, "allocated", "--allocated", "Allocations by their bytes", HEAP_BYTES);
}

void write_unfreed(struct report *report)
{
    write_paths(report, "unfreed", "--unfreed", "What was never freed", HEAP_UNFREED_BYTES);
}
