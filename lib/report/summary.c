/* The head of the text report. What many processes have in common is said once. */
#include "base/memory.h"
#include "base/text.h"
#include "report/fit.h"
#include "report/job.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>

#define OVERVIEW_LINES 8
#define OVERVIEW_COMMAND_WIDTH 240

/* Distinct statements, and which processes each is true of. */
struct tally {
    struct keys texts;
    struct vote {
        uint32_t count, first, last;
    } *votes;
    uint32_t count;
};

static void tally_add(struct tally *tally, const char *text, const struct profile_process *process)
{
    uint32_t index = keys_add(&tally->texts, text, strlen(text));
    if (index == tally->count)
        *APPEND(tally->votes, tally->count) = (struct vote){1, process->number, process->number};
    tally->votes[index].count += tally->votes[index].last != process->number;
    tally->votes[index].last = process->number;
}

static void tally_free(struct tally *tally)
{
    keys_free(&tally->texts);
    free(tally->votes);
}

static char *format_voters(char buffer[PHRASE_SIZE], const struct report *report,
                           const struct vote *vote)
{
    const char *noun = report->rank_count == report->process_count ? "rank" : "process";
    if (vote->count == report->process_count)
        *buffer = '\0';
    else if (vote->count == 1)
        snprintf(buffer, PHRASE_SIZE, " (%s %u)", noun, vote->first);
    else
        snprintf(buffer, PHRASE_SIZE, " (%s %u and %s)", noun, vote->first,
                 format_counted(PHRASE, vote->count - 1, "other", "others"));
    return buffer;
}

/* Also frees the tally. */
static void write_tally(const struct report *report, const char *label, struct tally *tally)
{
    uint32_t shown = report->overview ? MIN(tally->count, OVERVIEW_LINES) : tally->count;
    for (uint32_t i = 0; i < shown; i++)
        write_paragraph(report, label, LABEL_WIDTH, "%s%s", keys_get(&tally->texts, i),
                        format_voters(PHRASE, report, &tally->votes[i]));
    if (shown < tally->count)
        write_paragraph(report, "", LABEL_WIDTH, "... and %s more; --summary shows all",
                        format_count(NUMBER_TEXT, tally->count - shown));
    tally_free(tally);
}

static void write_commands(const struct report *report)
{
    struct tally commands = {};
    for (uint32_t i = 0; i < report->process_count; i++) {
        char *command = text_escape(report->processes[i]->command, TEXT_TERMINAL);
        if (report->overview)
            fit_start(command, OVERVIEW_COMMAND_WIDTH);
        if (*command)
            tally_add(&commands, command, report->processes[i]);
        free(command);
    }
    write_tally(report, "Command", &commands);
}

static void write_hosts(const struct report *report)
{
    struct tally hosts = {};
    for (uint32_t i = 0; i < report->process_count; i++)
        if (*report->processes[i]->host)
            tally_add(&hosts, report->processes[i]->host, report->processes[i]);
    if (hosts.count <= 1 || !report->overview) {
        write_tally(report, "Host", &hosts);
        return;
    }
    write_paragraph(report, "Hosts", LABEL_WIDTH, "%s and %s", keys_get(&hosts.texts, 0),
                    format_counted(PHRASE, hosts.count - 1, "other", "others"));
    tally_free(&hosts);
}

struct period period_of_run(const struct report *report)
{
    struct period period = {report->process_count ? UINT64_MAX : 0, 0};
    for (uint32_t i = 0; i < report->process_count; i++) {
        const struct profile_process *process = report->processes[i];
        period.start_ns = MIN(period.start_ns, process->start_ns);
        period.end_ns = MAX(period.end_ns, process->start_ns + process->wall_ns);
    }
    return period;
}

char *format_start(const struct report *report, const char *format)
{
    time_t seconds = (time_t)(period_of_run(report).start_ns / 1000000000);
    struct tm date;
    char text[PHRASE_SIZE];
    bool is_known = report->process_count && !report->profile->undated &&
                    strftime(text, sizeof text, format, gmtime_r(&seconds, &date));
    return copy_text(is_known ? text : "");
}

static void write_times(const struct report *report)
{
    uint64_t paused = 0;
    for (uint32_t i = 0; i < report->process_count; i++)
        paused = MAX(paused, report->processes[i]->paused_ns);
    struct period period = period_of_run(report);
    write_if_known(report, "Started", format_start(report, "%F %T UTC"));
    write_paragraph(report, "Wall time", LABEL_WIDTH, "%s%s",
                    format_duration(NUMBER_TEXT, period.end_ns - period.start_ns),
                    report->profile->from_trace ? ", from the first event to the last" : "");
    if (paused)
        write_paragraph(report, "Paused", LABEL_WIDTH,
                        "%s%s, which counts as self time of the calls that were open",
                        report->process_count > 1 ? "up to " : "",
                        format_duration(NUMBER_TEXT, paused));
}

static void write_size(const struct report *report)
{
    uint64_t calls = 0, cost = 0;
    for (uint32_t i = 0; i < report->process_count; i++) {
        calls += process_totals(report, report->processes[i]).calls;
        cost += report->processes[i]->cost_ns;
    }
    const struct selection *selection = &report->options.selection;
    write_paragraph(report, "Calls", LABEL_WIDTH, "%s%s in %s of %s%s",
                    report->muted_count ? "at least " : "", format_count(NUMBER_TEXT, calls),
                    format_counted(PHRASE, report->member_count, "thread", "threads"),
                    format_counted(PHRASE, report->process_count, "process", "processes"),
                    selection->processes.count || selection->threads.count ? ", as selected" : "");
    if (!report->profile->from_trace)
        write_paragraph(report, "Overhead", LABEL_WIDTH,
                        "about %s%s, Furrow's own estimate; the times below include it",
                        format_duration(NUMBER_TEXT, cost),
                        report->process_count > 1 || report->processes[0]->thread_count > 1
                            ? " over all threads"
                            : "");
}

static void write_ranks(const struct report *report)
{
    uint64_t clock_error = 0, messages = 0, bytes = 0;
    for (uint32_t i = 0; i < report->rank_count; i++) {
        const struct profile_process *rank = report->ranks[i];
        clock_error = MAX(clock_error, rank->clock_error_ns);
        for (uint32_t m = 0; m < rank->messages_count; m++) {
            messages += rank->messages[m].count;
            bytes += rank->messages[m].bytes;
        }
    }
    if (report->rank_count == report->profile->ranks)
        write_paragraph(report, "Ranks", LABEL_WIDTH, "%s",
                        format_count(NUMBER_TEXT, report->rank_count));
    else
        write_paragraph(report, "Ranks", LABEL_WIDTH, "%s of the job's %s",
                        format_count(NUMBER_TEXT, report->rank_count),
                        format_count(NUMBER_TEXT, report->profile->ranks));
    if (clock_error)
        write_paragraph(report, "Clocks", LABEL_WIDTH, "aligned with rank 0's to within %s",
                        format_duration(NUMBER_TEXT, clock_error));
    if (messages)
        write_paragraph(report, "Messages", LABEL_WIDTH, "%s from point to point, with %s%s",
                        format_count(NUMBER_TEXT, messages), format_bytes(NUMBER_TEXT, bytes),
                        report->overview ? "; --messages and --matrix show them" : "");
}

void write_muting(const struct report *report)
{
    write_paragraph(
        report, "Muted", LABEL_WIDTH,
        "%s, marked [muted], whose calls are a lower bound (>=) and whose time is in "
        "the callers marked [+muted]%s. FURROW_THROTTLE=off records everything",
        format_counted(PHRASE, report->muted_count, "hot, short function", "hot, short functions"),
        report->process_count > 1 && !report->options.per_thread
            ? ", in every process if any muted it"
            : "");
}

char *describe_ending(const struct profile_process *process)
{
    switch (process->ending) {
    case ENDING_EXIT:
        return format_text("exit status %d", process->ending_code);
    case ENDING_SIGNAL:
        if (!sigabbrev_np(process->ending_code))
            return format_text("killed by signal %d", process->ending_code);
        return format_text("killed by signal %d (SIG%s, %s)", process->ending_code,
                           sigabbrev_np(process->ending_code), sigdescr_np(process->ending_code));
    case ENDING_ABRUPT:
        return copy_text("abruptly (SIGKILL, _exit, exec or a lost node); recovered afterwards");
    case ENDING_RUNNING:
        return copy_text("not yet, or not known to have: this is its state so far");
    default:
        return copy_text("the trace does not say how");
    }
}

static void write_outcome(const struct report *report)
{
    struct tally endings = {}, notes = {};
    for (uint32_t i = 0; i < report->process_count; i++) {
        const struct profile_process *process = report->processes[i];
        char *ending = describe_ending(process);
        tally_add(&endings, ending, process);
        free(ending);
        for (uint32_t n = 0; n < process->note_count; n++)
            tally_add(&notes, process->notes[n], process);
    }
    write_tally(report, "Ended", &endings);
    if (!notes.count && !report->profile->from_trace)
        write_paragraph(report, "Lost", LABEL_WIDTH, "nothing");
    write_tally(report, "Note", &notes);
}

void write_summary(const struct report *report)
{
    if (!report->process_count) {
        fputs("The run has no processes.\n", report->out);
        return;
    }
    if (report->profile->from_trace)
        write_paragraph(report, "Source", LABEL_WIDTH, "the events of an OTF2 trace");
    write_commands(report);
    write_hosts(report);
    write_job_facts(report);
    write_times(report);
    if (report->rank_count)
        write_ranks(report);
    write_size(report);
    write_outcome(report);
    write_if_known(report, "Warning", describe_crowding(report));
}
