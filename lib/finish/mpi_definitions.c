/* The run's groups, communicators, windows and files. Events refer to them by position, so an
 * entry that makes no sense is written all the same, as something empty. */
#include "finish/mpi.h"

#include "base/hash.h"
#include "base/memory.h"
#include "finish/io.h"

#include <stdlib.h>
#include <sys/param.h>

/* From keys to positions in a table. */
struct index {
    struct keys keys;
    uint32_t *positions;
    uint32_t count;
};

struct mpi_definer {
    struct definer *definer;
    const struct keys *tables;
    struct index groups, communicators, names;
};

static void index_set(struct index *index, uint64_t key, uint32_t position)
{
    uint32_t number = keys_add(&index->keys, &key, sizeof key);
    if (number == index->count)
        (void)APPEND(index->positions, index->count);
    index->positions[number] = position;
}

static uint32_t index_get(const struct index *index, uint64_t key, uint32_t fallback)
{
    uint32_t number = keys_find(&index->keys, &key, sizeof key);
    return number < index->count ? index->positions[number] : fallback;
}

static void index_free(struct index *index)
{
    keys_free(&index->keys);
    free(index->positions);
}

/* Entries are unaligned. What a short one lacks reads as zeros. */
static void read_entry(const struct keys *table, uint32_t position, void *entry, size_t size)
{
    memset(entry, 0, size);
    memcpy(entry, keys_get(table, position), MIN(size, keys_size(table, position)));
}

static void index_names(struct mpi_definer *mpi)
{
    const struct keys *table = &mpi->tables[TABLE_NAMES];
    for (uint32_t i = 0; i < table->count; i++) {
        uint64_t key;
        read_entry(table, i, &key, sizeof key);
        if (keys_size(table, i) > sizeof key)
            index_set(&mpi->names, key, i);
    }
}

static OTF2_StringRef name_of(struct mpi_definer *mpi, uint64_t key, const char *kind, uint32_t id)
{
    uint32_t position = index_get(&mpi->names, key, NO_ID);
    if (position == NO_ID)
        return definer_own_string(mpi->definer, format_text("%s %u", kind, id));
    return definer_string(mpi->definer, keys_get(&mpi->tables[TABLE_NAMES], position) +
                                            offsetof(struct journal_name, text));
}

/* Returns how many members there are; none if one of them is no rank of this run. */
static uint32_t list_members(const char *runs, size_t run_count, uint32_t size, uint32_t ranks,
                             uint64_t *members)
{
    uint32_t count = size <= ranks ? size : 0;
    for (size_t i = run_count; i-- > 0;) {
        struct journal_run run;
        memcpy(&run, runs + i * sizeof run, sizeof run);
        while (count > run.position) {
            count--;
            members[count] = run_member(&run, count);
            if (members[count] >= ranks)
                return 0;
        }
    }
    return count == 0 && size <= ranks ? size : 0;
}

static void define_groups(struct mpi_definer *mpi)
{
    const struct keys *table = &mpi->tables[TABLE_GROUPS];
    uint32_t ranks = mpi->definer->ranks;
    uint64_t *members = allocate(ranks, sizeof *members);
    for (uint32_t rank = 0; rank < ranks; rank++)
        members[rank] = rank;
    definer_group(mpi->definer, OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, members, ranks);
    for (uint32_t i = 1; i < table->count && !mpi->definer->has_failed; i++) {
        struct journal_group group;
        read_entry(table, i, &group, sizeof group);
        size_t size = keys_size(table, i);
        index_set(&mpi->groups, hash_bytes(keys_get(table, i), size), i);
        size_t head = MIN(size, sizeof group);
        uint32_t count =
            list_members(keys_get(table, i) + head, (size - head) / sizeof(struct journal_run),
                         group.size, ranks, members);
        definer_group(mpi->definer,
                      group.kind == GROUP_OF_SELF ? OTF2_GROUP_TYPE_COMM_SELF
                                                  : OTF2_GROUP_TYPE_COMM_GROUP,
                      OTF2_PARADIGM_MPI, members, count);
    }
    free(members);
}

/* Each process defines a parent before its children, and merging keeps that order. */
static void define_communicators(struct mpi_definer *mpi)
{
    const struct keys *table = &mpi->tables[TABLE_COMMUNICATORS];
    OTF2_GlobalDefWriter *writer = mpi->definer->writer;
    for (uint32_t i = 0; i < table->count; i++) {
        struct journal_communicator it;
        read_entry(table, i, &it, sizeof it);
        OTF2_StringRef name = name_of(mpi, it.key, "Communicator", i);
        OTF2_CommRef parent = index_get(&mpi->communicators, it.parent, OTF2_UNDEFINED_COMM);
        OTF2_GroupRef group = index_get(&mpi->groups, it.groups[0], 0);
        definer_check(mpi->definer,
                      it.groups[1] == NO_KEY
                          ? OTF2_GlobalDefWriter_WriteComm(writer, i, name, group, parent,
                                                           OTF2_COMM_FLAG_NONE)
                          : OTF2_GlobalDefWriter_WriteInterComm(
                                writer, i, name, group, index_get(&mpi->groups, it.groups[1], 0),
                                parent, OTF2_COMM_FLAG_NONE));
        index_set(&mpi->communicators, it.key, i);
    }
}

static void define_windows(struct mpi_definer *mpi)
{
    const struct keys *table = &mpi->tables[TABLE_WINDOWS];
    for (uint32_t i = 0; i < table->count; i++) {
        struct journal_shared_object it;
        read_entry(table, i, &it, sizeof it);
        definer_check(mpi->definer,
                      OTF2_GlobalDefWriter_WriteRmaWin(
                          mpi->definer->writer, i, name_of(mpi, it.key, "Window", i),
                          index_get(&mpi->communicators, it.communicator, OTF2_UNDEFINED_COMM),
                          OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS));
    }
}

/* Each opening is a handle. They share their table, and so their numbers, with all other files. */
static void describe_files(struct mpi_definer *mpi)
{
    const struct keys *table = &mpi->tables[TABLE_FILES];
    struct mpi_file *files = allocate(table->count, sizeof *files);
    for (uint32_t i = 0; i < table->count; i++) {
        struct journal_shared_object it;
        read_entry(table, i, &it, sizeof it);
        if (!is_own_handle(mpi->definer->run, i))
            files[i] = (struct mpi_file){
                name_of(mpi, it.key, "File", i),
                index_get(&mpi->communicators, it.communicator, OTF2_UNDEFINED_COMM)};
    }
    define_files(mpi->definer, files);
    free(files);
}

static void define_paradigm(struct definer *definer)
{
    const struct profile *profile = &definer->run->profile;
    uint32_t i = 0;
    while (i < profile->region_count && !role_is_mpi(profile->regions[i].role))
        i++;
    if (i < profile->region_count)
        definer_check(definer, OTF2_GlobalDefWriter_WriteParadigm(
                                   definer->writer, OTF2_PARADIGM_MPI,
                                   definer_string(definer, "MPI"), OTF2_PARADIGM_CLASS_PROCESS));
}

void define_mpi(struct definer *definer)
{
    struct mpi_definer mpi = {definer, .tables = definer->run->tables};
    define_paradigm(definer);
    index_names(&mpi);
    if (mpi.tables[TABLE_GROUPS].count || mpi.tables[TABLE_COMMUNICATORS].count)
        define_groups(&mpi);
    define_communicators(&mpi);
    define_windows(&mpi);
    describe_files(&mpi);
    index_free(&mpi.groups);
    index_free(&mpi.communicators);
    index_free(&mpi.names);
}
