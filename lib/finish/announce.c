#include "finish/announce.h"

#include "base/memory.h"
#include "base/text.h"
#include "finish/summary.h"

#include <stdlib.h>
#include <string.h>

#define MOST_NOTES 5U

static void say(char *sentence)
{
    char *escaped = text_escape(sentence, TEXT_TERMINAL);
    fprintf(stderr, "furrow: %s\n", escaped);
    free(escaped);
    free(sentence);
}

static void say_notes(const struct profile *profile)
{
    struct keys said = {};
    for (uint32_t i = 0; i < profile->process_count; i++) {
        for (uint32_t n = 0; n < profile->processes[i].note_count; n++) {
            const char *note = profile->processes[i].notes[n];
            uint32_t known = said.count;
            /* The program has had its warning about these. */
            if (strncmp(note, MISUSE_NOTE, strlen(MISUSE_NOTE)) != 0 &&
                keys_add(&said, note, strlen(note)) == known && known < MOST_NOTES)
                say(copy_text(note));
        }
    }
    if (said.count > MOST_NOTES)
        say(format_text("The report has %u more notes.", said.count - MOST_NOTES));
    keys_free(&said);
}

void announce_result(const struct part *run, const char *directory, bool is_quiet)
{
    say_notes(&run->profile);
    if (run->facts.needs_journal)
        say(copy_text("The journal is kept, as it may hold more than the result; `furrow recover` "
                      "tries again."));
    uint64_t calls = 0;
    struct keys muted = {};
    for (uint32_t i = 0; i < run->profile.process_count; i++) {
        const struct profile_process *process = &run->profile.processes[i];
        calls += count_calls(process);
        for (uint32_t m = 0; m < process->muted_count; m++)
            keys_add(&muted, &process->muted[m], sizeof *process->muted);
    }
    char *muting =
        muted.count
            ? format_text(
                  "; %u short, hot function%s muted (FURROW_THROTTLE=off records everything)",
                  muted.count, muted.count == 1 ? "" : "s")
            : copy_text("");
    if (!is_quiet)
        say(format_text("%s of %s%s call%s in %s%s",
                        part_has_events(run) ? "trace and profile" : "profile",
                        muted.count ? "at least " : "", format_count(NUMBER_TEXT, calls),
                        calls == 1 ? "" : "s", directory, muting));
    free(muting);
    keys_free(&muted);
}

void announce_waiting(const char *directory)
{
    say(format_text("forked processes are still running; the last one to end finishes %s",
                    directory));
}

void announce_nothing_to_do(const char *directory)
{
    say(format_text("%s is finished; there is nothing to recover", directory));
}

void announce_unknown_writer(const struct journal_identity *writer, const char *journal_directory)
{
    say(format_text(
        "pid %u on %s may still be running, so %s is kept; delete it once the job is over",
        writer->pid, writer->host, journal_directory));
}
