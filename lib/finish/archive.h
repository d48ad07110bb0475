/* An OTF2 archive for writing, set up so that its memory does not grow with its events. */
#ifndef FURROW_FINISH_ARCHIVE_H
#define FURROW_FINISH_ARCHIVE_H

#include "base/error.h"

#include <otf2/otf2.h>

/* libotf2 writes large chunks without copying them, which is fastest. But a reader needs one for
 * each location, so small traces get small ones. All files of a trace must agree. */
#define LARGE_CHUNK_BYTES (UINT64_C(4) << 20)
#define SMALL_CHUNK_BYTES OTF2_CHUNK_SIZE_MIN

/* The parameter whose values are the texts of marks. */
#define MARK_PARAMETER 0

/* Creates DIRECTORY/traces. Writers may be used in parallel. On NULL, see trace_last_error(). */
OTF2_Archive *archive_create(const char *directory, uint64_t event_chunk_size,
                             uint64_t definition_chunk_size, bool has_spare_core);

/* After any failure libotf2 may have freed a buffer that closing would use: leave it open then. */
bool archive_close(OTF2_Archive *archive);

/* Readers want both files for every location. */
bool archive_add_empty_events(OTF2_Archive *archive, uint64_t location);
bool archive_add_empty_definitions(OTF2_Archive *archive, uint64_t location);

/* Moves the files of its locations into the traces/ of another directory. */
bool archive_move_files(const char *from_directory, const char *to_directory, struct error *error);

#endif
