/* From MPI's records to OTF2's events. */
#include "finish/mpi.h"

#include "finish/io.h"

static_assert((int)COLLECTIVE_DESTROY == OTF2_COLLECTIVE_OP_DESTROY_HANDLE, "the same order");
static_assert(PEER_NONE == (uint32_t)OTF2_COLLECTIVE_ROOT_NONE &&
                  ROOT_IS_SELF == (uint32_t)OTF2_COLLECTIVE_ROOT_SELF &&
                  ROOT_IS_IN_OWN_GROUP == (uint32_t)OTF2_COLLECTIVE_ROOT_THIS_GROUP,
              "the same roots");

#define FULL_SYNC (OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY)

static bool read_message(const struct event *event, struct record_message *message)
{
    struct record_brief_message brief;
    if (event_payload(event, message, sizeof *message))
        return true;
    if (!event_payload(event, &brief, sizeof brief))
        return false;
    *message = message_in_full(&brief);
    return true;
}

static bool write_message(struct record_writer *writer, enum mpi_record type,
                          const struct record_message *message)
{
    uint32_t comm =
        conversion_id(writer->conversion, message->communicator, DEFINITION_COMMUNICATOR);
    if (comm == NO_ID)
        return false;
    if (type == RECORD_SEND)
        WRITE(MpiSend, message->peer, comm, message->tag, message->bytes);
    else if (type == RECORD_RECEIVE)
        WRITE(MpiRecv, message->peer, comm, message->tag, message->bytes);
    else if (type == RECORD_SEND_POSTED)
        WRITE(MpiIsend, message->peer, comm, message->tag, message->bytes, message->id);
    else
        WRITE(MpiIrecv, message->peer, comm, message->tag, message->bytes, message->id);
    return true;
}

static bool write_request(struct record_writer *writer, enum mpi_record type, uint32_t id)
{
    if (type == RECORD_SEND_DONE)
        WRITE(MpiIsendComplete, id);
    else if (type == RECORD_RECEIVE_POSTED)
        WRITE(MpiIrecvRequest, id);
    else if (type == RECORD_CANCELLED)
        WRITE(MpiRequestCancelled, id);
    else
        WRITE(NonBlockingCollectiveRequest, id);
    return true;
}

static bool write_collective(struct record_writer *writer, enum mpi_record type,
                             const struct record_operation *it)
{
    uint32_t comm = conversion_id(writer->conversion, it->object, DEFINITION_COMMUNICATOR);
    if (comm == NO_ID || it->kind > COLLECTIVE_DESTROY)
        return false;
    if (type == RECORD_COLLECTIVE) {
        WRITE_AT(writer->previous_time, MpiCollectiveBegin);
        WRITE(MpiCollectiveEnd, it->kind, comm, it->peer, it->sent, it->received);
    } else {
        WRITE(NonBlockingCollectiveComplete, it->kind, comm, it->peer, it->sent, it->received,
              it->id);
    }
    return true;
}

static bool write_window_collective(struct record_writer *writer, uint32_t window, uint32_t kind)
{
    if (kind > COLLECTIVE_DESTROY)
        return false;
    WRITE_AT(writer->previous_time, RmaCollectiveBegin);
    if (kind == COLLECTIVE_CREATE)
        WRITE(RmaWinCreate, window);
    if (kind == COLLECTIVE_DESTROY)
        WRITE(RmaWinDestroy, window);
    WRITE(RmaCollectiveEnd, kind,
          kind == COLLECTIVE_BARRIER ? FULL_SYNC : OTF2_RMA_SYNC_LEVEL_PROCESS, window, PEER_NONE,
          0, 0);
    return true;
}

static bool write_access(struct record_writer *writer, uint32_t window,
                         const struct record_operation *it)
{
    static const OTF2_RmaAtomicType atomics[] = {
        [ACCESS_ACCUMULATE] = OTF2_RMA_ATOMIC_TYPE_ACCUMULATE,
        [ACCESS_FETCH_AND_ACCUMULATE] = OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
        [ACCESS_COMPARE_AND_SWAP] = OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
    };
    if (it->kind > ACCESS_COMPARE_AND_SWAP)
        return false;
    if (it->kind == ACCESS_PUT)
        WRITE(RmaPut, window, it->peer, it->sent, it->id);
    else if (it->kind == ACCESS_GET)
        WRITE(RmaGet, window, it->peer, it->received, it->id);
    else
        WRITE(RmaAtomic, window, it->peer, atomics[it->kind], it->sent, it->received, it->id);
    return true;
}

static bool write_group_sync(struct record_writer *writer, uint32_t window,
                             const struct record_operation *it)
{
    uint32_t group = conversion_id(writer->conversion, it->peer, DEFINITION_GROUP);
    if (group != NO_ID)
        WRITE(RmaGroupSync, it->kind ? FULL_SYNC : OTF2_RMA_SYNC_LEVEL_PROCESS, window, group);
    return group != NO_ID;
}

static bool write_one_sided(struct record_writer *writer, enum mpi_record type,
                            const struct record_operation *it)
{
    uint32_t window = conversion_id(writer->conversion, it->object, DEFINITION_WINDOW);
    if (window == NO_ID)
        return false;
    if (type == RECORD_WINDOW_COLLECTIVE)
        return write_window_collective(writer, window, it->kind);
    if (type == RECORD_ACCESS)
        return write_access(writer, window, it);
    if (type == RECORD_GROUP_SYNC)
        return write_group_sync(writer, window, it);
    if (type == RECORD_ACCESS_DONE)
        WRITE(RmaOpCompleteNonBlocking, window, it->id);
    else if (type == RECORD_LOCK)
        WRITE(RmaRequestLock, window, it->peer, 0,
              it->kind ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
    else if (type == RECORD_UNLOCK)
        WRITE(RmaReleaseLock, window, it->peer, 0);
    else
        WRITE(RmaSync, window, it->peer, OTF2_RMA_SYNC_TYPE_MEMORY);
    return true;
}

static void write_transfer(struct record_writer *writer, uint32_t file,
                           const struct record_operation *it)
{
    OTF2_IoOperationMode mode = it->kind & FILE_READS    ? OTF2_IO_OPERATION_MODE_READ
                                : it->kind & FILE_WRITES ? OTF2_IO_OPERATION_MODE_WRITE
                                                         : OTF2_IO_OPERATION_MODE_FLUSH;
    WRITE(IoOperationBegin, file, mode,
          (it->kind & FILE_COLLECTIVE ? OTF2_IO_OPERATION_FLAG_COLLECTIVE : 0) |
              (it->kind & FILE_NONBLOCKING ? OTF2_IO_OPERATION_FLAG_NON_BLOCKING : 0),
          it->sent, it->id);
    if (it->kind & FILE_NONBLOCKING)
        WRITE(IoOperationIssued, file, it->id);
}

static bool write_file_operation(struct record_writer *writer, enum mpi_record type,
                                 const struct record_operation *it)
{
    uint32_t file = conversion_id(writer->conversion, it->object, DEFINITION_FILE);
    if (file == NO_ID || (type == RECORD_SEEK && it->kind > FROM_END))
        return false;
    if (type == RECORD_OPEN)
        write_handle_creation(writer, file, it->kind);
    else if (type == RECORD_TRANSFER)
        write_transfer(writer, file, it);
    else if (type == RECORD_TRANSFER_DONE)
        WRITE(IoOperationComplete, file, it->sent, it->id);
    else if (type == RECORD_TRANSFER_CANCELLED)
        WRITE(IoOperationCancelled, file, it->id);
    else if (type == RECORD_SEEK)
        WRITE(IoSeek, file, (int64_t)it->sent, it->kind, OTF2_UNDEFINED_UINT64);
    else
        WRITE(IoDestroyHandle, file);
    return true;
}

bool write_mpi_record(struct record_writer *writer, const struct event *event)
{
    enum mpi_record type = (enum mpi_record)event->type;
    if (type < RECORD_SEND_DONE) {
        struct record_message message;
        return read_message(event, &message) && write_message(writer, type, &message);
    }
    if (type < RECORD_COLLECTIVE) {
        uint32_t id;
        return event_payload(event, &id, sizeof id) && write_request(writer, type, id);
    }
    struct record_operation operation;
    if (type >= RECORD_MPI_END || !event_payload(event, &operation, sizeof operation))
        return false;
    if (type < RECORD_WINDOW_COLLECTIVE)
        return write_collective(writer, type, &operation);
    return (type < RECORD_OPEN ? write_one_sided : write_file_operation)(writer, type, &operation);
}
