/* Where each thread was when its process ended, if that was not a plain exit from main. */
#include "base/memory.h"
#include "base/text.h"
#include "report/labels.h"
#include "report/writer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define OVERVIEW_STACKS 6
#define OVERVIEW_RANGES 12
#define INNER_FRAMES 12
#define OUTER_FRAMES 4
#define FRAME_INDENT 4

/* Calls of one region, each inside the next. */
struct frame {
    uint32_t region, repeats;
};

/* Threads with the same stack. */
struct crowd {
    const struct member *first;
    uint32_t count;
    struct number_set ranks; /* that have a thread among them */
    bool has_others;         /* processes that are not ranks */
};

/* Innermost first. */
static struct frame *last_stack(const struct profile_thread *thread, uint32_t *count)
{
    struct frame *frames = NULL;
    *count = 0;
    for (uint32_t i = thread->last_node; i != PROFILE_NO_NODE; i = thread->nodes[i].parent) {
        if (!*count || frames[*count - 1].region != thread->nodes[i].region)
            APPEND(frames, *count)->region = thread->nodes[i].region;
        frames[*count - 1].repeats++;
    }
    return frames;
}

static void write_frame(const struct report *report, const struct frame *frame)
{
    const struct profile_region *region = &report->profile->regions[frame->region];
    char repeats[PHRASE_SIZE] = "";
    if (frame->repeats > 1)
        snprintf(repeats, sizeof repeats, " (%s deep)", format_count(NUMBER_TEXT, frame->repeats));
    char *label = region_label(region, report->places[frame->region],
                               report->options.width - FRAME_INDENT - strlen(repeats));
    fprintf(report->out, "%*s%s%s\n", FRAME_INDENT, "", label, repeats);
    free(label);
}

static void write_frames(const struct report *report, const struct profile_thread *thread)
{
    uint32_t count;
    struct frame *frames = last_stack(thread, &count);
    bool elide = !report->options.all && count > INNER_FRAMES + OUTER_FRAMES + 1;
    uint64_t hidden = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (elide && i >= INNER_FRAMES && i < count - OUTER_FRAMES) {
            hidden += frames[i].repeats;
            continue;
        }
        if (hidden)
            write_paragraph(report, "", FRAME_INDENT, "... %s more calls; --all shows them",
                            format_count(NUMBER_TEXT, hidden));
        hidden = 0;
        write_frame(report, &frames[i]);
    }
    if (!count)
        write_paragraph(report, "", FRAME_INDENT, "(in no recorded call)");
    free(frames);
}

static void join(struct crowd *crowd, const struct member *member)
{
    struct number_set *ranks = &crowd->ranks;
    uint64_t number = member->process->number;
    crowd->count++;
    if (member->rank_position == NOT_A_RANK)
        crowd->has_others = true;
    else if (ranks->count && number - ranks->ranges[ranks->count - 1].last <= 1)
        ranks->ranges[ranks->count - 1].last = number;
    else
        *APPEND(ranks->ranges, ranks->count) = (struct number_range){number, number};
}

/* "ranks 0-2, 5 (8 threads)" */
static void name_ranks(FILE *out, const struct report *report, const struct crowd *crowd)
{
    const struct number_set *ranks = &crowd->ranks;
    uint64_t count = 0, hidden = 0;
    fputs(ranks->count == 1 && ranks->ranges->first == ranks->ranges->last ? "rank" : "ranks", out);
    for (uint32_t i = 0; i < ranks->count; i++) {
        const struct number_range *range = &ranks->ranges[i];
        uint64_t size = range->last - range->first + 1;
        count += size;
        if (report->overview && i >= OVERVIEW_RANGES) {
            hidden += size;
            continue;
        }
        fprintf(out, "%s %" PRIu64, i ? "," : "", range->first);
        if (size > 1)
            fprintf(out, "-%" PRIu64, range->last);
    }
    if (hidden)
        fprintf(out, " and %s more", format_count(NUMBER_TEXT, hidden));
    if (crowd->count > count)
        fprintf(out, " (%s threads)", format_count(NUMBER_TEXT, crowd->count));
}

static void write_crowd(const struct report *report, const struct crowd *crowd)
{
    char *who;
    size_t size;
    FILE *out = must(open_memstream(&who, &size));
    if (crowd->count == 1)
        fputs(format_member(PHRASE, report, crowd->first), out);
    else if (crowd->has_others)
        fprintf(out, "%s and %s", format_member(PHRASE, report, crowd->first),
                format_counted(PHRASE, crowd->count - 1, "other thread", "other threads"));
    else
        name_ranks(out, report, crowd);
    fclose(out);
    write_paragraph(report, "", 2, "%s%s", (char *)must(who),
                    crowd->first->thread->took_signal ? ", which took the signal" : "");
    free(who);
    write_frames(report, crowd->first->thread);
}

/* A thread outside all calls is worth a line only if the signal found it there, or if it leads a
 * rank that was cut off: with only MPI recorded, that is the rank that the others waited for. */
static bool is_of_interest(const struct member *member)
{
    const struct profile_thread *thread = member->thread;
    enum ending ending = member->process->ending;
    return thread->took_signal || thread->last_node != PROFILE_NO_NODE ||
           (member->rank_position != NOT_A_RANK && thread->number == 0 && ending != ENDING_EXIT &&
            ending != ENDING_UNKNOWN);
}

static void gather(const struct report *report, bool signalled, struct crowd **crowds,
                   uint32_t *count)
{
    struct keys stacks = {};
    uint32_t base = *count;
    for (uint32_t i = 0; i < report->member_count; i++) {
        const struct profile_thread *thread = report->members[i].thread;
        if (thread->took_signal != signalled || !is_of_interest(&report->members[i]))
            continue;
        uint32_t depth;
        struct frame *frames = last_stack(thread, &depth);
        uint32_t index =
            base + keys_add(&stacks, depth ? (void *)frames : "", depth * sizeof *frames);
        if (index >= *count)
            APPEND(*crowds, *count)->first = &report->members[i];
        join(&(*crowds)[index], &report->members[i]);
        free(frames);
    }
    keys_free(&stacks);
}

void write_stacks(const struct report *report)
{
    struct crowd *crowds = NULL;
    uint32_t count = 0;
    gather(report, true, &crowds, &count);
    gather(report, false, &crowds, &count);
    if (count)
        fputs("\nLast stacks, innermost call first\n", report->out);
    uint32_t shown = report->overview ? MIN(count, OVERVIEW_STACKS) : count;
    for (uint32_t i = 0; i < shown; i++)
        write_crowd(report, &crowds[i]);
    if (shown < count)
        write_paragraph(report, "  ...", 6, "%s; --summary shows all",
                        format_counted(PHRASE, count - shown, "more stack", "more stacks"));
    for (uint32_t i = 0; i < count; i++)
        free(crowds[i].ranks.ranges);
    free(crowds);
}
