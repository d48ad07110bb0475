#include "report/spread.h"

#include "base/memory.h"

#include <math.h>

/* Until the end, min_rank and max_rank are positions. */
static void settle(struct spread *spread)
{
    if (!spread->latest)
        return;
    uint32_t position = spread->latest - 1;
    if (position == 0 || spread->pending < spread->min) {
        spread->min = spread->pending;
        spread->min_rank = position;
    }
    if (spread->pending > spread->max) {
        spread->max = spread->pending;
        spread->max_rank = position;
    }
    spread->unbroken += spread->unbroken == position;
    spread->sum += spread->pending;
    spread->pending = 0;
}

void spread_add(struct spread *spread, uint32_t position, uint64_t value)
{
    if (spread->latest != position + 1)
        settle(spread);
    spread->latest = position + 1;
    spread->pending += value;
}

void spread_finish(struct spread *spread, const struct report *report)
{
    settle(spread);
    if (spread->unbroken < report->rank_count && spread->min) {
        spread->min = 0;
        spread->min_rank = spread->unbroken;
    }
    spread->min_rank = report->ranks[spread->min_rank]->number;
    spread->max_rank = report->ranks[spread->max_rank]->number;
    spread->mean = spread->sum / report->rank_count;
    spread->exact_mean = quotient(spread->sum, report->rank_count);
    spread->imbalance = quotient(spread->max, spread->sum) * report->rank_count;
}

void spread_set_unknown(struct spread *spread, uint64_t why)
{
    *spread = (struct spread){why, why, why, BLANK, BLANK, .exact_mean = NAN, .imbalance = NAN};
}

void add_spread_columns(struct sheet *sheet, const struct spread *spreads, const char *key,
                        enum cell_type type, bool is_shown)
{
    bool is_time = type == CELL_NS;
    const struct column columns[] = {
        {"min", "Min", type, .values = VALUES(spreads, min)},
        {"min_rank", "rank", CELL_ID, .values = VALUES(spreads, min_rank)},
        {"mean", "Mean", is_time ? CELL_NS : CELL_REAL,
         .values = is_time ? VALUES(spreads, mean) : VALUES(spreads, exact_mean)},
        {"max", "Max", type, .values = VALUES(spreads, max)},
        {"max_rank", "rank", CELL_ID, .values = VALUES(spreads, max_rank)},
        {"imbalance", "Max/mean", CELL_RATIO, .values = VALUES(spreads, imbalance)}};
    for (const struct column *column = columns; column < columns + COUNT_OF(columns); column++)
        sheet_add(sheet, sheet_keep(sheet, format_text("%s_%s", key, column->key)),
                  is_shown ? column->heading : NULL, column->type, column->values);
}
