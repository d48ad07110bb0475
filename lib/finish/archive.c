#include "finish/archive.h"

#include "base/files.h"
#include "base/memory.h"
#include "finish/write_behind.h"
#include "journal/format.h"
#include "trace/errors.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Last, as it uses <stdlib.h> without including it. */
#include <otf2/OTF2_Pthread_Locks.h>

/* libotf2 seeds a trace's random id with this. The C library's version looks up the host's name,
 * and on a compute node may wait long for a name server. */
__attribute__((visibility("default"))) long gethostid(void)
{
    return getpid();
}

static OTF2_FlushType always_flush(void *, OTF2_FileType, OTF2_LocationRef, void *, bool)
{
    return OTF2_FLUSH;
}

/* The second chunk is for filling while the first is written behind libotf2's back. */
struct chunks {
    bool is_lent;
    unsigned turn;
    char *bytes[2];
};

/* Refusing a further chunk makes libotf2 write the one it has, instead of gathering 128 MiB. */
static void *lend_chunk(void *has_spare_core, OTF2_FileType type, OTF2_LocationRef, void **state,
                        uint64_t size)
{
    if (!*state)
        *state = allocate(1, sizeof(struct chunks));
    struct chunks *chunks = *state;
    if (chunks->is_lent)
        return NULL;
    bool writes_behind =
        has_spare_core && type == OTF2_FILETYPE_EVENTS && size == LARGE_CHUNK_BYTES;
    chunks->turn ^= writes_behind;
    char **chunk = &chunks->bytes[chunks->turn];
    if (!*chunk)
        *chunk = must(malloc(size));
    write_behind_allow(writes_behind ? *chunk : NULL);
    chunks->is_lent = true;
    return *chunk;
}

static void take_chunk_back(void *, OTF2_FileType, OTF2_LocationRef, void **state, bool is_final)
{
    struct chunks *chunks = *state;
    write_behind_allow(NULL);
    if (!chunks)
        return;
    chunks->is_lent = false;
    if (is_final) {
        write_behind_wait();
        free(chunks->bytes[0]);
        free(chunks->bytes[1]);
        free(chunks);
        *state = NULL;
    }
}

OTF2_Archive *archive_create(const char *directory, uint64_t event_chunk_size,
                             uint64_t definition_chunk_size, bool has_spare_core)
{
    static const OTF2_FlushCallbacks flushing = {.otf2_pre_flush = always_flush};
    static const OTF2_MemoryCallbacks memory = {lend_chunk, take_chunk_back};
    trace_capture_errors();
    trace_forget_error();
    OTF2_Archive *archive =
        OTF2_Archive_Open(directory, "traces", OTF2_FILEMODE_WRITE, event_chunk_size,
                          definition_chunk_size, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE);
    if (archive &&
        (OTF2_Archive_SetFlushCallbacks(archive, &flushing, NULL) ||
         OTF2_Archive_SetMemoryCallbacks(archive, &memory, has_spare_core ? archive : NULL) ||
         OTF2_Archive_SetSerialCollectiveCallbacks(archive) ||
         OTF2_Pthread_Archive_SetLockingCallbacks(archive, NULL) ||
         OTF2_Archive_OpenEvtFiles(archive) || OTF2_Archive_OpenDefFiles(archive)))
        return NULL;
    return archive;
}

bool archive_close(OTF2_Archive *archive)
{
    return !trace_has_error() && !OTF2_Archive_CloseEvtFiles(archive) &&
           !OTF2_Archive_CloseDefFiles(archive) && !OTF2_Archive_Close(archive) &&
           !trace_has_error();
}

bool archive_add_empty_events(OTF2_Archive *archive, uint64_t location)
{
    OTF2_EvtWriter *writer = OTF2_Archive_GetEvtWriter(archive, location);
    return writer && !OTF2_Archive_CloseEvtWriter(archive, writer);
}

bool archive_add_empty_definitions(OTF2_Archive *archive, uint64_t location)
{
    OTF2_DefWriter *writer = OTF2_Archive_GetDefWriter(archive, location);
    return writer && !OTF2_Archive_CloseDefWriter(archive, writer);
}

bool archive_move_files(const char *from_directory, const char *to_directory, struct error *error)
{
    char *from = format_text("%s/" RESULT_EVENTS, from_directory);
    char *to = format_text("%s/" RESULT_EVENTS, to_directory);
    mkdir(to, 0777);
    DIR *files = opendir(from);
    bool moved = files || fail(error, "cannot read %s: %m", from);
    for (const struct dirent *file; files && moved && (file = readdir(files));)
        moved = file->d_name[0] == '.' || file_move(from, file->d_name, to, file->d_name, error);
    if (files)
        closedir(files);
    free(from);
    free(to);
    return moved;
}
