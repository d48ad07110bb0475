#include "journal/reader.h"

#include "base/kernel.h"
#include "base/keys.h"
#include "base/memory.h"
#include "base/roles.h"
#include "journal/threads.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static bool checksum_matches(uint64_t stored, uint64_t computed)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    stored = computed;
#endif
    return stored == computed;
}

static bool is_defined_as(const struct journal *journal, uint64_t id, enum definition_kind kind)
{
    return id < journal->definition_count && journal->definitions[id]->kind == kind;
}

static bool place_is_sound(const struct journal *journal, const struct journal_function *place)
{
    return place->module == NO_MODULE || is_defined_as(journal, place->module, DEFINITION_MODULE);
}

static bool has_three_texts(const struct journal_definition *definition)
{
    const char *content = definition_content(definition);
    unsigned ends = 0;
    for (uint32_t at = 1; at < definition->size; at++)
        ends += !content[at];
    return ends == 3 && !content[definition->size - 1];
}

static bool definition_is_sound(const struct journal *journal,
                                const struct journal_definition *definition)
{
    const struct journal_module *module = definition_content(definition);
    const struct journal_wrapped *wrapped = definition_content(definition);
    const struct journal_site *site = definition_content(definition);
    const struct journal_work *work = definition_content(definition);
    const struct journal_fork *fork = definition_content(definition);
    const struct journal_join *join = definition_content(definition);
    const struct journal_muting *muting = definition_content(definition);
    const struct journal_tally *tally = definition_content(definition);
    switch (definition->kind) {
    case DEFINITION_MODULE:
        return definition->size > offsetof(struct journal_module, path) &&
               module->build_id_size <= sizeof module->build_id &&
               ((const char *)module)[definition->size - 1] == '\0';
    case DEFINITION_FUNCTION:
        return definition->size == sizeof site->caller && place_is_sound(journal, &site->caller);
    case DEFINITION_REGION:
        return definition->size <= LIMIT_TEXT_BYTES;
    case DEFINITION_WRAPPED:
        return definition->size > offsetof(struct journal_wrapped, name) &&
               wrapped->role < ROLE_COUNT;
    case DEFINITION_SITE:
    case DEFINITION_CONSTRUCT:
        return definition->size == (definition->kind == DEFINITION_SITE
                                        ? sizeof *site
                                        : sizeof(struct journal_construct)) &&
               place_is_sound(journal, &site->caller) &&
               is_defined_as(journal, site->wrapped, DEFINITION_WRAPPED);
    case DEFINITION_WORK:
        return definition->size >= sizeof *work &&
               is_defined_as(journal, work->wrapped, DEFINITION_WRAPPED);
    case DEFINITION_MUTING:
        return definition->size == sizeof *muting &&
               is_defined_as(journal, muting->function, DEFINITION_FUNCTION);
    case DEFINITION_FORK:
        return definition->size == sizeof *fork &&
               (is_defined_as(journal, fork->construct, DEFINITION_CONSTRUCT) ||
                is_defined_as(journal, fork->construct, DEFINITION_WRAPPED));
    case DEFINITION_JOIN:
        return definition->size == sizeof *join &&
               is_defined_as(journal, join->fork, DEFINITION_FORK);
    case DEFINITION_SEAT:
        return definition->size == sizeof(struct journal_seat);
    case DEFINITION_GPU:
    case DEFINITION_IO:
    case DEFINITION_HEAP:
    case DEFINITION_FACT:
        return true;
    case DEFINITION_TALLY:
        return definition->size == sizeof *tally && tally->size_class <= 64;
    case DEFINITION_MEASURE:
    case DEFINITION_FORMULA:
        return has_three_texts(definition);
    case DEFINITION_TIE:
        return definition->size == sizeof(struct journal_tie);
    default:
        return definition->kind >= DEFINITION_COUNTER && definition->kind < DEFINITION_KIND_END;
    }
}

static void index_definitions(struct journal *journal)
{
    const struct journal_header *header = snapshot_header(&journal->snapshot);
    const char *next = journal->snapshot.bytes + header->definitions_offset;
    size_t left = header->definitions_size;
    while (left >= sizeof(struct journal_definition)) {
        const struct journal_definition *definition = (const struct journal_definition *)next;
        size_t size = sizeof *definition + padded_to_8(definition->size);
        if (size > left || !definition_is_sound(journal, definition))
            break;
        *APPEND(journal->definitions, journal->definition_count) = definition;
        next += size;
        left -= size;
    }
    journal->damaged |= left != 0;
}

static struct journal_thread_view *thread_numbered(struct journal *journal, struct keys *numbers,
                                                   uint32_t number)
{
    uint32_t index = keys_add(numbers, &number, sizeof number);
    if (index == journal->thread_count)
        APPEND(journal->threads, journal->thread_count)->about.number = number;
    return &journal->threads[index];
}

static void set_tree(struct journal_thread_view *thread, const struct journal_thread *about,
                     const void *nodes)
{
    size_t size = about->node_count * sizeof *thread->nodes;
    thread->about = *about;
    thread->about.name[sizeof about->name - 1] = '\0';
    thread->nodes = memcpy(allocate(size, 1), nodes, size);
}

static bool read_ended_thread(const struct journal *journal, struct journal_thread_view *thread,
                              const struct journal_block *block, uint64_t offset)
{
    struct journal_thread *about = allocate(1, block->size);
    size_t nodes_size = block->size - sizeof *about;
    bool sound = block->size >= sizeof *about && !thread->nodes &&
                 read_at(journal->log, about, block->size, offset) &&
                 checksum_matches(block->checksum,
                                  journal_checksum(journal_checksum(0, about, sizeof *about),
                                                   about + 1, nodes_size)) &&
                 about->number == block->thread && about->node_count >= NODE_FIRST_CALL &&
                 about->node_count * sizeof(struct journal_node) == nodes_size;
    if (sound)
        set_tree(thread, about, about + 1);
    thread->has_ended |= sound;
    free(about);
    return sound;
}

static void index_log(struct journal *journal, struct keys *numbers)
{
    struct stat file;
    uint64_t end = fstat(journal->log, &file) == 0 ? (uint64_t)file.st_size : 0;
    end = MIN(end, journal->status->log_size);
    uint64_t offset = sizeof(struct journal_identity);
    struct journal_block block;
    while (offset + sizeof block <= end && read_at(journal->log, &block, sizeof block, offset) &&
           block.size <= end - offset - sizeof block &&
           (block.kind == BLOCK_EVENTS || block.kind == BLOCK_THREAD)) {
        offset += sizeof block;
        struct journal_thread_view *thread = thread_numbered(journal, numbers, block.thread);
        if (block.kind == BLOCK_THREAD)
            journal->damaged |= !read_ended_thread(journal, thread, &block, offset);
        else if (block.words <= BUFFER_WORDS && block.words <= block.size / sizeof(uint32_t))
            *APPEND(thread->chunks, thread->chunk_count) = (struct journal_chunk){block, offset};
        else
            journal->damaged = true;
        offset += block.size;
    }
    journal->damaged |= offset != journal->status->log_size;
}

/* The log may be ahead of the snapshot, whose tree the timeline must agree with. */
static void add_live_thread(struct journal *journal, struct journal_thread_view *thread,
                            const struct journal_thread *about)
{
    set_tree(thread, about, journal->snapshot.bytes + about->nodes_offset);
    uint64_t logged_before = about->sequence + (about->kept_words == 0);
    size_t kept = 0;
    for (size_t i = 0; i < thread->chunk_count; i++)
        if (thread->chunks[i].block.sequence < logged_before)
            thread->chunks[kept++] = thread->chunks[i];
    thread->chunk_count = kept;

    const uint32_t *words = (const uint32_t *)(journal->snapshot.bytes + about->buffer_offset);
    struct event first = {};
    if (about->kept_words && decode_event(words, words + about->kept_words, &first))
        APPEND(thread->chunks, thread->chunk_count)->block = (struct journal_block){
            .words = about->kept_words, .sequence = about->sequence, .first_ticks = first.ticks};
}

static void add_live_threads(struct journal *journal, struct keys *numbers)
{
    uint64_t offset = snapshot_header(&journal->snapshot)->first_thread_offset;
    while (offset) {
        const struct journal_thread *about =
            (const struct journal_thread *)(journal->snapshot.bytes + offset);
        struct journal_thread_view *thread = thread_numbered(journal, numbers, about->number);
        if (!thread->nodes)
            add_live_thread(journal, thread, about);
        offset = about->next_offset;
    }
}

static int by_sequence(const void *left, const void *right)
{
    uint64_t a = ((const struct journal_chunk *)left)->block.sequence;
    uint64_t b = ((const struct journal_chunk *)right)->block.sequence;
    return (a > b) - (a < b);
}

static int by_number(const void *left, const void *right)
{
    uint32_t a = ((const struct journal_thread_view *)left)->about.number;
    uint32_t b = ((const struct journal_thread_view *)right)->about.number;
    return (a > b) - (a < b);
}

static bool is_call(const struct journal *journal, const struct journal_node *node)
{
    return definition_is_call(journal->definitions[node->region]->kind);
}

static void check_tree(struct journal *journal, struct journal_thread_view *thread)
{
    for (uint32_t i = NODE_FIRST_CALL; i < thread->about.node_count; i++) {
        const struct journal_node *node = &thread->nodes[i];
        bool is_sound =
            node->parent < i && node->region < journal->definition_count &&
            (node->parent < NODE_FIRST_CALL || is_call(journal, &thread->nodes[node->parent]));
        if (!is_sound) {
            thread->about.node_count = i;
            journal->damaged = true;
        }
    }
}

/* A thread without a tree began after the snapshot, or its tree is lost. */
static void settle_threads(struct journal *journal)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        struct journal_thread_view *thread = &journal->threads[i];
        if (!thread->nodes) {
            free(thread->chunks);
            continue;
        }
        check_tree(journal, thread);
        if (thread->chunk_count)
            qsort(thread->chunks, thread->chunk_count, sizeof *thread->chunks, by_sequence);
        /* Without its last buffer, an ended thread's earlier ones would leave calls open. */
        if (journal->identity->keeps_last && thread->has_ended && thread->chunk_count &&
            thread->chunks[thread->chunk_count - 1].block.sequence != thread->about.sequence)
            thread->chunk_count = 0;
        journal->threads[kept++] = *thread;
    }
    journal->thread_count = kept;
    if (kept)
        qsort(journal->threads, kept, sizeof *journal->threads, by_number);
}

static bool read_live(struct journal *journal, const char *directory, uint32_t number,
                      struct error *error)
{
    struct journal_identity identity;
    journal->log = log_open(directory, number, &identity, error);
    if (journal->log < 0)
        return false;

    enum writer_state writer;
    int live = live_open(directory, &identity, &writer);
    bool taken = live >= 0 && snapshot_take(&journal->snapshot, live, writer);
    if (live >= 0)
        close(live);
    return taken ||
           fail(error, JOURNAL_LIVE_NAME " is missing, cut short or damaged", directory, number);
}

bool journal_open(struct journal *journal, const char *journal_directory, uint32_t number,
                  struct error *error)
{
    *journal = (struct journal){};
    if (!read_live(journal, journal_directory, number, error)) {
        journal_close(journal);
        return false;
    }
    journal->identity = &snapshot_header(&journal->snapshot)->identity;
    journal->status = &snapshot_header(&journal->snapshot)->status;
    index_definitions(journal);
    struct keys numbers = {};
    index_log(journal, &numbers);
    add_live_threads(journal, &numbers);
    keys_free(&numbers);
    settle_threads(journal);
    journal_settle_time(journal);
    journal_settle_workers(journal);
    return true;
}

void journal_close(struct journal *journal)
{
    for (uint32_t i = 0; i < journal->thread_count; i++) {
        free(journal->threads[i].nodes);
        free(journal->threads[i].chunks);
    }
    free(journal->threads);
    free((void *)journal->definitions);
    free(journal->snapshot.bytes);
    if (journal->log >= 0)
        close(journal->log);
}

void journal_delete(const struct journal *journal, const char *journal_directory)
{
    char *live = format_text(JOURNAL_LIVE_NAME, journal_directory, journal->identity->number);
    char *log = format_text(JOURNAL_LOG_NAME, journal_directory, journal->identity->number);
    live_remove_local(journal->identity);
    unlink(log);
    unlink(live);
    free(live);
    free(log);
}

const uint32_t *journal_read_chunk(const struct journal *journal,
                                   const struct journal_thread_view *thread,
                                   const struct journal_chunk *chunk, uint32_t *buffer)
{
    if (!chunk->log_offset)
        return (const uint32_t *)(journal->snapshot.bytes + thread->about.buffer_offset);
    size_t size = chunk->block.words * sizeof *buffer;
    bool sound = read_at(journal->log, buffer, size, chunk->log_offset) &&
                 checksum_matches(chunk->block.checksum, journal_checksum(0, buffer, size));
    return sound ? buffer : NULL;
}

const struct journal_thread_view *journal_find_thread(const struct journal *journal,
                                                      uint32_t number)
{
    struct journal_thread_view wanted = {.about.number = number};
    return journal->thread_count
               ? bsearch(&wanted, journal->threads, journal->thread_count, sizeof wanted, by_number)
               : NULL;
}

uint64_t journal_thread_words(const struct journal_thread_view *thread)
{
    uint64_t words = 0;
    for (size_t i = 0; i < thread->chunk_count; i++)
        words += thread->chunks[i].block.words;
    return words;
}
