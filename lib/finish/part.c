#include "finish/part.h"

#include "base/files.h"
#include "base/memory.h"
#include "finish/archive.h"
#include "finish/call_tree.h"
#include "finish/regions.h"
#include "finish/summary.h"
#include "finish/timeline.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A row of NUL-terminated texts, each after one letter that tells its kind. */
#define TEXTS_FILE "texts"
enum { TEXT_COUNTER = 'c', TEXT_MARK = 'm', TEXT_NEEDS_JOURNAL = 'j' };

void add_note(struct profile_process *process, const char *format, ...)
{
    char *note;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&note, format, arguments);
    va_end(arguments);
    *APPEND(process->notes, process->note_count) = must(length < 0 ? NULL : note);
}

char *part_event_file(const char *directory, uint64_t location)
{
    return format_text("%s/" RESULT_EVENTS "/%" PRIu64 ".evt", directory, location);
}

bool part_make(struct part *part, const struct part_request *request, struct error *error)
{
    struct journal journal;
    *part = (struct part){0};
    if (!journal_open(&journal, request->journal_directory, request->number, error))
        return false;
    part->directory = copy_text(request->directory);
    part->needs_journal = journal.damaged;
    struct conversion conversion = {
        .journal = &journal,
        .part = part,
        .process = APPEND(part->profile.processes, part->profile.process_count),
    };
    mkdir(part->directory, 0777);
    name_regions(&conversion);
    convert_call_trees(&conversion);
    summarize_process(&conversion);
    if (request->wants_trace && journal.identity->trace)
        convert_timeline(&conversion, request->is_only_part);
    free(conversion.region_ids);
    free(conversion.counter_ids);
    journal_close(&journal);
    return true;
}

static void write_texts(FILE *stream, char kind, const struct keys *texts)
{
    for (uint32_t i = 0; i < texts->count; i++)
        fprintf(stream, "%c%s%c", kind, keys_get(texts, i), '\0');
}

bool part_save(const struct part *part, struct error *error)
{
    char *profile_path = format_text("%s/" RESULT_PROFILE, part->directory);
    char *texts_path = format_text("%s/" TEXTS_FILE, part->directory);
    struct draft texts;
    bool saved =
        profile_write(&part->profile, profile_path, error) && draft_open(&texts, texts_path, error);
    if (saved) {
        write_texts(texts.stream, TEXT_COUNTER, &part->counters);
        write_texts(texts.stream, TEXT_MARK, &part->marks);
        if (part->needs_journal)
            fputc(TEXT_NEEDS_JOURNAL, texts.stream);
        saved = draft_commit(&texts, error);
    }
    free(profile_path);
    free(texts_path);
    return saved;
}

static bool load_texts(struct part *part)
{
    char *path = format_text("%s/" TEXTS_FILE, part->directory);
    size_t size = 0;
    char *texts = file_read(path, &size, &(struct error){0});
    bool loaded = texts;
    for (size_t at = 0; at < size; at += strlen(texts + at) + 1) {
        const char *text = texts + at + 1;
        if (texts[at] == TEXT_COUNTER || texts[at] == TEXT_MARK)
            keys_add(texts[at] == TEXT_MARK ? &part->marks : &part->counters, text, strlen(text));
        part->needs_journal |= texts[at] == TEXT_NEEDS_JOURNAL;
    }
    free(texts);
    free(path);
    return loaded;
}

/* A merge that was killed may have taken some of them away. */
static bool has_all_event_files(const struct part *part)
{
    const struct profile_process *process = &part->profile.processes[0];
    bool has_all = true;
    for (uint32_t i = 0; has_all && i < process->thread_count; i++) {
        char *path = part_event_file(part->directory, process->threads[i].location);
        has_all = access(path, F_OK) == 0;
        free(path);
    }
    return has_all;
}

bool part_load(struct part *part, const char *directory)
{
    *part = (struct part){.directory = copy_text(directory),
                          .has_trace = file_exists(directory, RESULT_EVENTS),
                          .chunk_size = LARGE_CHUNK_BYTES};
    char *path = format_text("%s/" RESULT_PROFILE, directory);
    bool loaded = load_texts(part) && profile_read(&part->profile, path, &(struct error){0}) &&
                  part->profile.process_count == 1 &&
                  (!part->has_trace || has_all_event_files(part));
    free(path);
    if (!loaded)
        part_free(part);
    return loaded;
}

void part_free(struct part *part)
{
    profile_free(&part->profile);
    keys_free(&part->counters);
    keys_free(&part->marks);
    free(part->directory);
    *part = (struct part){0};
}
