#include "profile/annex.h"

#include <stdlib.h>
#include <string.h>

const struct annex *const annexes[] = {&gpu_annex,  &openmp_annex, &io_annex,
                                       &heap_annex, &facts_annex,  NULL};

struct rows annex_rows(const struct profile_process *process, const struct annex_table *table)
{
    struct rows rows;
    memcpy((void *)&rows.first, (const char *)process + table->rows_offset, sizeof rows.first);
    memcpy(&rows.count, (const char *)process + table->count_offset, sizeof rows.count);
    return rows;
}

void annex_set_rows(struct profile_process *process, const struct annex_table *table,
                    struct rows rows)
{
    memcpy((char *)process + table->rows_offset, (void *)&rows.first, sizeof rows.first);
    memcpy((char *)process + table->count_offset, &rows.count, sizeof rows.count);
}

bool annex_is_empty(const struct profile_process *process, const struct annex *annex)
{
    for (size_t i = 0; i < annex->table_count; i++)
        if (annex_rows(process, &annex->tables[i]).count)
            return false;
    return true;
}

static uint32_t *index_at(struct rows rows, const struct annex_table *table, uint32_t row,
                          const struct profile_field *field)
{
    return (uint32_t *)(rows.first + row * table->row_size + field->offset);
}

static const char *row_fault(const struct profile_process *process, const struct annex_table *table,
                             uint32_t row, uint32_t *limits)
{
    limits[REFERS_TO_PATH] = 0;
    for (const struct profile_field *field = table->fields;
         field < table->fields + table->field_count; field++) {
        if (field->refers_to == REFERS_TO_NOTHING)
            continue;
        uint32_t index = *index_at(annex_rows(process, table), table, row, field);
        if (index == PROFILE_NO_NODE && may_be_none(field))
            continue;
        if (index >= limits[field->refers_to])
            return field->name;
        if (field->refers_to == REFERS_TO_THREAD)
            limits[REFERS_TO_PATH] = process->threads[index].node_count;
    }
    return NULL;
}

const char *annex_find_fault(const struct profile *profile, const struct profile_process *process,
                             const struct annex *annex)
{
    uint32_t limits[REFERS_TO_PATH + 1] = {
        [REFERS_TO_REGION] = profile->region_count,
        [REFERS_TO_NAME] = annex_rows(process, &annex->names).count,
        [REFERS_TO_SITE] = profile->site_count,
        [REFERS_TO_THREAD] = process->thread_count,
    };
    const char *fault = NULL;
    for (size_t i = 0; i < annex->table_count; i++)
        for (uint32_t row = 0; !fault && row < annex_rows(process, &annex->tables[i]).count; row++)
            fault = row_fault(process, &annex->tables[i], row, limits);
    return fault || !annex->find_fault ? fault : annex->find_fault(process);
}

static void renumber(struct rows rows, const struct annex_table *table, enum reference kind,
                     const uint32_t *indexes)
{
    for (const struct profile_field *field = table->fields;
         field < table->fields + table->field_count; field++) {
        for (uint32_t row = 0; field->refers_to == kind && row < rows.count; row++) {
            uint32_t *index = index_at(rows, table, row, field);
            if (*index != PROFILE_NO_NODE)
                *index = indexes[*index];
        }
    }
}

void annexes_renumber(struct profile_process *process, enum reference kind, const uint32_t *indexes)
{
    for (const struct annex *const *annex = annexes; *annex; annex++)
        for (size_t i = 0; i < (*annex)->table_count; i++)
            renumber(annex_rows(process, &(*annex)->tables[i]), &(*annex)->tables[i], kind,
                     indexes);
}

void annexes_free(struct profile_process *process)
{
    for (const struct annex *const *annex = annexes; *annex; annex++) {
        struct rows names = annex_rows(process, &(*annex)->names);
        for (uint32_t i = 0; i < names.count; i++)
            free(((char **)names.first)[i]);
        free(names.first);
        for (size_t i = 0; i < (*annex)->table_count; i++)
            free(annex_rows(process, &(*annex)->tables[i]).first);
    }
}
