/* wrapper_io.h */
#include "runtime/definitions.h"
#include "runtime/hooks.h"
#include "runtime/wrapper_io.h"

#include <sys/param.h>

static enum io_caller caller_within(const struct frame *frame)
{
    while (role_is_io(frame_role(frame)))
        frame--;
    enum region_role role = frame_role(frame);
    if (role != ROLE_MPI_IO)
        return role_is_mpi(role) || role_is_cuda(role) ? CALLER_LIBRARY : CALLER_PROGRAM;
    const char *name = definition_name((const struct definition *)frame->subject);
    return strcmp(name, "MPI_File_open") == 0 ? CALLER_MPI_FILE_OPEN : CALLER_PROGRAM;
}

enum io_caller furrow_wrapper_io_caller(void)
{
    if (furrow_wrapper_is_own_call())
        return CALLER_FURROW;
    if (OBSERVE(process.phase) == PHASE_UNSTARTED)
        return CALLER_NEW_CHILD;
    if (!process_is_ours())
        return CALLER_VFORK_CHILD;
    if (process_is_paused() || !furrow_wrapper_has_started())
        return CALLER_PAUSED;
    if (thread_serves_mpi)
        return CALLER_LIBRARY;
    return thread_exists() ? caller_within(current_thread->top) : CALLER_PROGRAM;
}

uint32_t furrow_wrapper_io_file(const struct journal_file *file, size_t length)
{
    static const struct {
        uint32_t kind;
        char name[sizeof OTHER_FILES];
    } others = {IO_FILE, OTHER_FILES};
    static uint32_t named;
    size_t head = offsetof(struct journal_file, name);
    const struct definition *known = definition_find(DEFINITION_IO, file, head + length);
    if (known)
        return known->id;
    if (OBSERVE(named) >= LIMIT_NAMED_FILES)
        return furrow_wrapper_define(DEFINITION_IO, &others, head + strlen(OTHER_FILES));
    __atomic_add_fetch(&named, 1, __ATOMIC_RELAXED);
    return furrow_wrapper_define(DEFINITION_IO, file, head + length);
}

uint64_t furrow_wrapper_io_enter(furrow_handle region, const void *caller, uint64_t ticks)
{
    struct call call = THIS_CALL(region, 0);
    call.pc = (uintptr_t)caller;
    if (UNLIKELY(is_own_call()))
        return 0;
    if (LIKELY(try_call(&call, true, ticks, false)))
        return current_thread->slot->last_ticks;
    if (process_is_paused())
        return 0;
    enter_slowly(call.subject, call.pc, call.sp, 0, ticks);
    bool has_entered = thread_exists() && current_thread->top->subject == call.subject;
    return has_entered ? current_thread->slot->last_ticks : 0;
}

/* The edge of a deed leads to its node of IO_CALLS, and with `frame_size` to that of IO_BYTES. */
ALWAYS_INLINE uint64_t deed_site(const struct io_deed *deed)
{
    return (uint64_t)deed->file << 8 | deed->operation | (uint64_t)3 << 60;
}

ALWAYS_INLINE void add_to_sums(struct thread *thread, const struct edge *edge, uint64_t calls,
                               uint64_t bytes, uint64_t ticks)
{
    thread->nodes[edge->target].calls += calls;
    thread->nodes[edge->target].ticks += 2 * ticks;
    thread->nodes[edge->frame_size].calls += bytes;
}

/* NODE_ROOT if there is no room for it. */
static uint32_t sum_node(struct thread *thread, enum io_definition kind, const struct io_deed *deed)
{
    struct journal_io_sum sum = {kind, deed->file, deed->operation};
    const struct definition *definition = define(DEFINITION_IO, &sum, sizeof sum);
    return definition ? tree_child(thread, thread->top->node, definition->id, 0) : NODE_ROOT;
}

static bool find_sums(struct thread *thread, const struct io_deed *deed, struct edge *edge)
{
    *edge = *tree_edge(thread, deed_site(deed), thread->top->node);
    if (edge->site)
        return true;
    *edge = (struct edge){.site = deed_site(deed),
                          .parent = thread->top->node,
                          .target = sum_node(thread, IO_CALLS, deed)};
    edge->frame_size =
        deed->operation <= IO_WRITE ? sum_node(thread, IO_BYTES, deed) : edge->target;
    if (edge->target == NODE_ROOT || edge->frame_size == NODE_ROOT)
        return false;
    tree_cache_edge(thread, edge);
    return true;
}

void furrow_wrapper_io_tally(const struct io_deed *deed, uint64_t calls, uint64_t ticks)
{
    struct thread *thread = thread_claim(CALLERS_SP(), false);
    struct edge edge;
    if (!thread)
        return;
    if (!thread->is_paused && find_sums(thread, deed, &edge))
        add_to_sums(thread, &edge, calls, deed->bytes, ticks);
    else if (!thread->is_paused)
        process_count_loss(LOSS_NO_MEMORY);
    thread_release(thread);
}

ALWAYS_INLINE bool is_whole(const struct record_transfer *transfer)
{
    return transfer->asked == transfer->moved && transfer->moved <= UINT32_MAX;
}

/* The mask tells the compiler the range, so that the record's cost is a constant. */
ALWAYS_INLINE enum record_type record_type_of(enum io_operation operation)
{
    return (enum record_type)(RECORD_IO_READ + (operation & 3));
}

void furrow_wrapper_io_record(uint64_t ticks, enum io_operation operation,
                              const struct record_transfer *transfer)
{
    struct record_whole_transfer whole = {transfer->handle, (uint32_t)transfer->moved};
    enum record_type type = record_type_of(operation);
    if (is_whole(transfer))
        furrow_wrapper_record(ticks, type, &whole, sizeof whole);
    else
        furrow_wrapper_record(ticks, type, transfer, sizeof *transfer);
}

/* All under one pass of the gate, or nothing. */
ALWAYS_INLINE bool try_leave_transfer(struct thread *thread, furrow_handle region, uint64_t start,
                                      uint64_t end, const struct io_deed *deed,
                                      const struct record_transfer *transfer)
{
    struct frame *top = thread->top;
    const struct edge *edge = tree_edge(thread, deed_site(deed), top->node);
    struct record_whole_transfer whole = {transfer->handle, (uint32_t)transfer->moved};
    if (UNLIKELY(top->subject != (uintptr_t)region || !edge->site || !is_whole(transfer) ||
                 !timeline_try_short_record(thread, record_type_of(deed->operation), end, &whole,
                                            sizeof whole)))
        return false;
    add_to_sums(thread, edge, 1, deed->bytes, end - start);
    /* The record has left room for this one word. */
    stack_pop(thread, top, end, false);
    return true;
}

__attribute__((noinline)) static void leave_transfer_slowly(furrow_handle region, uint64_t start,
                                                            uint64_t end,
                                                            const struct io_deed *deed,
                                                            const struct record_transfer *transfer)
{
    furrow_wrapper_io_tally(deed, 1, MAX(end, start) - start);
    furrow_wrapper_io_record(end, deed->operation, transfer);
    furrow_wrapper_leave(region, end);
}

void furrow_wrapper_io_leave(furrow_handle region, uint64_t start, const struct io_deed *deed,
                             const struct record_transfer *transfer)
{
    struct thread *thread = current_thread;
    uintptr_t open = gate_pass(thread, CALLERS_SP(), false);
    if (UNLIKELY(!open)) {
        leave_transfer_slowly(region, start, clock_now(), deed, transfer);
        return;
    }
    uint64_t end = clock_cpu_ticks();
    bool done = try_leave_transfer(thread, region, start, end, deed, transfer);
    PUBLISH(thread->gate, open);
    if (UNLIKELY(!done))
        leave_transfer_slowly(region, start, end, deed, transfer);
}

ALWAYS_INLINE bool try_count(struct thread *thread, const struct call *call, uint64_t ticks,
                             const struct io_deed *deed)
{
    const struct edge *edge = tree_edge(thread, site_of(call), thread->top->node);
    const struct edge *sums = tree_edge(thread, deed_site(deed), edge->target);
    if (UNLIKELY(!edge->site || !sums->site))
        return false;
    thread->nodes[edge->target].calls++;
    thread->nodes[edge->target].ticks += 2 * ticks;
    add_to_sums(thread, sums, 1, deed->bytes, ticks);
    return true;
}

bool furrow_wrapper_io_count(furrow_handle region, const void *caller, uint64_t start,
                             const struct io_deed *deed)
{
    struct call call = THIS_CALL(region, 0);
    call.pc = (uintptr_t)caller;
    uint64_t end = start ? clock_now() : 0;
    struct thread *thread = current_thread;
    uintptr_t open = is_own_call() ? 0 : gate_pass(thread, call.sp, thread->gate & GATE_CALLS_OUT);
    if (UNLIKELY(!open))
        return false;
    /* A signal handler may have had some of that time. */
    start = MAX(start, thread->slot->last_ticks);
    bool done = try_count(thread, &call, MAX(end, start) - start, deed);
    PUBLISH(thread->gate, open);
    return done;
}
