#include "finish/summary.h"

#include "base/memory.h"
#include "base/text.h"
#include "finish/facts.h"

#include <sys/param.h>

/* The benchmark finds a hook about this much dearer than its reading of the clock. */
#define HOOK_COST_PERCENT 110

static const char *const loss_notes[LOSS_COUNT] = {
    [LOSS_INTERRUPTED] = "Calls not recorded because their signal handler interrupted Furrow",
    [LOSS_NO_MEMORY] = "Calls not recorded for lack of memory or disk space",
    [LOSS_RECORDS] = "Records of MPI, threads or I/O that are missing from the trace",
    [LOSS_LONG_TEXT] = "Names and marks that were cut to 4,096 bytes",
    [LOSS_TASKS] = "OpenMP tasks without a region, as the program has over 512 task constructs",
    [LOSS_MISUSE] = MISUSE_NOTE,
    [LOSS_GPU_RECORDS] = "GPU records and NVTX ranges that were dropped, or came without times",
};

uint64_t count_calls(const struct profile_process *process)
{
    uint64_t calls = 0;
    for (uint32_t i = 0; i < process->thread_count; i++)
        for (uint32_t node = 0; node < process->threads[i].node_count; node++)
            calls += process->threads[i].nodes[node].calls;
    return calls;
}

static enum ending ending_of(const struct journal_status *status)
{
    if (status->ending == JOURNAL_EXITED)
        return ENDING_EXIT;
    if (status->ending == JOURNAL_SIGNALLED)
        return ENDING_SIGNAL;
    return status->writer_gone ? ENDING_ABRUPT : ENDING_RUNNING;
}

static uint64_t estimate_cost_ns(const struct journal *journal, uint64_t calls)
{
    __uint128_t clock_ps = (__uint128_t)calls * 2 * journal->identity->clock_cost_ps;
    uint64_t ns = (uint64_t)(clock_ps * HOOK_COST_PERCENT / 100 / 1000);
    for (uint32_t i = 0; i < journal->thread_count; i++)
        ns += journal_duration_ns(journal, journal->threads[i].about.cost_ticks);
    return ns;
}

static bool has_functions(const struct journal *journal)
{
    for (uint32_t id = 0; id < journal->definition_count; id++)
        if (journal->definitions[id]->kind == DEFINITION_FUNCTION)
            return true;
    return false;
}

/* But for what every process says of itself. */
static bool is_blank(const struct journal *journal)
{
    for (uint32_t id = 0; id < journal->definition_count; id++)
        if (journal->definitions[id]->kind != DEFINITION_FACT &&
            journal->definitions[id]->kind != DEFINITION_MODULE)
            return false;
    return !journal->thread_count;
}

static void note_losses(const struct journal *journal, struct profile_process *process)
{
    const uint64_t *losses = journal->status->losses;
    for (int loss = 0; loss < LOSS_COUNT; loss++)
        if (losses[loss] && loss_notes[loss])
            add_note(process, "%s: %s.", loss_notes[loss], format_count(NUMBER_TEXT, losses[loss]));
    if (losses[LOSS_UNWRAPPED_MPI])
        add_note(process, "This is an MPI program, but its MPI calls and messages were not "
                          "recorded: link it with "
                          "`pkg-config --libs furrow-mpi`, or start it with `furrow run --`.");
    if (journal->damaged)
        add_note(process,
                 "The journal is cut short or damaged; this is the part that could be read.");
    else if (losses[LOSS_HOOKS_UNBOUND] && !has_functions(journal))
        add_note(process,
                 "No function was recorded: the compiler's hooks are bound to another library, "
                 "such as the C library's empty ones. Link the program itself with "
                 "-lfurrow, ahead of any -lc, or start it with `furrow run --`.");
    else if (is_blank(journal) && process->ending == ENDING_EXIT && !was_preloaded(journal))
        add_note(process, "No function was recorded: compile with -finstrument-functions, or mark "
                          "regions with furrow_region_begin().");
}

void summarize_process(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    struct profile_process *process = conversion->process;
    process->number = journal->identity->number;
    process->pid = journal->identity->pid;
    process->host = copy_text(journal->identity->host);
    process->command = copy_text(journal->identity->command);
    process->start_ns = journal_time(journal, journal->identity->start.ticks);
    process->clock_error_ns = journal->clock_error_ns;
    process->wall_ns = journal_time(journal, journal->end_ticks) - process->start_ns;
    process->paused_ns = journal_stopwatch_ns(journal, journal->status->paused_ticks);
    process->cost_ns = MIN(estimate_cost_ns(journal, count_calls(process)),
                           process->wall_ns * journal->thread_count);
    process->ending = ending_of(journal->status);
    process->ending_code = journal->status->ending ? journal->status->ending_code : 0;
    note_losses(journal, process);
    conversion->part->facts.lacks_messages |=
        process->ending != ENDING_EXIT || journal->status->paused_ticks ||
        journal->status->losses[LOSS_RECORDS] || journal->status->losses[LOSS_UNWRAPPED_MPI] ||
        journal->damaged;
}
