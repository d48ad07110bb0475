/* From the records of POSIX and stdio calls to OTF2's events. */
#include "finish/io.h"

#include "base/memory.h"

static_assert((int)FROM_HOLE == OTF2_IO_SEEK_HOLE && (int)FROM_END == OTF2_IO_SEEK_FROM_END &&
                  (int)IO_WRITE == OTF2_IO_OPERATION_MODE_WRITE &&
                  (int)IO_FLUSH == OTF2_IO_OPERATION_MODE_FLUSH,
              "the same order");

static const struct {
    enum file_flags own;
    OTF2_IoCreationFlag creation;
    OTF2_IoStatusFlag status;
} flag_rows[] = {
    {FILE_CREATES, .creation = OTF2_IO_CREATION_FLAG_CREATE},
    {FILE_EXCLUSIVE, .creation = OTF2_IO_CREATION_FLAG_EXCLUSIVE},
    {FILE_TRUNCATES, .creation = OTF2_IO_CREATION_FLAG_TRUNCATE},
    {FILE_FOLLOWS_NO_LINK, .creation = OTF2_IO_CREATION_FLAG_NO_FOLLOW},
    {FILE_UNNAMED, .creation = OTF2_IO_CREATION_FLAG_TEMPORARY_FILE},
    {FILE_APPENDS, .status = OTF2_IO_STATUS_FLAG_APPEND},
    {FILE_TEMPORARY, .status = OTF2_IO_STATUS_FLAG_DELETE_ON_CLOSE},
    {FILE_CLOSES_ON_EXEC, .status = OTF2_IO_STATUS_FLAG_CLOSE_ON_EXEC},
    {FILE_NONBLOCKING, .status = OTF2_IO_STATUS_FLAG_NON_BLOCKING},
    {FILE_SYNCS, .status = OTF2_IO_STATUS_FLAG_SYNC},
    {FILE_SYNCS_DATA, .status = OTF2_IO_STATUS_FLAG_DATA_SYNC},
    {FILE_DIRECT, .status = OTF2_IO_STATUS_FLAG_AVOID_CACHING},
    {FILE_KEEPS_ACCESS_TIME, .status = OTF2_IO_STATUS_FLAG_NO_ACCESS_TIME},
};

OTF2_IoAccessMode io_access_mode(uint32_t flags)
{
    return !(flags & FILE_WRITES) ? OTF2_IO_ACCESS_MODE_READ_ONLY
           : flags & FILE_READS   ? OTF2_IO_ACCESS_MODE_READ_WRITE
                                  : OTF2_IO_ACCESS_MODE_WRITE_ONLY;
}

OTF2_IoStatusFlag io_status_flags(uint32_t flags)
{
    OTF2_IoStatusFlag status = 0;
    for (size_t i = 0; i < COUNT_OF(flag_rows); i++)
        status |= flags & flag_rows[i].own ? flag_rows[i].status : 0;
    return status;
}

void write_handle_creation(struct record_writer *writer, uint32_t handle, uint32_t flags)
{
    OTF2_IoCreationFlag creation = 0;
    for (size_t i = 0; i < COUNT_OF(flag_rows); i++)
        creation |= flags & flag_rows[i].own ? flag_rows[i].creation : 0;
    WRITE(IoCreateHandle, handle, io_access_mode(flags), creation, io_status_flags(flags));
}

/* NO_ID unless it is of that kind. */
static uint32_t id_in_trace(const struct record_writer *writer, uint32_t id,
                            enum io_definition kind)
{
    return io_definition(writer->conversion->journal, id, kind, sizeof(uint32_t))
               ? writer->conversion->table_ids[id]
               : NO_ID;
}

static bool read_transfer(const struct event *event, struct record_transfer *transfer)
{
    struct record_whole_transfer whole;
    if (event_payload(event, transfer, sizeof *transfer))
        return true;
    if (!event_payload(event, &whole, sizeof whole))
        return false;
    *transfer = (struct record_transfer){whole.handle, whole.bytes, whole.bytes};
    return true;
}

/* A thread has one operation under way at a time, so their matching ids are all its number. */
static bool write_transfer(struct record_writer *writer, const struct event *event)
{
    struct record_transfer it;
    uint32_t handle = read_transfer(event, &it) ? id_in_trace(writer, it.handle, IO_HANDLE) : NO_ID;
    if (handle == NO_ID)
        return false;
    bool is_buffered = (enum io_record)event->type >= RECORD_IO_BUFFERED_READS;
    OTF2_LocationRef location = 0;
    OTF2_EvtWriter_GetLocationID(writer->writer, &location);
    WRITE_AT(is_buffered ? writer->time : writer->previous_time, IoOperationBegin, handle,
             event->type - (is_buffered ? RECORD_IO_BUFFERED_READS : RECORD_IO_READ),
             OTF2_IO_OPERATION_FLAG_NONE, it.asked, location >> 32);
    WRITE(IoOperationComplete, handle, it.moved, location >> 32);
    return true;
}

static bool write_seek(struct record_writer *writer, const struct event *event)
{
    struct record_seek it;
    uint32_t handle = event_payload(event, &it, sizeof it) && it.whence <= FROM_HOLE
                          ? id_in_trace(writer, it.handle, IO_HANDLE)
                          : NO_ID;
    if (handle != NO_ID)
        WRITE(IoSeek, handle, it.offset, it.whence, it.result);
    return handle != NO_ID;
}

static bool write_deletion(struct record_writer *writer, const struct record_handle *it)
{
    uint32_t file = id_in_trace(writer, it->handle, IO_FILE);
    bool is_sound = file != NO_ID && it->detail < PARADIGM_COUNT;
    if (is_sound)
        WRITE(IoDeleteFile, it->detail, file);
    return is_sound;
}

static bool write_on_handle(struct record_writer *writer, enum io_record type,
                            const struct record_handle *it)
{
    uint32_t handle = id_in_trace(writer, it->handle, IO_HANDLE);
    uint32_t other = type == RECORD_IO_DUPLICATE ? id_in_trace(writer, it->other, IO_HANDLE) : 0;
    OTF2_LockType lock = it->detail ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE;
    if (handle == NO_ID || other == NO_ID)
        return false;
    if (type == RECORD_IO_CREATE)
        write_handle_creation(writer, handle, it->detail);
    else if (type == RECORD_IO_DUPLICATE)
        WRITE(IoDuplicateHandle, other, handle, io_status_flags(it->detail));
    else if (type == RECORD_IO_SET_FLAGS)
        WRITE(IoChangeStatusFlags, handle, io_status_flags(it->detail));
    else if (type == RECORD_IO_LOCK)
        WRITE(IoAcquireLock, handle, lock);
    else if (type == RECORD_IO_LOCK_REFUSED)
        WRITE(IoTryLock, handle, lock);
    else if (type == RECORD_IO_UNLOCK)
        WRITE(IoReleaseLock, handle, lock);
    else
        WRITE(IoDestroyHandle, handle);
    return true;
}

bool write_io_record(struct record_writer *writer, const struct event *event)
{
    enum io_record type = (enum io_record)event->type;
    if (type < RECORD_IO_SEEK)
        return write_transfer(writer, event);
    if (type == RECORD_IO_SEEK)
        return write_seek(writer, event);
    struct record_handle it;
    if (type >= RECORD_IO_END || !event_payload(event, &it, sizeof it))
        return false;
    return type == RECORD_IO_DELETE ? write_deletion(writer, &it)
                                    : write_on_handle(writer, type, &it);
}
