/* MPI-IO: opening, closing, deleting, and transfers with the bytes asked for and the bytes moved.
 */
#include "communicators.h"
#include "requests.h"

#include <stdlib.h>
#include <sys/param.h>

struct file {
    uint32_t id;
    uint32_t split_id; /* of the split collective that is under way; a file has one at most */
};

static struct map files;

static uint32_t flags_of(int mode)
{
    return (mode & MPI_MODE_WRONLY ? 0 : FILE_READS) | (mode & MPI_MODE_RDONLY ? 0 : FILE_WRITES) |
           (mode & MPI_MODE_CREATE ? FILE_CREATES : 0) |
           (mode & MPI_MODE_EXCL ? FILE_EXCLUSIVE : 0) |
           (mode & MPI_MODE_APPEND ? FILE_APPENDS : 0) |
           (mode & MPI_MODE_DELETE_ON_CLOSE ? FILE_TEMPORARY : 0);
}

static void opened(struct call *call)
{
    uint64_t key;
    uint64_t handle = KEY(file_at(call, ARG_FILE, 0));
    uint32_t id = define_shared_object(call, DEFINITION_FILE, &key);
    free(map_take(&files, handle));
    struct file *file = id == WRAPPER_NO_DEFINITION ? NULL : malloc(sizeof *file);
    if (!file || !map_put(&files, handle, file)) {
        free(file);
        return;
    }
    *file = (struct file){.id = id};
    size_t length;
    const char *path = text_of(call, &length);
    define_name(key, path, length);
    struct record_operation it = {id, .kind = flags_of(int_of(call, ARG_MODE))};
    RECORD(call, RECORD_OPEN, &it);
}

const struct meaning meaning_file_open = {.after = opened};

static bool release_handle(struct call *call)
{
    if (address_of(call, ARG_FILE))
        call->heap = map_take(&files, KEY(file_at(call, ARG_FILE, 0)));
    return call->heap;
}

static void closed(struct call *call)
{
    struct record_operation it = {.object = ((struct file *)call->heap)->id};
    RECORD(call, RECORD_CLOSE, &it);
}

const struct meaning meaning_file_close = {release_handle, .after = closed};

/* It names a file and no handle, as unlink() does. */
static void deleted(struct call *call)
{
    struct journal_file file;
    size_t length;
    const char *path = text_of(call, &length);
    length = MIN(length, sizeof file.name);
    file.kind = IO_FILE;
    memcpy(file.name, path, length);
    struct record_handle it = {
        furrow_wrapper_define(DEFINITION_IO, &file, offsetof(struct journal_file, name) + length),
        .detail = PARADIGM_MPI_IO};
    if (it.handle != WRAPPER_NO_DEFINITION)
        furrow_wrapper_record(call->now, (enum record_type)RECORD_IO_DELETE, &it, sizeof it);
}

const struct meaning meaning_file_delete = {.after = deleted};

static bool find_file(struct call *call)
{
    call->object = map_get(&files, KEY(file_of(call, ARG_FILE)));
    if (has(call, ARG_STATUS))
        want_status(call);
    return call->object || count_loss();
}

/* MPI is not asked where it has led: for the shared pointer, that would take a lock on a file. */
static void sought(struct call *call)
{
    int whence = int_of(call, ARG_MODE);
    struct record_operation it = {((struct file *)call->object)->id,
                                  .kind = whence == MPI_SEEK_SET   ? FROM_START
                                          : whence == MPI_SEEK_CUR ? FROM_CURRENT
                                                                   : FROM_END,
                                  .sent = (uint64_t)offset_of(call, ARG_OFFSET)};
    RECORD(call, RECORD_SEEK, &it);
}

const struct meaning meaning_seek = {find_file, .after = sought};

static bool begin_transfer(struct call *call)
{
    if (!find_file(call))
        return false;
    struct record_operation it = {((struct file *)call->object)->id,
                                  .kind = call->function->variant, .id = next_id()};
    if (has(call, ARG_SEND_COUNT))
        it.sent = bytes_of(call, count_of(call, ARG_SEND_COUNT), ARG_SEND_TYPE, ONE_TYPE);
    RECORD(call, RECORD_TRANSFER, &it);
    /* What will be moved is known only in another call, which should not get the credit. */
    if (it.kind & FILE_NONBLOCKING)
        tally_bytes(it.sent);
    call->serial = it.id;
    return true;
}

static uint64_t end_transfer(struct call *call, uint32_t id)
{
    struct record_operation it = {((struct file *)call->object)->id, .id = id};
    if (has(call, ARG_STATUS) && !call->error) {
        MPI_Status status = status_at(call, ARG_STATUS, 0);
        it.sent = status_bytes(&status);
    }
    RECORD(call, RECORD_TRANSFER_DONE, &it);
    return it.sent;
}

static void transferred(struct call *call)
{
    struct file *file = call->object;
    uint32_t id = (uint32_t)call->serial;
    if (call->error || !(call->function->variant & FILE_NONBLOCKING))
        tally_bytes(end_transfer(call, id));
    else if (has(call, ARG_REQUEST))
        await_operation(call, IS_TRANSFER, &(struct record_operation){file->id, .id = id});
    else
        file->split_id = id;
}

const struct meaning meaning_transfer = {begin_transfer, transferred, .after_error = transferred};

static void ended_split(struct call *call)
{
    struct file *file = call->object;
    if (file->split_id)
        end_transfer(call, file->split_id);
    file->split_id = 0;
}

const struct meaning meaning_split_end = {find_file, ended_split, .after_error = ended_split};
