#include "trace/framing.h"

#include "base/files.h"
#include "base/memory.h"

#include <endian.h>
#include <fcntl.h>
#include <inttypes.h>
#include <otf2/otf2.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* A chunk starts with its tag, a byte order mark, and the numbers of its first and last event.
 * A record is a tag, a length and that many bytes. */
enum {
    TAG_END_OF_CHUNK = 0,
    TAG_END_OF_FILE = 2,
    TAG_CHUNK = 3,
    TAG_TIMESTAMP = 5,
    TAG_FIRST_EVENT = 10,
    LITTLE_ENDIAN_MARK = 0x42,
    BIG_ENDIAN_MARK = 0x23,
    LAST_EVENT_AT = 10,
    HEADER_SIZE = 18,
    LONG_LENGTH = 0xff, /* eight bytes of length follow */
};

enum chunk_end { CHUNK_BROKEN, CHUNK_CONTINUES, CHUNK_ENDS_FILE };

struct file {
    int descriptor;
    enum file_kind kind;
    uint64_t chunk_size, size;
    uint8_t *chunk;
    uint64_t records;
};

static uint64_t word_at(const uint8_t *chunk, size_t at)
{
    uint64_t word;
    memcpy(&word, chunk + at, sizeof word);
    return chunk[1] == LITTLE_ENDIAN_MARK ? le64toh(word) : be64toh(word);
}

/* Enter, Leave, the MPI request events and the old OpenMP fork and task events hold one bare
 * number, whose size byte serves as the length, but for which 0xff means "undefined". */
static bool holds_one_number(uint8_t tag)
{
    static const uint8_t tags[] = {12, 13, 16, 17, 20, 21, 24, 28, 29, 30};
    return memchr(tags, tag, sizeof tags) != NULL;
}

/* Where the record at `at` ends: beyond `size` if it is not whole. */
static size_t record_end(const struct file *file, size_t at, size_t size)
{
    const uint8_t *chunk = file->chunk;
    if (file->kind == EVENT_FILE && chunk[at] == TAG_TIMESTAMP)
        return at + 1 + sizeof(uint64_t);
    size_t body = at + 2;
    if (body > size)
        return body;
    if (chunk[at + 1] != LONG_LENGTH)
        return body + chunk[at + 1];
    if (file->kind == EVENT_FILE && holds_one_number(chunk[at]))
        return body;
    size_t long_body = body + sizeof(uint64_t);
    return long_body > size ? long_body : long_body + MIN(word_at(chunk, body), size);
}

/* Adds the chunk's whole records to the count. */
static enum chunk_end walk_chunk(struct file *file, uint64_t offset)
{
    const uint8_t *chunk = file->chunk;
    size_t size = MIN(file->chunk_size, file->size - offset);
    if (size < HEADER_SIZE ||
        pread(file->descriptor, file->chunk, size, (off_t)offset) != (ssize_t)size ||
        chunk[0] != TAG_CHUNK || (chunk[1] != LITTLE_ENDIAN_MARK && chunk[1] != BIG_ENDIAN_MARK))
        return CHUNK_BROKEN;
    for (size_t at = HEADER_SIZE; at < size;) {
        uint8_t tag = chunk[at];
        if (tag == TAG_END_OF_FILE)
            return CHUNK_ENDS_FILE;
        if (tag == TAG_END_OF_CHUNK) {
            bool all = file->kind != EVENT_FILE || file->records == word_at(chunk, LAST_EVENT_AT);
            return all && offset + size < file->size ? CHUNK_CONTINUES : CHUNK_BROKEN;
        }
        at = record_end(file, at, size);
        if (tag < TAG_TIMESTAMP || at > size)
            break;
        file->records += file->kind != EVENT_FILE || tag >= TAG_FIRST_EVENT;
    }
    return CHUNK_BROKEN;
}

static bool walk_file(struct file *file)
{
    /* If the last chunk is sound, libotf2 stops there whatever comes before. */
    uint64_t last = file->size ? (file->size - 1) / file->chunk_size * file->chunk_size : 0;
    if (walk_chunk(file, last) == CHUNK_ENDS_FILE) {
        file->records = file->kind == EVENT_FILE ? word_at(file->chunk, LAST_EVENT_AT) : file->size;
        return true;
    }
    file->records = 0;
    for (uint64_t offset = 0; walk_chunk(file, offset) == CHUNK_CONTINUES;)
        offset += file->chunk_size;
    return false;
}

bool framing_check(const char *path, enum file_kind kind, uint64_t chunk_size, uint64_t *records,
                   struct error *error)
{
    *records = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return fail(error, "cannot read %s: %m", path);
    struct stat status;
    uint64_t size = fstat(descriptor, &status) == 0 ? (uint64_t)status.st_size : 0;
    struct file file = {descriptor, kind, chunk_size, size, allocate(MIN(size, chunk_size), 1), 0};
    bool whole = walk_file(&file);
    free(file.chunk);
    close(descriptor);
    *records = file.records;
    return whole || fail(error, "%s is cut short or damaged after %" PRIu64 " %s", path, *records,
                         kind == EVENT_FILE ? "events" : "definitions");
}

/* After its fixed part an anchor has three strings and, from version 2, a count of properties. */
static bool properties_fit(const char *anchor, size_t size)
{
    enum { VERSION_AT = 7, STRINGS_AT = 46, STRING_COUNT = 3 };
    if (size < STRINGS_AT || anchor[VERSION_AT] == 1)
        return size >= STRINGS_AT;
    size_t at = STRINGS_AT;
    for (int i = 0; i < STRING_COUNT && at < size; i++)
        at += strlen(anchor + at) + 1;
    uint32_t count;
    if (at + sizeof count > size)
        return false;
    memcpy(&count, anchor + at, sizeof count);
    return (anchor[1] == LITTLE_ENDIAN_MARK ? le32toh(count) : be32toh(count)) <= size;
}

bool framing_check_anchor(const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && (uint64_t)status.st_size > OTF2_CHUNK_SIZE_MAX)
        return fail(error, "%s is too large to be the anchor of an OTF2 trace", path);
    size_t size;
    char *anchor = file_read(path, &size, error);
    if (!anchor)
        return false;
    bool fit = properties_fit(anchor, size);
    free(anchor);
    return fit || fail(error, "%s is damaged, or is not the anchor of an OTF2 trace", path);
}
