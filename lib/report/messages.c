/* Point-to-point messages that the selected processes sent: by size, and by pair of ranks. */
#include "base/memory.h"
#include "report/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define NO_MESSAGES "No point-to-point messages were recorded."
#define BAR_WIDTH 30
#define MOST_GRID_SIZE 64
#define TEXT_PAIRS 10

struct size_row {
    uint64_t least, most, count, bytes;
    double count_percent, bytes_percent;
    double bar; /* 0 to 1 */
};

static char *label_bar(const void *view, uint32_t index, size_t room)
{
    const struct size_row *row = (const struct size_row *)view + index;
    size_t length = (size_t)(row->bar * (double)MIN(room, BAR_WIDTH));
    length = MAX(length, row->count != 0);
    return memset(allocate(length + 1, 1), '#', length);
}

static void count_sizes(const struct report *report, struct size_row *rows)
{
    uint64_t count = 0, bytes = 0, tallest = 1;
    for (uint32_t p = 0; p < report->process_count; p++) {
        for (uint32_t i = 0; i < report->processes[p]->messages_count; i++) {
            const struct profile_messages *messages = &report->processes[p]->messages[i];
            rows[messages->size_class].count += messages->count;
            rows[messages->size_class].bytes += messages->bytes;
            tallest = MAX(tallest, rows[messages->size_class].count);
            count += messages->count;
            bytes += messages->bytes;
        }
    }
    for (uint32_t c = 0; c < PROFILE_SIZE_CLASSES; c++) {
        rows[c].least = c ? (uint64_t)1 << (c - 1) : 0;
        rows[c].most = c ? rows[c].least + (rows[c].least - 1) : 0;
        rows[c].count_percent = 100 * quotient(rows[c].count, count);
        rows[c].bytes_percent = 100 * quotient(rows[c].bytes, bytes);
        rows[c].bar = (double)rows[c].count / (double)tallest;
    }
}

void write_message_sizes(struct report *report)
{
    struct size_row rows[PROFILE_SIZE_CLASSES] = {};
    struct sheet sheet = {"messages",
                          "Point-to-point messages by size, each row up to twice its least",
                          .if_empty = NO_MESSAGES,
                          .label_heading = "",
                          .label = label_bar,
                          .view = rows};
    count_sizes(report, rows);
    sheet_add(&sheet, "least_bytes", "At least", CELL_BYTES, VALUES(rows, least));
    sheet_add(&sheet, "most_bytes", NULL, CELL_BYTES, VALUES(rows, most));
    sheet_add(&sheet, "bytes", "Bytes", CELL_BYTES, VALUES(rows, bytes));
    sheet_add(&sheet, NULL, "%", CELL_PERCENT, VALUES(rows, bytes_percent));
    sheet_add(&sheet, "messages", "Messages", CELL_COUNT, VALUES(rows, count));
    sheet_add(&sheet, NULL, "%", CELL_PERCENT, VALUES(rows, count_percent));
    sheet.order = allocate(PROFILE_SIZE_CLASSES, sizeof *sheet.order);
    for (uint32_t c = 0; c < PROFILE_SIZE_CLASSES; c++)
        if (rows[c].count)
            sheet.order[sheet.row_count++] = c;
    write_sheet(report, &sheet);
}

struct pair {
    uint64_t sender, receiver, count, bytes;
};

static struct pair *find_pairs(const struct report *report, uint32_t *count)
{
    size_t most = 0;
    for (uint32_t p = 0; p < report->process_count; p++)
        most += report->processes[p]->messages_count;
    struct pair *pairs = allocate(most, sizeof *pairs);
    *count = 0;
    for (uint32_t p = 0; p < report->process_count; p++) {
        const struct profile_process *process = report->processes[p];
        struct keys receivers = {};
        for (uint32_t i = 0; i < process->messages_count; i++) {
            const struct profile_messages *sent = &process->messages[i];
            struct pair *pair =
                &pairs[*count + keys_add(&receivers, &sent->receiver, sizeof sent->receiver)];
            *pair = (struct pair){process->number, sent->receiver, pair->count + sent->count,
                                  pair->bytes + sent->bytes};
        }
        *count += receivers.count;
        keys_free(&receivers);
    }
    return pairs;
}

struct grid_row {
    const char *senders;
    uint64_t bytes[MOST_GRID_SIZE];
};

/* How many ranks share a row and a column, so that the grid fits the width. */
static uint64_t choose_block(const struct report *report, uint64_t ranks)
{
    uint32_t digits = (uint32_t)snprintf(NULL, 0, "%" PRIu64, ranks - 1);
    uint32_t senders_width = 2 + MAX(2 * digits + 1, 4), cell_width = 1 + MAX(digits, 4);
    uint64_t size = (report->options.width - senders_width) / cell_width;
    size = MIN(size, MOST_GRID_SIZE);
    /* Jobs mostly come in powers of two, and so do the nodes that hold them. */
    uint64_t block = 1;
    while (block * size < ranks)
        block *= 2;
    return block;
}

static void write_grid(struct report *report, const struct pair *pairs, uint32_t count)
{
    uint64_t ranks = report->profile->ranks;
    for (uint32_t i = 0; i < count; i++)
        ranks = MAX(ranks, MAX(pairs[i].sender, pairs[i].receiver) + 1);
    uint64_t block = choose_block(report, ranks);
    uint32_t size = (uint32_t)((ranks + block - 1) / block);
    struct sheet sheet = {.title = "Bytes sent from each rank (row) to each rank (column)"};
    struct grid_row *rows = sheet_keep(&sheet, allocate(size, sizeof *rows));
    sheet_add(&sheet, NULL, "From", CELL_TEXT, VALUES(rows, senders));
    for (uint32_t i = 0; i < size; i++) {
        uint64_t first = i * block, last = MIN(first + block, ranks) - 1;
        const char *heading = sheet_keep(&sheet, format_text("%" PRIu64, first));
        rows[i].senders =
            first == last ? heading : sheet_keep(&sheet, format_text("%s-%" PRIu64, heading, last));
        for (uint32_t j = 0; j < size; j++)
            rows[i].bytes[j] = BLANK;
        sheet_add(&sheet, NULL, heading, CELL_BRIEF, VALUES(rows, bytes[i]));
    }
    for (const struct pair *pair = pairs; pair < pairs + count; pair++) {
        uint64_t *cell = &rows[pair->sender / block].bytes[pair->receiver / block];
        *cell = (*cell == BLANK ? 0 : *cell) + pair->bytes;
    }
    if (block > 1)
        sheet.title = sheet_keep(
            &sheet, format_text("%s, summed over blocks of %s ranks; JSON and CSV have every pair",
                                sheet.title, format_count(NUMBER_TEXT, block)));
    sheet_order(&sheet, size, NULL);
    write_sheet(report, &sheet);
}

void write_matrix(struct report *report)
{
    struct sheet sheet = {"matrix", "Pairs of ranks by bytes", .if_empty = NO_MESSAGES};
    uint32_t count, top = report->options.top;
    const struct pair *pairs = sheet_keep(&sheet, find_pairs(report, &count));
    if (report->options.format == REPORT_TEXT && count) {
        write_grid(report, pairs, count);
        top = top || report->options.all ? top : TEXT_PAIRS;
    }
    sheet_add(&sheet, "sender", "From", CELL_ID, VALUES(pairs, sender));
    sheet_add(&sheet, "receiver", "To", CELL_ID, VALUES(pairs, receiver));
    sheet_add(&sheet, "messages", "Messages", CELL_COUNT, VALUES(pairs, count));
    sheet_add(&sheet, "bytes", "Bytes", CELL_BYTES, VALUES(pairs, bytes));
    sheet_order(&sheet, count, &VALUES(pairs, bytes));
    if (top && top < count) {
        sheet.row_count = top;
        sheet.footer = sheet_keep(
            &sheet, format_text("%s; --top N shows more",
                                format_counted(PHRASE, count - top, "more pair", "more pairs")));
    }
    write_sheet(report, &sheet);
}
