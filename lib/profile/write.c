/* Streams profile.json: a line for each region, and a line for each column of a call tree. */
#include "base/files.h"
#include "base/text.h"
#include "profile/format.h"

#include <inttypes.h>
#include <string.h>

static char *put_index(char *to, uint32_t node)
{
    return node == PROFILE_NO_NODE ? stpcpy(to, "-1") : put_number(to, node);
}

static char *put_cell(char *to, const struct profile_node *node, enum column column)
{
    switch (column) {
    case COLUMN_PARENT:
        return put_index(to, node->parent);
    case COLUMN_REGION:
        return put_number(to, node->region);
    case COLUMN_CALLS:
        return put_number(to, node->calls);
    default:
        return put_number(to, node->total_ns);
    }
}

static void write_column(FILE *out, const struct profile_thread *thread, enum column column)
{
    char batch[8192];
    fprintf(out, "%s\n    \"%s\": [", column ? "," : "", column_names[column]);
    for (uint32_t i = 0; i < thread->node_count;) {
        char *end = batch;
        for (; i < thread->node_count && end < batch + sizeof batch - NUMBER_TEXT_SIZE; i++) {
            if (i)
                *end++ = ',';
            end = put_cell(end, &thread->nodes[i], column);
        }
        fwrite(batch, 1, (size_t)(end - batch), out);
    }
    fputc(']', out);
}

static void write_thread(FILE *out, const struct profile_thread *thread)
{
    char last[NUMBER_TEXT_SIZE];
    *put_index(last, thread->last_node) = '\0';
    fprintf(out, "\n   {\"number\": %" PRIu32, thread->number);
    write_json_text(out, ", \"name\": ", thread->name);
    fprintf(out,
            ", \"location\": %" PRIu64 ", \"events\": %" PRIu64
            ", \"last_path\": %s, \"took_signal\": %s, \"paths\": {",
            thread->location, thread->events, last, thread->took_signal ? "true" : "false");
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        write_column(out, thread, column);
    fputs("}}", out);
}

static void write_process(FILE *out, const struct profile_process *process)
{
    fprintf(out, "\n {\"number\": %" PRIu32 ", \"pid\": %" PRIu32, process->number, process->pid);
    write_json_text(out, ", \"host\": ", process->host);
    write_json_text(out, ", \"command\": ", process->command);
    fprintf(out,
            ",\n  \"start_ns\": %" PRIu64 ", \"wall_ns\": %" PRIu64 ", \"paused_ns\": %" PRIu64
            ", \"cost_ns\": %" PRIu64 ",\n  \"ending\": \"%s\", \"ending_code\": %d, \"notes\": [",
            process->start_ns, process->wall_ns, process->paused_ns, process->cost_ns,
            ending_names[process->ending], process->ending_code);
    for (uint32_t i = 0; i < process->note_count; i++)
        write_json_text(out, i ? ",\n   " : "\n   ", process->notes[i]);
    fputs("],\n  \"threads\": [", out);
    for (uint32_t i = 0; i < process->thread_count; i++) {
        fputs(i ? "," : "", out);
        write_thread(out, &process->threads[i]);
    }
    fputs("]}", out);
}

static void write_region(FILE *out, const struct profile_region *region)
{
    write_json_text(out, "\n {\"name\": ", region->name);
    write_json_text(out, ", \"mangled\": ", region->mangled);
    write_json_text(out, ", \"role\": ", role_names[region->role]);
    write_json_text(out, ", \"group\": ", region->group);
    write_json_text(out, ", \"file\": ", region->file);
    fprintf(out, ", \"line\": %" PRIu32, region->line);
    write_json_text(out, ", \"module\": ", region->module);
    fprintf(out, ", \"offset\": %" PRIu64 "}", region->offset);
}

bool profile_write(const struct profile *profile, const char *path, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    FILE *out = draft.stream;
    fprintf(out,
            "{\"format\": \"%s\", \"version\": %d, \"creator\": \"Furrow %s\",\n\"regions\": [",
            PROFILE_FORMAT, PROFILE_VERSION, FURROW_VERSION);
    for (uint32_t i = 0; i < profile->region_count; i++) {
        fputs(i ? "," : "", out);
        write_region(out, &profile->regions[i]);
    }
    fputs("],\n\"processes\": [", out);
    for (uint32_t i = 0; i < profile->process_count; i++) {
        fputs(i ? "," : "", out);
        write_process(out, &profile->processes[i]);
    }
    fputs("]}\n", out);
    return draft_commit(&draft, error);
}
