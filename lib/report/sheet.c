#include "report/sheet.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

struct column *sheet_add(struct sheet *sheet, const char *key, const char *heading,
                         enum cell_type type, struct values values)
{
    struct column *column = APPEND(sheet->columns, sheet->column_count);
    *column = (struct column){.key = key, .heading = heading, .type = type, .values = values};
    return column;
}

void *sheet_keep(struct sheet *sheet, void *allocation)
{
    return *APPEND(sheet->kept, sheet->kept_count) = allocation;
}

static int compare_weights(const void *left, const void *right, void *data)
{
    const struct values *weights = data;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    uint64_t x = *(const uint64_t *)value_at(*weights, i);
    uint64_t y = *(const uint64_t *)value_at(*weights, j);
    return x != y ? (x < y) - (x > y) : (i > j) - (i < j);
}

void sheet_order(struct sheet *sheet, uint32_t count, const struct values *weights)
{
    sheet->order = allocate(count, sizeof *sheet->order);
    sheet->row_count = count;
    for (uint32_t i = 0; i < count; i++)
        sheet->order[i] = i;
    if (weights)
        qsort_r(sheet->order, count, sizeof *sheet->order, compare_weights, (void *)weights);
}

void sheet_free(struct sheet *sheet)
{
    for (uint32_t i = 0; i < sheet->kept_count; i++)
        free(sheet->kept[i]);
    free(sheet->kept);
    free(sheet->columns);
    free(sheet->order);
}

double quotient(uint64_t dividend, uint64_t divisor)
{
    return dividend < MISSING && divisor < MISSING && divisor ? (double)dividend / (double)divisor
                                                              : NAN;
}

bool cell_is_known(const struct column *column, uint32_t row)
{
    const void *value = value_at(column->values, row);
    if (column->type < CELL_PERCENT)
        return *(const uint64_t *)value < MISSING;
    if (column->type < CELL_TEXT)
        return isfinite(*(const double *)value);
    return column->type == CELL_FLAG || *(const char *const *)value;
}
