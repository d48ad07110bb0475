/* From the files, handles and sums of a journal to the part's tables and struct profile_io. */
#include "finish/io.h"

#include "base/memory.h"
#include "base/text.h"
#include "journal/gpu.h"

#include <stdlib.h>

#define NAME_OFFSET offsetof(struct journal_file, name)

const void *io_definition(const struct journal *journal, uint32_t id, enum io_definition kind,
                          size_t size)
{
    if (id >= journal->definition_count)
        return NULL;
    const struct journal_definition *definition = journal->definitions[id];
    const uint32_t *content = definition_content(definition);
    return definition->kind == DEFINITION_IO && definition->size >= size && *content == kind
               ? content
               : NULL;
}

static bool is_file(const struct journal *journal, uint32_t id)
{
    return io_definition(journal, id, IO_FILE, NAME_OFFSET) &&
           journal->definitions[id]->size <= sizeof(struct journal_file);
}

/* The part holds no other process yet, so a file's entry is also its index among the names. */
static void add_file(struct conversion *conversion, uint32_t id)
{
    const struct journal_definition *definition = conversion->journal->definitions[id];
    const char *name = (const char *)definition_content(definition) + NAME_OFFSET;
    struct keys *paths = &conversion->part->tables[TABLE_PATHS];
    struct profile_io *io = &conversion->process->io;
    uint32_t entry = keys_add(paths, name, strnlen(name, definition->size - NAME_OFFSET));
    while (io->name_count <= entry) {
        char *copy = copy_text(keys_get(paths, io->name_count));
        *APPEND(io->names, io->name_count) = copy;
    }
    conversion->table_ids[id] = entry;
}

static void add_handle(struct conversion *conversion, uint32_t id,
                       const struct journal_handle *handle, struct journal_shared_object parent)
{
    if (!is_file(conversion->journal, handle->file) || handle->paradigm >= PARADIGM_MPI_IO)
        return;
    const char *name = conversion->process->io.names[conversion->table_ids[handle->file]];
    struct {
        struct own_handle head;
        char name[LIMIT_TEXT_BYTES];
    } entry;
    entry.head = (struct own_handle){.process = conversion->journal->identity->number,
                                     handle->paradigm,
                                     handle->descriptor,
                                     handle->found_as,
                                     handle->serial};
    if (handle->serial && !handle->found_as)
        entry.head.parent = parent;
    size_t length = strlen(name);
    memcpy(entry.name, name, length);
    conversion->table_ids[id] = keys_add(&conversion->part->tables[TABLE_FILES], &entry,
                                         offsetof(typeof(entry), name) + length);
}

/* MPI_File_open() defines its file when it returns, after the handles that it has made. */
static struct journal_shared_object next_mpi_file(const struct journal *journal, uint32_t *id)
{
    struct journal_shared_object file = {NO_KEY};
    while (*id < journal->definition_count && journal->definitions[*id]->kind != DEFINITION_FILE)
        ++*id;
    if (*id < journal->definition_count && journal->definitions[*id]->size == sizeof file)
        memcpy(&file, definition_content(journal->definitions[*id]), sizeof file);
    return file;
}

static void add_handles(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    for (uint32_t id = 0, ahead = 0; id < journal->definition_count; id++) {
        const struct journal_handle *handle = io_definition(journal, id, IO_HANDLE, sizeof *handle);
        ahead = ahead < id ? id : ahead;
        if (handle)
            add_handle(conversion, id, handle, next_mpi_file(journal, &ahead));
    }
}

struct gatherer {
    struct conversion *conversion;
    struct keys rows;
    uint32_t thread; /* its index among those that are no GPU's streams */
};

static struct io_use *use_of(struct gatherer *gatherer, const struct journal_thread_view *thread,
                             uint32_t call, const struct journal_io_sum *sum)
{
    struct conversion *conversion = gatherer->conversion;
    struct profile_io *io = &conversion->process->io;
    bool is_call = call >= NODE_FIRST_CALL;
    uint32_t node =
        is_call ? conversion->places[thread - conversion->journal->threads][call] : PROFILE_NO_NODE;
    struct io_use use = {
        conversion->table_ids[sum->file], sum->operation, gatherer->thread, node,
        .site = is_call ? conversion_id(conversion, thread->nodes[call].region, DEFINITION_SITE)
                        : PROFILE_NO_NODE};
    uint32_t row = keys_add(&gatherer->rows, &use, offsetof(struct io_use, site) + sizeof use.site);
    if (row == io->use_count)
        *APPEND(io->uses, io->use_count) = use;
    return &io->uses[row];
}

static void add_sums(struct gatherer *gatherer, const struct journal_thread_view *thread)
{
    const struct journal *journal = gatherer->conversion->journal;
    for (uint32_t i = NODE_FIRST_CALL; i < thread->about.node_count; i++) {
        const struct journal_node *node = &thread->nodes[i];
        const struct journal_io_sum *calls =
            io_definition(journal, node->region, IO_CALLS, sizeof *calls);
        const struct journal_io_sum *sum =
            calls ? calls : io_definition(journal, node->region, IO_BYTES, sizeof *sum);
        if (!sum || !node->calls || !is_file(journal, sum->file) ||
            sum->operation >= IO_OPERATION_COUNT)
            continue;
        struct io_use *use = use_of(gatherer, thread, node->parent, sum);
        *(calls ? &use->calls : &use->bytes) += node->calls;
        use->total_ns += journal_stopwatch_ns(journal, node->ticks);
    }
}

void convert_io(struct conversion *conversion)
{
    const struct journal *journal = conversion->journal;
    for (uint32_t id = 0; id < journal->definition_count; id++)
        if (is_file(journal, id))
            add_file(conversion, id);
    add_handles(conversion);
    struct gatherer gatherer = {.conversion = conversion};
    for (uint32_t i = 0; conversion->process->io.name_count && i < journal->thread_count; i++) {
        if (is_stream(&journal->threads[i].about))
            continue;
        add_sums(&gatherer, &journal->threads[i]);
        gatherer.thread++;
    }
    keys_free(&gatherer.rows);
    if (keys_find(&conversion->part->tables[TABLE_PATHS], OTHER_FILES, strlen(OTHER_FILES)) !=
        KEY_ABSENT)
        add_note(conversion->process,
                 "The first %s files have their names; the I/O on all later ones is under "
                 "\"" OTHER_FILES "\".",
                 format_count(NUMBER_TEXT, LIMIT_NAMED_FILES));
}
