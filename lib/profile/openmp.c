#include "profile/annex.h"

static const struct profile_field part_fields[] = {
    COLUMN(openmp_part, "region", region, REFERS_TO_REGION),
    COLUMN(openmp_part, "thread", thread, REFERS_TO_THREAD),
    COLUMN(openmp_part, "nested", is_nested, REFERS_TO_NOTHING),
    PLAIN_COLUMN(openmp_part, seat),
    PLAIN_COLUMN(openmp_part, calls),
    PLAIN_COLUMN(openmp_part, total_ns),
    PLAIN_COLUMN(openmp_part, waiting_ns),
    PLAIN_COLUMN(openmp_part, forks),
    PLAIN_COLUMN(openmp_part, forked_ns),
};

static const char *find_fault(const struct profile_process *process)
{
    for (uint32_t i = 0; i < process->openmp.part_count; i++) {
        const struct openmp_part *part = &process->openmp.parts[i];
        if (part->thread == PROFILE_NO_NODE)
            return "thread";
        if (part->waiting_ns > part->total_ns)
            return "waiting_ns";
    }
    return NULL;
}

static const struct annex_table tables[] = {
    ANNEX_TABLE("parts", part_fields, openmp.parts, openmp.part_count)};

const struct annex openmp_annex = ANNEX("openmp", openmp, tables, find_fault);
