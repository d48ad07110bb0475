/* The run's I/O paradigms, files and handles, those of MPI-IO included. */
#include "finish/io.h"

#include "base/memory.h"

struct filer {
    struct definer *definer;
    struct keys files; /* by the id of their name */
    OTF2_IoParadigmRef mpi_io;
};

/* The names and properties are those that OTF2 prescribes. */
static void define_paradigm(struct definer *definer, OTF2_IoParadigmRef id,
                            enum io_paradigm paradigm)
{
    static const char *const names[][2] = {[PARADIGM_POSIX] = {"POSIX", "POSIX I/O"},
                                           [PARADIGM_STDIO] = {"ISOC", "ISO C I/O"},
                                           [PARADIGM_MPI_IO] = {"MPI-IO", "MPI-IO"}};
    OTF2_StringRef identification = definer_string(definer, names[paradigm][0]);
    definer_check(
        definer,
        OTF2_GlobalDefWriter_WriteIoParadigm(
            definer->writer, id, identification, definer_string(definer, names[paradigm][1]),
            paradigm == PARADIGM_MPI_IO ? OTF2_IO_PARADIGM_CLASS_PARALLEL
                                        : OTF2_IO_PARADIGM_CLASS_SERIAL,
            paradigm == PARADIGM_POSIX ? OTF2_IO_PARADIGM_FLAG_OS : OTF2_IO_PARADIGM_FLAG_NONE, 0,
            NULL, NULL, NULL));
}

static OTF2_IoFileRef file_named(struct filer *filer, OTF2_StringRef path)
{
    uint32_t known = filer->files.count;
    uint32_t file = keys_add(&filer->files, &path, sizeof path);
    if (file == known)
        definer_check(filer->definer, OTF2_GlobalDefWriter_WriteIoRegularFile(
                                          filer->definer->writer, file, path, 0));
    return file;
}

static void define_mpi_handle(struct filer *filer, uint32_t id, const struct mpi_file *it)
{
    struct definer *definer = filer->definer;
    if (filer->mpi_io == OTF2_UNDEFINED_IO_PARADIGM) {
        filer->mpi_io = definer->run->tables[TABLE_PATHS].count ? PARADIGM_MPI_IO : 0;
        define_paradigm(definer, filer->mpi_io, PARADIGM_MPI_IO);
    }
    definer_check(definer,
                  OTF2_GlobalDefWriter_WriteIoHandle(
                      definer->writer, id, it->path, file_named(filer, it->path), filer->mpi_io,
                      OTF2_IO_HANDLE_FLAG_NONE, it->communicator, OTF2_UNDEFINED_IO_HANDLE));
}

static void define_own_handle(struct filer *filer, uint32_t id)
{
    struct definer *definer = filer->definer;
    const struct keys *table = &definer->run->tables[TABLE_FILES];
    struct own_handle it;
    memcpy(&it, keys_get(table, id), sizeof it);
    OTF2_StringRef path = definer_string(definer, keys_get(table, id) + sizeof it);
    uint32_t parent = keys_find(table, &it.parent, sizeof it.parent);
    definer_check(definer,
                  OTF2_GlobalDefWriter_WriteIoHandle(
                      definer->writer, id, path, file_named(filer, path), it.paradigm,
                      it.found_as ? OTF2_IO_HANDLE_FLAG_PRE_CREATED : OTF2_IO_HANDLE_FLAG_NONE,
                      OTF2_UNDEFINED_COMM, parent < id ? parent : OTF2_UNDEFINED_IO_HANDLE));
    if (it.found_as)
        definer_check(definer, OTF2_GlobalDefWriter_WriteIoPreCreatedHandleState(
                                   definer->writer, id, io_access_mode(it.found_as),
                                   io_status_flags(it.found_as)));
}

bool is_own_handle(const struct part *run, uint32_t entry)
{
    return keys_size(&run->tables[TABLE_FILES], entry) >= sizeof(struct own_handle) &&
           run->tables[TABLE_PATHS].count;
}

void define_files(struct definer *definer, const struct mpi_file *mpi_files)
{
    const struct keys *paths = &definer->run->tables[TABLE_PATHS];
    struct filer filer = {definer, .mpi_io = OTF2_UNDEFINED_IO_PARADIGM};
    for (enum io_paradigm paradigm = 0; paths->count && paradigm < PARADIGM_MPI_IO; paradigm++)
        define_paradigm(definer, paradigm, paradigm);
    /* MPI_File_delete() names its paradigm, but makes no handle. */
    if (paths->count && profile_has_role(&definer->run->profile, role_is_mpi))
        define_paradigm(definer, filer.mpi_io = PARADIGM_MPI_IO, PARADIGM_MPI_IO);
    for (uint32_t i = 0; i < paths->count; i++)
        file_named(&filer, definer_string(definer, keys_get(paths, i)));
    for (uint32_t i = 0; i < definer->run->tables[TABLE_FILES].count; i++) {
        if (is_own_handle(definer->run, i))
            define_own_handle(&filer, i);
        else
            define_mpi_handle(&filer, i, &mpi_files[i]);
    }
    keys_free(&filer.files);
}
