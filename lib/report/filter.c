/* A filter file, in Score-P's syntax, that excludes a run's hot and short functions. */
#include "base/memory.h"
#include "report/writer.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define HOT_CALLS 10000
#define SHORT_NS 1000
#define EVENT_BYTES 12

/* A filter knows only names, so static functions that share one are judged together. */
struct candidate {
    const struct profile_region *region;
    uint64_t calls, total_ns;
    const struct profile_process *process; /* the latest to call it */
    uint64_t calls_there;
    bool is_hot, is_muted;
    bool is_needed; /* it is, or contains, something other than a function */
};

struct candidates {
    struct candidate *items;
    uint32_t count;
    uint32_t *by_region;
};

static struct candidates list_candidates(const struct report *report)
{
    const struct profile *profile = report->profile;
    struct candidates list = {allocate(profile->region_count, sizeof *list.items), 0,
                              allocate(profile->region_count, sizeof *list.by_region)};
    bool *muted = find_muted(profile, report->members, report->member_count);
    struct keys names = {};
    for (uint32_t i = 0; i < profile->region_count; i++) {
        const struct profile_region *region = &profile->regions[i];
        list.by_region[i] = keys_add_text(&names, region->mangled);
        struct candidate *candidate = &list.items[list.by_region[i]];
        candidate->region = region;
        candidate->is_muted |= muted && muted[i];
        candidate->is_needed |= !report->matches[i] || !*region->mangled;
    }
    list.count = names.count;
    keys_free(&names);
    free(muted);
    return list;
}

static void add_thread(const struct profile *profile, const struct candidates *list,
                       const struct member *member)
{
    const struct profile_thread *thread = member->thread;
    bool *needed = allocate(thread->node_count, sizeof *needed);
    for (uint32_t i = thread->node_count; i-- > 0;) {
        const struct profile_node *node = &thread->nodes[i];
        struct candidate *candidate = &list->items[list->by_region[node->region]];
        bool has_parent = node->parent != PROFILE_NO_NODE;
        needed[i] |= profile->regions[node->region].role != ROLE_FUNCTION;
        if (has_parent)
            needed[node->parent] |= needed[i];
        candidate->is_needed |= needed[i];
        candidate->calls += node->calls;
        if (!has_parent || thread->nodes[node->parent].region != node->region)
            candidate->total_ns += node->total_ns;
        if (candidate->process != member->process)
            candidate->calls_there = 0;
        candidate->process = member->process;
        candidate->calls_there += node->calls;
        candidate->is_hot |= candidate->calls_there >= HOT_CALLS;
    }
    free(needed);
}

static bool is_excluded(const struct candidate *candidate)
{
    return !candidate->is_needed &&
           (candidate->is_muted ||
            (candidate->is_hot && candidate->total_ns / MAX(candidate->calls, 1) < SHORT_NS));
}

static int compare_calls(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return a->calls != b->calls ? (a->calls < b->calls) - (a->calls > b->calls)
                                : strcmp(a->region->mangled, b->region->mangled);
}

/* A name in capitals could be taken for a keyword, such as INCLUDE. */
static void write_pattern(FILE *out, const char *name)
{
    if (!name[strspn(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_")])
        fputc('\\', out);
    for (; *name; name++) {
        if (strchr("\\*?[]!# ", *name))
            fputc('\\', out);
        fputc(iscntrl((unsigned char)*name) ? '?' : *name, out);
    }
}

static void write_rule(FILE *out, const struct candidate *candidate)
{
    const struct profile_region *region = candidate->region;
    fprintf(out, "  # %s%s, ", candidate->is_muted ? "at least " : "",
            format_counted(PHRASE, candidate->calls, "call", "calls"));
    if (candidate->is_muted)
        fputs("muted: ", out);
    else
        fprintf(out, "%s each: ",
                format_duration(NUMBER_TEXT, candidate->total_ns / MAX(candidate->calls, 1)));
    text_write(out, region->name, TEXT_TERMINAL);
    fputs("\n  EXCLUDE MANGLED ", out);
    write_pattern(out, region->mangled);
    fputc('\n', out);
}

static void write_head(const struct report *report, const struct candidates *list)
{
    uint64_t all = 0, kept = 0, excluded = 0;
    for (const struct candidate *each = list->items; each && each < list->items + list->count;
         each++) {
        all += each->calls;
        kept += is_excluded(each) ? 0 : each->calls;
        excluded += is_excluded(each);
    }
    const char *bound = report->muted_count ? "at least " : "";
    fprintf(
        report->out,
        "# Excludes %s: muted, or with %s calls in a process and a mean under %s.\n"
        "# Use it with FURROW_FILTER=FILE, or with Score-P. At %d bytes an event, the trace is\n"
        "#   without this filter: %s%s (%s%s)\n"
        "#   with it:             %s (%s)\n",
        format_counted(PHRASE, excluded, "function", "functions"),
        format_count(NUMBER_TEXT, HOT_CALLS), format_duration(NUMBER_TEXT, SHORT_NS), EVENT_BYTES,
        bound, format_bytes(NUMBER_TEXT, all * 2 * EVENT_BYTES), bound,
        format_counted(PHRASE, all, "call", "calls"),
        format_bytes(NUMBER_TEXT, kept * 2 * EVENT_BYTES),
        format_counted(PHRASE, kept, "call", "calls"));
}

void write_filter(const struct report *report)
{
    struct candidates list = list_candidates(report);
    for (uint32_t i = 0; i < report->member_count; i++)
        add_thread(report->profile, &list, &report->members[i]);
    qsort(list.items, list.count, sizeof *list.items, compare_calls);
    write_head(report, &list);
    fputs("SCOREP_REGION_NAMES_BEGIN\n", report->out);
    for (uint32_t i = 0; i < list.count; i++)
        if (is_excluded(&list.items[i]))
            write_rule(report->out, &list.items[i]);
    fputs("SCOREP_REGION_NAMES_END\n", report->out);
    free(list.items);
    free(list.by_region);
}
