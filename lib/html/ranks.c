/* The two pictures with a place for each rank: who sends to whom, and who spends its time where. */
#include "html/page.h"

#include "base/memory.h"
#include "report/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define MOST_MATRIX_SIZE 128
#define MOST_BARS 1024
#define BAR_PARTS 8

struct traffic_cell {
    uint64_t messages, bytes;
};

/* 0 if there are no messages. */
static uint64_t count_matrix_ranks(const struct report *report)
{
    uint64_t ranks = 0;
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        for (uint32_t i = 0; i < process->messages_count; i++)
            ranks = MAX(ranks, (uint64_t)MAX(process->number, process->messages[i].receiver) + 1);
    }
    return ranks ? MAX(ranks, report->profile->ranks) : 0;
}

void page_add_matrix(struct page *page, const struct report *report)
{
    uint64_t ranks = count_matrix_ranks(report), block = 1;
    if (!ranks)
        return;
    while (block * MOST_MATRIX_SIZE < ranks)
        block *= 2;
    uint64_t size = howmany(ranks, block);
    struct traffic_cell *cells = allocate(size * size, sizeof *cells);
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        for (uint32_t i = 0; i < process->messages_count; i++) {
            const struct profile_messages *sent = &process->messages[i];
            uint64_t cell = process->number / block * size + sent->receiver / block;
            cells[cell].messages += sent->count;
            cells[cell].bytes += sent->bytes;
        }
    }
    fprintf(page->out, ",\n\"matrix\":{\"ranks\":%" PRIu64 ",\"block\":%" PRIu64 ",\"cells\":[",
            ranks, block);
    for (uint64_t i = 0; i < size * size; i++)
        fprintf(page->out, "%s%" PRIu64 ",%" PRIu64, i ? "," : "", cells[i].messages,
                cells[i].bytes);
    fputs("]}", page->out);
    free(cells);
    if (block > 1)
        page_note(page, "The communication matrix sums blocks of %" PRIu64 " ranks.", block);
}

/* Self time by bar, then part: the largest functions, and last all the others. */
struct loads {
    const struct report *report;
    bool by_rank; /* else by thread */
    uint32_t units, block, part_count;
    uint32_t regions[BAR_PARTS];
    uint64_t (*bars)[BAR_PARTS + 1];
};

static void choose_parts(struct loads *loads, const struct paths *paths)
{
    struct table table = table_make(paths, VIEW_FLAT);
    struct sheet sheet = {};
    sheet_order(&sheet, table.count,
                &(struct values){table.amounts,
                                 loads->report->quantities.measured * sizeof *table.amounts});
    for (uint32_t i = 0; i < MIN(table.count, BAR_PARTS); i++)
        if (amounts_of(&table, sheet.order[i])->self)
            loads->regions[loads->part_count++] = table.rows[sheet.order[i]].region;
    sheet_free(&sheet);
    table_free(&table);
}

static uint32_t part_of(const struct loads *loads, uint32_t region)
{
    uint32_t part = 0;
    while (part < loads->part_count && loads->regions[part] != region)
        part++;
    return part;
}

static void add_member(struct loads *loads, const struct paths *paths, uint32_t member)
{
    uint32_t unit = loads->by_rank ? paths->members[member].rank_position : member;
    if (unit == NOT_A_RANK)
        return;
    uint64_t *bar = loads->bars[unit / loads->block];
    struct profile_thread thread = paths_borrow(paths, member);
    for (uint32_t i = 0; i < thread.node_count; i++) {
        const struct profile_node *node = &thread.nodes[i];
        bar[part_of(loads, node->region)] += node->total_ns;
        if (node->parent != PROFILE_NO_NODE)
            bar[part_of(loads, thread.nodes[node->parent].region)] -= node->total_ns;
    }
    paths_release(paths, &thread);
}

static void write_bar(struct page *page, const struct loads *loads, uint32_t first)
{
    const struct report *report = loads->report;
    uint32_t count = MIN(loads->block, loads->units - first);
    char name[PHRASE_SIZE];
    if (loads->by_rank)
        snprintf(name, sizeof name, "rank %u", report->ranks[first]->number);
    else
        format_member(name, report, &report->members[first]);
    fprintf(page->out, count > 1 ? "%s[\"%s and %u more\"" : "%s[\"%s\"", first ? ",\n" : "", name,
            count - 1);
    for (uint32_t part = 0; part <= loads->part_count; part++)
        fprintf(page->out, ",%" PRIu64, loads->bars[first / loads->block][part] / count);
    fputc(']', page->out);
}

void page_add_loads(struct page *page, const struct report *report)
{
    struct loads loads = {report, .by_rank = report->rank_count > 1};
    loads.units = loads.by_rank ? report->rank_count : report->member_count;
    if (loads.units < 2)
        return;
    loads.block = howmany(loads.units, MOST_BARS);
    loads.bars = allocate(MOST_BARS, sizeof *loads.bars);
    struct paths paths = paths_merge(report, report->members, report->member_count);
    choose_parts(&loads, &paths);
    for (uint32_t i = 0; i < report->member_count; i++)
        add_member(&loads, &paths, i);
    paths_free(&paths);
    const char *noun = loads.by_rank ? "rank" : "thread";
    fprintf(page->out, ",\n\"loads\":{\"noun\":\"%s\",\"parts\":[", noun);
    for (uint32_t i = 0; i < loads.part_count; i++)
        fprintf(page->out, "%s%u", i ? "," : "",
                page_name(page, report->profile->regions[loads.regions[i]].name));
    fputs("],\"bars\":[", page->out);
    for (uint32_t first = 0; first < loads.units; first += loads.block)
        write_bar(page, &loads, first);
    fputs("]}", page->out);
    free(loads.bars);
    if (loads.block > 1)
        page_note(page, "Each bar of the balance is the mean of %u %ss.", loads.block, noun);
}
