/* Streams profile.json: a line for each region, and a line for each column of a call tree. */
#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"
#include "profile/format.h"

#include <inttypes.h>
#include <string.h>

static char *put_index(char *to, uint32_t node)
{
    return node == PROFILE_NO_NODE ? stpcpy(to, "-1") : put_number(to, node);
}

static char *put_cell(char *to, const char *row, const struct profile_field *field)
{
    const void *cell = row + field->offset;
    if (field->size == sizeof(uint64_t))
        return put_number(to, *(const uint64_t *)cell);
    uint32_t value = *(const uint32_t *)cell;
    return may_be_none(field) ? put_index(to, value) : put_number(to, value);
}

static void write_column(FILE *out, const struct profile_field *field, const void *rows,
                         uint32_t count, size_t row_size)
{
    char batch[8192];
    fprintf(out, "\"%s\": [", field->name);
    for (uint32_t i = 0; i < count;) {
        char *end = batch;
        for (; i < count && end < batch + sizeof batch - NUMBER_TEXT_SIZE; i++) {
            if (i)
                *end++ = ',';
            end = put_cell(end, (const char *)rows + i * row_size, field);
        }
        fwrite(batch, 1, (size_t)(end - batch), out);
    }
    fputc(']', out);
}

#define WRITE_ROWS(out, key, fields, rows, count) \
    write_rows(out, key, fields, COUNT_OF(fields), rows, count, sizeof *(rows))

static void write_rows(FILE *out, const char *key, const struct profile_field *fields,
                       size_t field_count, const void *rows, uint32_t count, size_t row_size)
{
    fprintf(out, ", \"%s\": {", key);
    for (size_t i = 0; i < field_count; i++) {
        fputs(i ? ",\n    " : "\n    ", out);
        write_column(out, &fields[i], rows, count, row_size);
    }
    fputc('}', out);
}

static void write_counter_columns(FILE *out, const struct profile_thread *thread)
{
    for (uint32_t i = 0; i < thread->column_count; i++) {
        fprintf(out, "%s\n    {\"counter\": %" PRIu32 ", ", i ? "," : ", \"counters\": [",
                thread->columns[i].counter);
        write_column(out, &totals_field, thread->columns[i].totals, thread->node_count,
                     totals_field.size);
        fputs(i + 1 < thread->column_count ? "}" : "}]", out);
    }
}

static void write_thread(FILE *out, const struct profile_thread *thread)
{
    char last[NUMBER_TEXT_SIZE];
    *put_index(last, thread->last_node) = '\0';
    fprintf(out, "\n   {\"number\": %" PRIu32, thread->number);
    write_json_text(out, ", \"name\": ", thread->name);
    fprintf(out,
            ", \"location\": %" PRIu64 ", \"events\": %" PRIu64
            ", \"last_path\": %s, \"took_signal\": %s",
            thread->location, thread->events, last, thread->took_signal ? "true" : "false");
    WRITE_ROWS(out, "paths", node_fields, thread->nodes, thread->node_count);
    write_counter_columns(out, thread);
    fputc('}', out);
}

static void write_annex(FILE *out, const struct profile_process *process, const struct annex *annex)
{
    struct rows names = annex_rows(process, &annex->names);
    fprintf(out, ",\n  \"%s\": {\"names\": [", annex->key);
    for (uint32_t i = 0; i < names.count; i++)
        write_json_text(out, i ? ", " : "", ((char **)names.first)[i]);
    fputc(']', out);
    for (const struct annex_table *table = annex->tables;
         table < annex->tables + annex->table_count; table++) {
        struct rows rows = annex_rows(process, table);
        write_rows(out, table->key, table->fields, table->field_count, rows.first, rows.count,
                   table->row_size);
    }
    fputc('}', out);
}

static void write_optional_parts(FILE *out, const struct profile_process *process)
{
    if (process->clock_error_ns)
        fprintf(out, ", \"clock_error_ns\": %" PRIu64, process->clock_error_ns);
    if (process->muted_count) {
        fputs(", ", out);
        write_column(out, &muted_field, process->muted, process->muted_count, muted_field.size);
    }
    if (process->site_use_count)
        WRITE_ROWS(out, "site_uses", site_use_fields, process->site_uses, process->site_use_count);
    if (process->messages_count)
        WRITE_ROWS(out, "messages", messages_fields, process->messages, process->messages_count);
    for (const struct annex *const *annex = annexes; *annex; annex++)
        if (!annex_is_empty(process, *annex))
            write_annex(out, process, *annex);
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
    fputc(']', out);
    write_optional_parts(out, process);
    fputs(",\n  \"threads\": [", out);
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

static void write_counters(FILE *out, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->counter_count; i++) {
        const struct profile_counter *counter = &profile->counters[i];
        fputs(i ? "," : "\"counters\": [", out);
        write_json_text(out, "\n {\"name\": ", counter->name);
        write_json_text(out, ", \"unit\": ", counter->unit);
        write_json_text(out, ", \"missing\": ", counter->missing);
        fprintf(out, ", \"estimate\": %s}", counter->is_estimate ? "true" : "false");
    }
    fputs(profile->counter_count ? "],\n" : "", out);
}

static void write_metrics(FILE *out, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->metric_count; i++) {
        fputs(i ? "," : "\"metrics\": [", out);
        write_json_text(out, "\n {\"name\": ", profile->metrics[i].name);
        write_json_text(out, ", \"unit\": ", profile->metrics[i].unit);
        write_json_text(out, ", \"formula\": ", profile->metrics[i].formula);
        fputc('}', out);
    }
    fputs(profile->metric_count ? "],\n" : "", out);
}

static void write_sites(FILE *out, const struct profile *profile)
{
    for (uint32_t i = 0; i < profile->site_count; i++) {
        const struct profile_site *site = &profile->sites[i];
        fprintf(out, "%s\n {\"region\": %" PRIu32, i ? "," : "\"sites\": [", site->region);
        write_json_text(out, ", \"caller\": ", site->caller);
        write_json_text(out, ", \"file\": ", site->file);
        fprintf(out, ", \"line\": %" PRIu32, site->line);
        write_json_text(out, ", \"module\": ", site->module);
        fprintf(out, ", \"offset\": %" PRIu64 "}", site->offset);
    }
    fputs(profile->site_count ? "],\n" : "", out);
}

bool profile_write(const struct profile *profile, const char *path, struct error *error)
{
    struct draft draft;
    if (!draft_open(&draft, path, error))
        return false;
    FILE *out = draft.stream;
    fprintf(out, "{\"format\": \"%s\", \"version\": %d, \"creator\": \"Furrow %s\",\n",
            PROFILE_FORMAT, PROFILE_VERSION, FURROW_VERSION);
    if (profile->ranks)
        fprintf(out, "\"ranks\": %" PRIu32 ",\n", profile->ranks);
    fputs("\"regions\": [", out);
    for (uint32_t i = 0; i < profile->region_count; i++) {
        fputs(i ? "," : "", out);
        write_region(out, &profile->regions[i]);
    }
    fputs("],\n", out);
    write_sites(out, profile);
    write_counters(out, profile);
    write_metrics(out, profile);
    fputs("\"processes\": [", out);
    for (uint32_t i = 0; i < profile->process_count; i++) {
        fputs(i ? "," : "", out);
        write_process(out, &profile->processes[i]);
    }
    fputs("]}\n", out);
    return draft_commit(&draft, error);
}
