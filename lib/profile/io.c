#include "profile/annex.h"

static const struct profile_field use_fields[] = {
    COLUMN(io_use, "file", file, REFERS_TO_NAME),
    PLAIN_COLUMN(io_use, operation),
    COLUMN(io_use, "thread", thread, REFERS_TO_THREAD),
    COLUMN(io_use, "path", node, REFERS_TO_PATH),
    COLUMN(io_use, "site", site, REFERS_TO_SITE),
    PLAIN_COLUMN(io_use, calls),
    PLAIN_COLUMN(io_use, bytes),
    PLAIN_COLUMN(io_use, total_ns),
};

static const struct annex_table tables[] = {
    ANNEX_TABLE("uses", use_fields, io.uses, io.use_count),
};

static const char *find_fault(const struct profile_process *process)
{
    for (uint32_t i = 0; i < process->io.use_count; i++)
        if (process->io.uses[i].operation >= IO_OPERATION_COUNT)
            return "operation";
    return NULL;
}

const struct annex io_annex = ANNEX("io", io, tables, find_fault);
