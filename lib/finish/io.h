/* The profile's and the trace's form of what journal/io.h describes. */
#ifndef FURROW_FINISH_IO_H
#define FURROW_FINISH_IO_H

#include "finish/definer.h"
#include "finish/events.h"
#include "journal/io.h"
#include "journal/mpi.h"

/* An entry of TABLE_FILES that is not MPI's. The name of its file follows. */
struct own_handle {
    struct journal_shared_object parent; /* the entry of MPI's file; its key may be NO_KEY */
    uint32_t process;
    uint32_t paradigm, descriptor, found_as, serial; /* see struct journal_handle */
    uint32_t padding;
};

/* While conversion->places is there. Files get their entries in TABLE_PATHS, and handles theirs in
 * TABLE_FILES. */
void convert_io(struct conversion *conversion);

/* NULL unless the definition is a DEFINITION_IO of that kind, and at least that large. */
const void *io_definition(const struct journal *journal, uint32_t id, enum io_definition kind,
                          size_t size);

/* For the types from RECORD_FIRST_IO on. False if the record makes no sense. */
bool write_io_record(struct record_writer *writer, const struct event *event);

/* From enum file_flags. */
OTF2_IoAccessMode io_access_mode(uint32_t flags);
OTF2_IoStatusFlag io_status_flags(uint32_t flags);
void write_handle_creation(struct record_writer *writer, uint32_t handle, uint32_t flags);

bool is_own_handle(const struct part *run, uint32_t entry);

/* What the entry of one of MPI's files does not say. */
struct mpi_file {
    OTF2_StringRef path;
    OTF2_CommRef communicator;
};

/* Entry i of TABLE_FILES becomes handle i, and entry i of TABLE_PATHS file i. `mpi_files` is by
 * entry of the first. */
void define_files(struct definer *definer, const struct mpi_file *mpi_files);

#endif
