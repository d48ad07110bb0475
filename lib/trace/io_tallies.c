#include "trace/io_tallies.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

static struct io_use *count_use(struct io_tallies *tallies, const char *name, uint32_t operation,
                                uint32_t node)
{
    const uint32_t key[] = {keys_add(&tallies->names, name, strlen(name)), operation, node};
    uint32_t row = keys_add(&tallies->rows, key, sizeof key);
    if (row == tallies->use_count)
        *APPEND(tallies->uses, tallies->use_count) =
            (struct io_use){key[0], operation, .node = node, .site = PROFILE_NO_NODE};
    tallies->uses[row].calls++;
    return &tallies->uses[row];
}

static void count_transfer(struct io_tallies *tallies, const char *name, const struct event *event,
                           uint32_t open)
{
    if (!tallies->transfer.is_open || tallies->transfer.handle != event->fields[0])
        return;
    tallies->transfer.is_open = false;
    struct io_use *use = count_use(tallies, name, (uint32_t)tallies->transfer.mode, open);
    use->bytes += event->fields[1] == OTF2_UNDEFINED_UINT64 ? 0 : event->fields[1];
    use->total_ns += event->ns - MIN(tallies->transfer.ns, event->ns);
}

static void count_untimed(struct io_tallies *tallies, const char *name, uint32_t operation,
                          uint32_t open)
{
    const struct io_use *use = count_use(tallies, name, operation, open);
    if (tallies->untimed.count < COUNT_OF(tallies->untimed.rows))
        tallies->untimed.rows[tallies->untimed.count++] = (uint32_t)(use - tallies->uses);
}

void io_tallies_count(struct io_tallies *tallies, const struct trace *trace,
                      const struct event *event, uint32_t open)
{
    enum event_kind kind = event->kind;
    if (kind < EVENT_IO_CREATE || kind > EVENT_IO_TRY_LOCK)
        return;
    const char *name = kind == EVENT_IO_DELETE ? trace_name(trace, DEF_FILE, event->fields[1])
                                               : trace_name(trace, DEF_HANDLE, event->fields[0]);
    if (kind == EVENT_IO_BEGIN)
        tallies->transfer = (typeof(tallies->transfer)){event->fields[0], event->fields[1],
                                                        event->ns, event->fields[1] <= IO_FLUSH};
    else if (kind == EVENT_IO_COMPLETE)
        count_transfer(tallies, name, event, open);
    else if (kind < EVENT_IO_BEGIN || kind > EVENT_IO_CANCELLED)
        count_untimed(tallies, name,
                      kind == EVENT_IO_CREATE ? IO_OPEN
                      : kind == EVENT_IO_SEEK ? IO_SEEK
                                              : IO_OTHER,
                      open);
}

void io_tallies_leave(struct io_tallies *tallies, uint32_t node, uint64_t ns)
{
    for (uint32_t i = 0; i < tallies->untimed.count; i++) {
        struct io_use *use = &tallies->uses[tallies->untimed.rows[i]];
        use->total_ns += use->node == node ? ns / tallies->untimed.count : 0;
    }
    tallies->untimed.count = 0;
}

void io_tallies_store(const struct io_tallies *tallies, const struct profile *profile,
                      struct profile_process *process)
{
    const struct profile_thread *thread = &process->threads[process->thread_count - 1];
    struct profile_io *io = &process->io;
    uint32_t first_name = io->name_count;
    for (uint32_t i = 0; i < tallies->names.count; i++)
        *APPEND(io->names, io->name_count) = copy_text(keys_get(&tallies->names, i));
    for (uint32_t i = 0; i < tallies->use_count; i++) {
        struct io_use use = tallies->uses[i];
        const struct profile_node *call =
            use.node == PROFILE_NO_NODE ? NULL : &thread->nodes[use.node];
        enum region_role role = call ? profile->regions[call->region].role : ROLE_FUNCTION;
        if (!role_is_io(role) && use.operation > IO_FLUSH)
            use.total_ns = 0;
        use.file += first_name;
        use.thread = process->thread_count - 1;
        if (!role_is_mpi(role))
            *APPEND(io->uses, io->use_count) = use;
    }
}

void io_tallies_free(struct io_tallies *tallies)
{
    keys_free(&tallies->names);
    keys_free(&tallies->rows);
    free(tallies->uses);
}
