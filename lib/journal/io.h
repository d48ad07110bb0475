/* File I/O in the journal: the content of a DEFINITION_IO, and the payloads of the records of POSIX
 * and stdio calls. MPI-IO has records of its own, in journal/mpi.h, with the same flags. */
#ifndef FURROW_JOURNAL_IO_H
#define FURROW_JOURNAL_IO_H

#include "base/io.h"
#include "journal/events.h"
#include "journal/format.h"

/* In OTF2's order. */
enum whence { FROM_START, FROM_CURRENT, FROM_END, FROM_DATA, FROM_HOLE };

enum file_flags {
    FILE_READS = 1 << 0,
    FILE_WRITES = 1 << 1, /* a transfer that does neither is a flush */
    FILE_COLLECTIVE = 1 << 2,
    FILE_NONBLOCKING = 1 << 3,
    FILE_CREATES = 1 << 4,
    FILE_EXCLUSIVE = 1 << 5,
    FILE_APPENDS = 1 << 6,
    FILE_TEMPORARY = 1 << 7,
    FILE_TRUNCATES = 1 << 8,
    FILE_CLOSES_ON_EXEC = 1 << 9,
    FILE_SYNCS = 1 << 10,
    FILE_SYNCS_DATA = 1 << 11,
    FILE_DIRECT = 1 << 12,
    FILE_KEEPS_ACCESS_TIME = 1 << 13,
    FILE_FOLLOWS_NO_LINK = 1 << 14,
    FILE_UNNAMED = 1 << 15,
};

enum io_paradigm { PARADIGM_POSIX, PARADIGM_STDIO, PARADIGM_MPI_IO, PARADIGM_COUNT };

/* A process has at most this many files under their own names, so that they cannot crowd its calls
 * out of the call tree. */
#define LIMIT_NAMED_FILES 100000U
#define OTHER_FILES "(other files)"

/* The first word of each DEFINITION_IO. */
enum io_definition { IO_FILE, IO_HANDLE, IO_CALLS, IO_BYTES };

/* IO_FILE, less the unused part of its name, which has no NUL. */
struct journal_file {
    uint32_t kind;
    char name[LIMIT_TEXT_BYTES];
};

/* IO_HANDLE. Opening one file again with one descriptor makes the same handle active again. */
struct journal_handle {
    uint32_t kind, file, paradigm, descriptor;
    uint32_t found_as; /* the enum file_flags of a handle that was open already; else 0 */
    uint32_t serial;   /* tells apart those that were found, or made by MPI_File_open(); else 0 */
};

/* A node of IO_CALLS counts its parent's calls on a file, and their time in a stopwatch. One of
 * IO_BYTES has their bytes in `calls`. `operation` is an enum io_operation. */
struct journal_io_sum {
    uint32_t kind, file, operation;
};

enum io_record {
    /* struct record_transfer, or struct record_whole_transfer. It began with the event before.
     * In the order of enum io_operation. */
    RECORD_IO_READ = RECORD_FIRST_IO,
    RECORD_IO_WRITE,
    RECORD_IO_FLUSH,

    /* struct record_transfer: the sum of earlier calls that a stream's buffer has served */
    RECORD_IO_BUFFERED_READS,
    RECORD_IO_BUFFERED_WRITES,

    RECORD_IO_SEEK, /* struct record_seek */

    /* struct record_handle */
    RECORD_IO_CREATE,    /* `detail` holds enum file_flags, here and in the next two */
    RECORD_IO_DUPLICATE, /* of the handle `other` */
    RECORD_IO_SET_FLAGS,
    RECORD_IO_LOCK, /* `detail` is 1 if it is shared, here and in the next */
    RECORD_IO_LOCK_REFUSED,
    RECORD_IO_UNLOCK,
    RECORD_IO_DESTROY,
    RECORD_IO_DELETE, /* `handle` is a file, and `detail` an enum io_paradigm */
    RECORD_IO_END
};

struct __attribute__((packed)) record_transfer {
    uint32_t handle;
    uint64_t asked, moved;
};

struct record_whole_transfer {
    uint32_t handle, bytes;
};

struct record_seek {
    uint32_t handle, whence;
    int64_t offset;
    uint64_t result; /* UINT64_MAX if unknown */
};

struct record_handle {
    uint32_t handle, detail, other;
};

#endif
